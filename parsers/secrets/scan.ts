/**
 * What the finders share. They stay linear by two rules: a search pattern has bounded length, and an
 * unbounded stretch is read once, with a plain `[…]*`. V8 runs that without a stack, but not `[…]{20,}`
 * or `(?:a|b)*`, which throw on a few megabytes.
 */

export interface Secret {
  start: number;
  end: number;
  /** Goes into the marker: lower-case letters and hyphens. */
  kind: string;
  /** What to call it when refusing a prompt. Absent for a secret that is only redacted. */
  name?: string;
}

/** Matches a sticky pattern at `index`, or a global one from there on. */
export function matchFrom(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where a sticky pattern's match at `index` ends; `index` if there is none. */
export function skip(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : index;
}

export function textBefore(text: string, index: number, length: number): string {
  return text.slice(Math.max(0, index - length), index);
}

/** Tells generated text from words, by how often it switches between digits, capitals and small letters. */
export function looksRandom(text: string): boolean {
  const sample = text.slice(0, 64);
  const switches = sample.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return switches >= 2 && switches * 12 >= sample.length;
}
