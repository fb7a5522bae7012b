/** Bytes and requests per session for each type of destination. The live figures are worked out from records' times. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CLI } from './machine.ts';

const FIXTURES = 'fixtures/recorded';
/** The shortest time between a live session's requests. */
const SPACING_MS = { http: 100, clickhouse: 10_000, otlp: 2000 };
const REVISED_WHILE_LIVE = new Set(['session', 'brief', 'turn']);

export async function traffic(folder = FIXTURES) {
  const home = mkdtempSync(join(tmpdir(), 'st-traffic-'));
  // `export --as` sends nothing, so the address is never used.
  const destinations = Object.keys(SPACING_MS).flatMap((type) =>
    ['full', 'metadata'].map((content) => ({
      name: `${type}-${content}`,
      type,
      content,
      url: 'http://unused.invalid',
      since: 'all',
    })),
  );
  const config = JSON.stringify({ user: 'dev@example.com', destinations });
  const env = { HOME: home, USERPROFILE: home, SESSIONTAIL_CONFIG_JSON: config };
  const run = (...args) =>
    execFileSync(process.execPath, [CLI, ...args], { env, maxBuffer: 2 ** 30, encoding: 'utf8' });
  try {
    run('backfill', folder);
    for (const { name, type } of destinations) {
      const lines = run('export', '--as', name).split('\n').filter(Boolean);
      const items = lines.flatMap((line) => (type === 'otlp' ? spansIn(line) : rowIn(line)));
      const sessions = groups(items, ({ session }) => session);
      const live = sessions.flatMap((session) => liveBatches(session, SPACING_MS[type]));
      const each = (total) => (total / sessions.length).toFixed(1);
      console.log(
        `${name}: ${sessions.length} sessions, each ${each(items.length)} items; ` +
          `${each(kilobytes(sessions))} kB sent at once; ${each(kilobytes(live))} kB in ${each(live.length)} requests live`,
      );
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function rowIn(json) {
  const { sessionId, session_id, kind, time } = JSON.parse(json);
  return { json, kind, session: sessionId ?? session_id, readyMs: Date.parse(time.replace(/ (.*)/, 'T$1Z')) };
}

/** A span is ready when its turn ends. */
function spansIn(line) {
  const spans = JSON.parse(line).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans);
  const ends = new Map(spans.map((span) => [span.spanId, span.endTimeUnixNano]));
  return spans.map((span) => ({
    json: JSON.stringify(span),
    session: span.attributes.find(({ key }) => key === 'gen_ai.conversation.id')?.value.stringValue,
    readyMs: Number(ends.get(span.name.startsWith('invoke_agent') ? span.spanId : span.parentSpanId) ?? 0) / 1e6,
  }));
}

/** Each batch also carries a revision of the session, its brief and its turn. */
function liveBatches(items, spacingMs) {
  const revised = groups(items, ({ kind }) => kind).flatMap(([first]) =>
    REVISED_WHILE_LIVE.has(first.kind) ? first : [],
  );
  let sentMs = -Infinity;
  const sendTime = ({ readyMs }) => (readyMs <= sentMs ? sentMs : (sentMs = Math.max(readyMs, sentMs + spacingMs)));
  return groups(
    items.toSorted((a, b) => a.readyMs - b.readyMs),
    sendTime,
  ).map((batch) => [...new Set([...revised, ...batch])]);
}

function kilobytes(batches) {
  return (
    batches.reduce((sum, batch) => sum + gzipSync(batch.map(({ json }) => json).join('\n'), { level: 3 }).length, 0) /
    1000
  );
}

function groups(items, keyOf) {
  const byKey = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (byKey.has(key)) byKey.get(key).push(item);
    else byKey.set(key, [item]);
  }
  return [...byKey.values()];
}
