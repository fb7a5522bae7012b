import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { corpus, corpusTest } from '../../support/corpus.ts';
import { startLoom } from '../../support/loom/index.ts';
import { FIXTURES, Sandbox } from '../../support/sandbox.ts';

const FAULTS = [{ status: 429, headers: { 'Retry-After': '0' } }, { status: 503 }, 'drop', 'run-and-drop'];

/** Sends the folders through faults and a SIGKILL, then all again from a fresh store. Returns the stand-in. */
async function sendTwice(folders, faultEvery) {
  const loom = await startLoom();
  const fill = async () => {
    const box = new Sandbox({ destinations: [loom.destination()] });
    for (const folder of folders) await box.ok(['backfill', folder]);
    return box;
  };
  const box = await fill();
  const doomed = box.spawn(['flush', '--final']);
  let faults = 0;
  loom.intercept = ({ op }) => {
    if (op === 'memory.set_from_messages' && !doomed.child.killed)
      return (doomed.child.kill('SIGKILL'), 'run-and-drop');
    return loom.requests.length % faultEvery === 0 && FAULTS[faults++ % FAULTS.length];
  };
  expect((await doomed.done).code).toBeNull();
  await box.ok(['flush', '--final', '--timeout', '200']);
  expect(faults).toBeGreaterThanOrEqual(FAULTS.length);
  loom.intercept = () => undefined;

  const { data } = loom;
  const paid = () => [
    data.extractions.length,
    data.crystallized,
    data.turns.size,
    [...data.briefs.values()].flat().length,
  ];
  const once = paid();
  expect(Math.min(...once)).toBeGreaterThan(0);
  expect(data.crystallized).toBe(data.observations.size);
  await (await fill()).ok(['flush', '--final', '--timeout', '200']);
  expect([paid(), data.reopened, loom.invalid]).toEqual([once, [], []]);
  expect(new Set(data.extractions.map((body) => body.session_id)).size).toBe(data.extractions.length);
  expect([...data.runs.values()].filter(({ status }) => status !== 'completed')).toEqual([]);

  const records = await box.records();
  const sum = (rows, ...names) =>
    rows.reduce((total, row) => names.reduce((n, name) => n + (row[name] ?? 0), total), 0);
  const [ours, theirs] = [records.filter(({ kind }) => kind === 'usage'), [...data.usage.values()]];
  expect([
    ...['input_tokens', 'output_tokens', 'cache_read_tokens'].map((name) => sum(theirs, name)),
    sum(theirs, 'cache_creation_5m_tokens', 'cache_creation_1h_tokens'),
  ]).toEqual(['input', 'output', 'cacheRead', 'cacheWrite'].map((name) => sum(ours, name)));
  const turns = records.filter(
    ({ role, subagentId, text }) => ['user', 'assistant'].includes(role) && !subagentId && text,
  );
  expect(data.turns.size).toBe(turns.length);
  return loom;
}

test('the recorded fixtures reach Loom once, through faults, a kill and a rebuilt store', async () => {
  await sendTwice([join(FIXTURES, 'recorded')], 23);
}, 120_000);

corpusTest(
  "both corpora reach Loom once, and every request fits Loom's own schemas",
  async () => {
    const loom = await sendTwice([join(corpus, 'recorded'), join(corpus, 'public')], 199);
    const file = join(corpus, '../reference/loom-ops.schema.json');
    if (!existsSync(file)) return console.warn(`Not checked against ${file}, which is missing.`);
    const schemas = JSON.parse(readFileSync(file, 'utf8'));
    for (const op of new Set(loom.requests.map((request) => request.op))) {
      if (!schemas[op]) continue;
      const { properties, required } = schemas[op];
      const strict = z.fromJSONSchema({ type: 'object', properties, required, additionalProperties: false });
      for (const body of loom.bodies(op)) expect(strict.safeParse(body).error, op).toBeUndefined();
    }
  },
  480_000,
);
