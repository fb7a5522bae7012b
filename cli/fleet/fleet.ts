/** `fleet` */
import stringWidth from 'string-width';
import { clip } from '../../parsers/caps.ts';
import type { JsonObject } from '../../parsers/json.ts';
import { counted, grouped } from '../terminal/quantities.ts';
import { dim, green, oneLine, printJson, red, yellow } from '../terminal/text.ts';
import { Workspace } from '../workspace.ts';
import { judge, STATES, type Device, type Heard, type State } from './devices.ts';
import { selectFrom } from './source.ts';

const DAY_MS = 86_400_000;
/** Long enough for a laptop to be shut over a weekend. */
const SILENT_AFTER_MS = 3 * DAY_MS;
/** Every CI job is a device, so finished ones would soon crowd out the rest. */
const EPHEMERAL_LISTED_MS = DAY_MS;
const ALERTS: State[] = ['tampered', 'silent', 'untrusted'];

interface FleetFlags {
  from?: string;
  check?: boolean;
  /** Both are moments, in epoch ms. */
  silentAfter?: number;
  since?: number;
  json?: boolean;
}

export async function fleet({ from, check, silentAfter, since, json }: FleetFlags): Promise<void> {
  const nowMs = Date.now();
  const parameters = {
    maxAgeMs: nowMs - (since ?? 0),
    ephemeralAgeMs: since === undefined ? EPHEMERAL_LISTED_MS : nowMs - since,
  };
  const sql = (database: string): string => `
    SELECT device, user, detail, toUnixTimestamp64Milli(received_at) AS receivedMs,
      toUnixTimestamp64Milli(now64(3)) - receivedMs AS ageMs
    FROM ${database}.signals
    WHERE signal = 'heartbeat'
      AND ageMs <= if(JSONExtractBool(ifNull(detail, ''), 'ephemeral'), {ephemeralAgeMs:Int64}, {maxAgeMs:Int64})
    ORDER BY user, device`;
  const heard = await selectFrom(new Workspace(), from, { sql, parameters }, toHeard);
  const devices = heard
    .map((each) => judge(each, silentAfter === undefined ? SILENT_AFTER_MS : nowMs - silentAfter))
    .sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  const counts = STATES.map((state) => [state, devices.filter((device) => device.state === state).length] as const);

  if (json) printJson({ counts: Object.fromEntries(counts), devices });
  else if (devices.length === 0) console.log('No heartbeats. A device sends them while its daemon runs.');
  else {
    const summary = counts.flatMap(([state, count]) => (count > 0 ? `${grouped(count)} ${state}` : []));
    console.log(`${tableOf(devices)}\n\n${counted(devices.length, 'device')}: ${summary.join(', ')}.`);
  }
  if (check && devices.some(({ state }) => ALERTS.includes(state))) process.exitCode = 1;
}

function toHeard(row: JsonObject): Heard {
  return {
    device: String(row['device']),
    user: String(row['user']),
    detail: String(row['detail']),
    receivedMs: Number(row['receivedMs']),
    ageMs: Number(row['ageMs']),
  };
}

function tableOf(devices: Device[]): string {
  const head = ['State', 'User', 'Device', 'Last seen (UTC)', 'Version', 'Queued', 'Notes'];
  const rows = devices.map((each) =>
    [
      ...[each.state, each.user, each.device, each.lastSeenAt.slice(0, 16).replace('T', ' '), each.version ?? '?'],
      ...[each.queued === null ? '?' : grouped(each.queued), notesOn(each)],
    ].map((cell) => oneLine(clip(cell, 160))),
  );
  const widths = head.map((title, column) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(row[column]!)), title.length),
  );
  const line = (cells: string[]): string =>
    cells
      .map((cell, column) => cell + ' '.repeat(widths[column]! - stringWidth(cell)))
      .join('  ')
      .trimEnd();
  const paint = (state: State): string => (state === 'healthy' ? green : ALERTS.includes(state) ? red : yellow)(state);
  return [dim(line(head)), ...rows.map((row, at) => line(row).replace(/^\w+/, paint(devices[at]!.state)))].join('\n');
}

function notesOn({ hooks, parked, skippedLines, unknownLines, catchingUp, faulty, ephemeral }: Device): string {
  const notes = [
    ...Object.entries(hooks).map(([client, { state }]) => state !== 'ok' && `${client} hooks ${state}`),
    faulty && 'the daemon has a problem',
    catchingUp && 'catching up',
    parked && `${grouped(parked)} parked`,
    skippedLines && counted(skippedLines, 'skipped line'),
    unknownLines && counted(unknownLines, 'unknown line'),
    ephemeral && 'ephemeral',
  ];
  return notes.filter(Boolean).join(', ');
}
