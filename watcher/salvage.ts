/** Recovers records from a damaged line: one glued to a cut-off record, a run of NULs, or another record. */
import { parseObject, type JsonObject } from '../parsers/json.ts';

export interface Salvage {
  records: JsonObject[];
  /** Some text belonged to no record. */
  damaged: boolean;
}

/** Works back from the end, since damage comes from an earlier write. `belongs` tells a record from a piece of one. */
export function salvage(text: string, belongs: (value: JsonObject) => boolean): Salvage {
  const records: JsonObject[] = [];
  let damaged = false;
  let end = text.length;
  for (;;) {
    while (end > 0 && ' \t\r\0\ufeff'.includes(text[end - 1]!)) damaged = text[--end] === '\0' || damaged;
    const start = end === 0 ? -1 : startOfLastObject(text, end);
    const value = start === -1 ? undefined : parseObject(text.slice(start, end));
    if (!value || !(start === 0 || belongs(value))) return { records: records.reverse(), damaged: damaged || end > 0 };
    records.push(value);
    end = start;
  }
}

function startOfLastObject(text: string, end: number): number {
  if (text[end - 1] !== '}') return -1;
  let depth = 0;
  let inString = false;
  for (let at = end - 1; at >= 0; at--) {
    const char = text[at];
    if (char === '"' && !isEscaped(text, at)) inString = !inString;
    else if (inString) continue;
    else if (char === '}') depth++;
    else if (char === '{' && --depth === 0) return at;
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let before = at;
  while (text[before - 1] === '\\') before--;
  return (at - before) % 2 === 1;
}
