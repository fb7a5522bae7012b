import { expect, test } from 'vitest';
import { codex } from '../../../parsers/codex/index.ts';
import * as r from './rollouts.ts';

const inputs = (parsed) => parsed.of('usage').map(({ input }) => input);
const small = { input_tokens: 10, output_tokens: 1 };

test('a repeated running total, an empty count and a context estimate add nothing', () => {
  const empty = r.event('token_count', { info: null });
  expect(inputs(r.parseTurn(empty, r.count(10, 10), r.count(10, 10), r.count(30, 20), r.count(99, 0)))).toEqual([
    10, 20,
  ]);
});

test('a total that restarts on resume still counts', () => {
  expect(inputs(r.parseTurn(r.count(50, 50), r.count(7, 7)))).toEqual([50, 7]);
});

test('the four counts are disjoint, and reasoning stays inside output', () => {
  const usage = {
    input_tokens: 100,
    cached_input_tokens: 60,
    cache_write_input_tokens: 15,
    output_tokens: 30,
    reasoning_output_tokens: 20,
  };
  expect(r.parseTurn(r.usageRecord('a', usage)).of('usage')).toMatchObject([
    { responseId: 'a', input: 25, cacheRead: 60, cacheWrite: 15, output: 30, reasoning: 20, cacheWrite1h: null },
  ]);
});

test("a response logged both ways counts once, and another thread's not at all", () => {
  const foreign = r.usageRecord('b', small, { thread_id: r.uuid(-5) });
  expect(inputs(r.parseTurn(r.count(5, 5), r.usageRecord('a', small), r.count(15, 10), foreign))).toEqual([5, 10]);
});

test('counts that are not numbers are reported, not taken as zero', () => {
  const parsed = r.parseTurn(r.usageRecord('a', { input_tokens: '10', output_tokens: 1 }));
  expect([inputs(parsed), parsed.problems]).toEqual([[], [{ skipped: 'invalid token counts' }]]);
});

test('the response that wrote a compaction is amended to say so', () => {
  const { lines } = r.rollout(
    [r.meta(), r.started(1), r.count(5, 5), r.compacted({ message: '' })],
    [r.count(9, 4), r.compacted({ message: 'summary' })],
    [r.usageRecord('a', small), r.compacted({ message: '', compaction_response_id: 'a' }), r.usageRecord('b', small)],
  );
  const purposes = new Map();
  const record = ({ kind, id, fields }) => kind === 'usage' && purposes.set(id, fields.purpose);
  const file = { path: '', modifiedMs: 0 };
  const state = codex.start(file);
  for (const line of lines) codex.parse(line, state, { record, active() {}, fact() {} }, file);
  expect([...purposes.values()]).toEqual(['response', 'compaction', 'compaction', 'response']);
});

test('the compaction that a model switch causes is billed to the previous model', () => {
  const switched = [
    r.event('task_started', { turn_id: r.uuid(2), turn_attribution: {} }),
    r.usageRecord('a', small, { model: 'new' }),
    r.compacted({ compaction_response_id: 'a', resume_metadata: { previous_turn_settings: { model: 'gpt-5.5' } } }),
    r.context({ model: 'new' }),
    r.usageRecord('b', small, { model: 'new' }),
  ];
  const fork = r.parse(r.rollout(r.meta({ history_base: {} }), switched));
  for (const parsed of [r.parseTurn(switched), fork])
    expect(parsed.of('usage').map(({ model }) => model)).toEqual(['gpt-5.5', 'new']);
});
