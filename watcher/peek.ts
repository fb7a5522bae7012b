/** Looks at the two ends of a file without parsing them, to tell whether a first report needs the rest. */
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { asString, parseObject } from '../parsers/json.ts';
import { LF } from './lines.ts';
import type { Found } from './sweep.ts';

const HEAD_BYTES = 1 << 10;
const TAIL_BYTES = 4 << 10;
/** A short read usually holds the directory. A long one is enough for a header with the agent's instructions in it. */
const OPENING_BYTES = { short: 4 << 10, long: 32 << 10 };
const MAX_PATH_BYTES = 1 << 10;
/** The opening quote lets the search pass over most characters at once. */
const QUOTED_UUID = /"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const buffer = Buffer.allocUnsafeSlow(1 << 20);

export interface Ends {
  /**
   * The latest time in its first and last lines. A file's own time is the last resort, since a copy or a restore
   * renews it. It serves where the lines show no time, as in an index of titles or a compressed file.
   */
  latestMs: number;
  /** The ids at its very start. A subagent's file has its session's among them. */
  ids: string[];
}

export function endsOf({ transcript, size, modifiedMs }: Found): Ends {
  const times = new RegExp(`"${transcript.format.skim!.timeKey}": ?"([^"]{20,40})"`, 'g');
  const timesIn = (text: string): string[] => Array.from(text.matchAll(times), (match) => match[1]!);
  let head = '';
  const found = withFile(transcript.path, (read) => {
    head = read(0, HEAD_BYTES).toString('latin1');
    for (let length = TAIL_BYTES; length <= buffer.length; length *= 4) {
      const from = Math.max(0, size - length);
      const tail = read(from, length);
      // Half a line can show a time that it only quotes.
      const last = timesIn(tail.toString('latin1', from === 0 ? 0 : tail.indexOf(LF) + 1 || tail.length));
      if (from === 0) return last;
      // A copy of an older session begins with a line of its own.
      if (last.length > 0) return [...last, ...timesIn(head)];
    }
    return [];
  });
  const latestMs = found?.reduce((latest, time) => Math.max(latest, Date.parse(time) || 0), 0) || modifiedMs;
  return { latestMs, ids: idsIn(head) };
}

export interface Opening extends Pick<Ends, 'ids'> {
  /** The first directory that the file names, if it is near the start. */
  directory?: string;
  /** The remote that its first line names. */
  remoteUrl?: string;
}

export function openingOf({ transcript }: Found): Opening {
  const { directoryKey, remoteIn } = transcript.format.skim!;
  const directoryIn = (bytes: Buffer): string | undefined =>
    directoryKey && stringAfter(bytes, directoryKey, 'indexOf');
  const opening = withFile(transcript.path, (read): Opening => {
    let bytes = read(0, remoteIn ? OPENING_BYTES.long : OPENING_BYTES.short);
    const ids = idsIn(bytes.toString('latin1', 0, HEAD_BYTES));
    if (!remoteIn) return { directory: directoryIn(bytes) ?? directoryIn(read(0, OPENING_BYTES.long)), ids };
    if (endOfFirstLine(bytes) === 0) bytes = read(0, buffer.length);
    const firstLine = bytes.subarray(0, endOfFirstLine(bytes) || bytes.length);
    // A header has the remote after the agent's instructions, so the search starts from its end.
    const remoteUrl = remoteIn((key) => stringAfter(firstLine, key, 'lastIndexOf'));
    return { directory: directoryIn(bytes), remoteUrl, ids };
  });
  return opening ?? { ids: [] };
}

/** Blank lines do not count. Gives 0 if the line does not end within `bytes`. */
function endOfFirstLine(bytes: Buffer): number {
  return bytes.indexOf(LF, bytes.indexOf('{') + 1) + 1;
}

function idsIn(head: string): string[] {
  return head.match(QUOTED_UUID)?.map((id) => id.slice(1)) ?? [];
}

/** Inside a string a key's quotes would be escaped, so text that quotes the key is never found. */
function stringAfter(bytes: Buffer, key: string, search: 'indexOf' | 'lastIndexOf'): string | undefined {
  const quoted = `"${key}":`;
  const at = bytes[search](quoted);
  const after = at === -1 ? '' : bytes.toString('utf8', at + quoted.length, at + quoted.length + MAX_PATH_BYTES);
  const value = /^ ?"(?:[^"\\]|\\.)*"/.exec(after)?.[0];
  return value && asString(parseObject(`{"value":${value}}`)?.value);
}

/** A file that cannot be read shows nothing here. The full read reports it. */
function withFile<Result>(
  path: string,
  use: (read: (at: number, length: number) => Buffer) => Result,
): Result | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return use((at, length) => buffer.subarray(0, readSync(fd!, buffer, 0, length, at)));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
