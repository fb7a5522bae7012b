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

/**
 * The latest time in a file's first and last lines. A file's own time is the last resort, since a copy or a restore
 * renews it. It serves where the lines show no time, as in an index of titles or a compressed file.
 */
export function latestTimeIn({ transcript, size, modifiedMs }: Found): number {
  const times = new RegExp(`"${transcript.format.skim!.timeKey}": ?"([^"]{20,40})"`, 'g');
  const timesIn = (text: string): string[] => Array.from(text.matchAll(times), (match) => match[1]!);
  const found = withFile(transcript.path, (read) => {
    for (let length = TAIL_BYTES; length <= buffer.length; length *= 4) {
      const from = Math.max(0, size - length);
      const tail = read(from, length);
      // Half a line can show a time that it only quotes.
      const last = timesIn(tail.toString('latin1', from === 0 ? 0 : tail.indexOf(LF) + 1 || tail.length));
      if (from === 0) return last;
      // A copy of an older session begins with a line of its own.
      if (last.length > 0) return [...last, ...timesIn(read(0, HEAD_BYTES).toString('latin1'))];
    }
    return [];
  });
  return found?.reduce((latest, time) => Math.max(latest, Date.parse(time) || 0), 0) || modifiedMs;
}

export interface Opening {
  /** The first directory that the file names, if it is near the start. */
  directory: string | undefined;
  /** The ids at its very start. A subagent's file has its session's among them. */
  ids: string[];
  /** Its first line holds the text that was asked for, or is too long to tell. */
  mayMention: boolean;
}

export function openingOf({ transcript }: Found, text?: string): Opening {
  const { directoryKey } = transcript.format.skim!;
  const opening = withFile(transcript.path, (read) => {
    const start = read(0, OPENING_BYTES.short);
    const short = openingIn(start, directoryKey, text);
    const isEnough = short.directory !== undefined && (text === undefined || start.includes(LF));
    return isEnough ? short : openingIn(read(0, OPENING_BYTES.long), directoryKey, text);
  });
  return opening ?? openingIn(Buffer.alloc(0), directoryKey, text);
}

function openingIn(bytes: Buffer, directoryKey: string | undefined, text: string | undefined): Opening {
  const key = `"${directoryKey}":`;
  const at = directoryKey === undefined ? -1 : bytes.indexOf(key);
  const after = at === -1 ? '' : bytes.toString('utf8', at + key.length, at + key.length + MAX_PATH_BYTES);
  const value = /^ ?"(?:[^"\\]|\\.)*"/.exec(after)?.[0];
  const lineEnd = bytes.indexOf(LF);
  return {
    directory: value && asString(parseObject(`{"value":${value}}`)?.value),
    ids:
      bytes
        .toString('latin1', 0, HEAD_BYTES)
        .match(QUOTED_UUID)
        ?.map((id) => id.slice(1)) ?? [],
    mayMention: text !== undefined && (lineEnd === -1 || bytes.lastIndexOf(text, lineEnd) !== -1),
  };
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
