/** A user line wraps what was typed in `<user_query>`, among tags that Cursor adds. */
import { asTimeMs } from '../json.ts';

export interface Prompt {
  /** Empty if the line holds nothing that a person typed. */
  text: string;
  timeMs?: number;
}

const OPEN = '<user_query>';
const CLOSE = '</user_query>';
const TIMESTAMP = /<timestamp>([^<]{1,100})<\/timestamp>/;
/** Cursor's own tags have an underscore, which tells them from markup that someone pasted. */
const LEADING_TAG = /\s*<(timestamp|rules|[a-z]{1,20}(?:_[a-z]{1,20}){1,5})(?: [^<>]{0,200})?>/y;
/** Cursor submits a stop hook's answer as the next prompt. Ours start with our name or our fence. */
const FOLLOW_UP = /^(?:\[sessiontail\]|<sessiontail-data )/;

export function readPrompt(line: string): Prompt {
  const start = endOfContext(line);
  const open = line.indexOf(OPEN, start);
  const close = line.lastIndexOf(CLOSE);
  const isWrapped = open !== -1 && (close > open || line.slice(start, open).trim() === '');
  const end = isWrapped && close > open ? close : line.length;
  const from = isWrapped ? open + OPEN.length : start;
  const stamp = TIMESTAMP.exec(line.slice(0, from)) ?? TIMESTAMP.exec(line.slice(end));
  const text = line.slice(from, end).trim();
  return { text: FOLLOW_UP.test(text) ? '' : text, timeMs: stamp ? parseTimestamp(stamp[1]!) : undefined };
}

/** Steps over whole elements, since an attached file can itself hold a `<user_query>` tag. */
function endOfContext(line: string): number {
  for (let at = 0; ;) {
    LEADING_TAG.lastIndex = at;
    const name = LEADING_TAG.exec(line)?.[1];
    const close = name && name !== 'user_query' ? line.indexOf(`</${name}>`, at) : -1;
    if (close === -1) return at;
    at = close + `</${name}>`.length;
  }
}

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const LOCAL_TIME =
  /([A-Z][a-z]{2})[a-z]* (\d\d?), (\d{4}),?(?: at)? (\d\d?):(\d\d)(?::(\d\d))?\s?([AP]M)? \((?:UTC|GMT)(?:([+−-])(\d\d?)(?::?(\d\d))?)?\)/;

/** Reads "Monday, Sep 7, 2026, 9:05 AM (UTC+2)". `Date.parse` would take the zone for a comment and use the local one. */
function parseTimestamp(text: string): number | undefined {
  const match = LOCAL_TIME.exec(text);
  if (!match) return /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)$/.test(text) ? asTimeMs(text) : undefined;
  const [, monthName, day, year, hour, minute, second = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = match;
  const month = MONTHS.indexOf(monthName!);
  if (month === -1) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'PM' ? 12 : 0) : Number(hour);
  const offsetMinutes = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '+' ? 1 : -1);
  return asTimeMs(Date.UTC(Number(year), month, Number(day), hours, Number(minute) - offsetMinutes, Number(second)));
}
