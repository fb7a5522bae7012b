/**
 * Reads a line's kind from its bytes. A skim passes over most lines, and decoding them first would be wasted work.
 * Each line starts as `{"timestamp":"2026-03-31T09:00:00.000Z","type":"event_msg","payload":{"type":"token_count"`.
 * A position of -1 means that the line does not go on as expected, and each function passes that on.
 */

const TIME_KEY = '{"timestamp":"';
const TIME_END = 'Z","';
const TIME_END_BYTES = Buffer.from(TIME_END);
const TIME_END_AT = TIME_KEY.length + '2026-03-31T09:00:00.000'.length;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];

/** Where the line's own kind starts. */
export function startOfKind(line: Buffer): number {
  const keyAt = after(line, 0, TIME_KEY) === -1 ? -1 : after(line, TIME_END_AT, TIME_END);
  const ordinalAt = after(line, keyAt, 'ordinal":');
  return after(line, ordinalAt === -1 ? keyAt : line.indexOf(QUOTE, ordinalAt) + 1, 'type":"');
}

/** Where the payload's kind starts, given where the line's own kind ends. */
export function startOfPayloadKind(line: Buffer, kindEnd: number): number {
  return after(line, kindEnd, '","payload":{"type":"');
}

/** Where `text` ends, if it stands at `at`. */
export function after(line: Buffer, at: number, text: string): number {
  if (at < 0 || at + text.length > line.length) return -1;
  for (let index = 0; index < text.length; index++) if (line[at + index] !== text.charCodeAt(index)) return -1;
  return at + text.length;
}

/** Which of `names` is the whole of the string that starts at `at`. */
export function nameAt(line: Buffer, at: number, names: string[]): string | undefined {
  for (const name of names) if (after(line, at, name) !== -1 && line[at + name.length] === QUOTE) return name;
  return undefined;
}

/**
 * After a crash, a whole line can follow half a line with no newline between them. This looks for the end of that
 * line's time, because its first letter is rare, which makes the search quick.
 */
export function holdsAnotherLine(line: Buffer): boolean {
  for (let at = TIME_END_AT; (at = line.indexOf(TIME_END_BYTES, at + 1)) !== -1;)
    if (after(line, at - TIME_END_AT, TIME_KEY) !== -1) return true;
  return false;
}

/** Empties each string whose key ends in `key`. Inside a string, that key's closing quote would be escaped. */
export function withoutText(line: Buffer, key: Buffer): string {
  let kept = '';
  let from = 0;
  for (let at = line.indexOf(key); at !== -1; at = line.indexOf(key, at)) {
    at += key.length;
    const textAt = Math.max(after(line, at, '"'), after(line, at, '{"text":"'));
    if (textAt === -1) continue;
    kept += line.toString('utf8', from, textAt);
    from = at = endOfString(line, textAt);
  }
  return kept + line.toString('utf8', from);
}

/** A quote ends the string unless an odd number of backslashes stands before it. */
function endOfString(line: Buffer, from: number): number {
  for (let at = line.indexOf(QUOTE, from); at !== -1; at = line.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (line[at - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return line.length;
}
