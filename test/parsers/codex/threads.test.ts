import { expect, test } from 'vitest';
import * as r from './rollouts.ts';

const PARENT = r.uuid(-1000);
const ROOT = r.uuid(-2000);
const parentMeta = r.meta({ id: PARENT });
const copied = [r.started(-900), r.prompt('old'), r.call('p', 'x', {}), r.count(100, 100), r.completed(-900)];
const spawnedBy = (parent, depth = 1) => ({
  source: { subagent: { thread_spawn: { parent_thread_id: parent, depth } } },
});
const inputs = (parsed) => parsed.of('usage').map(({ input }) => input);

test.each([
  ['continue', [r.count(100, 100), r.count(130, 30)]],
  ['restart', [r.count(30, 30)]],
])('a fork owns nothing that it copied, when its totals %s', (_, counts) => {
  const parsed = r.parse(
    r.rollout(r.meta({ forked_from_id: PARENT }), parentMeta, copied, r.started(1), r.prompt('new'), counts),
  );
  expect([r.texts(parsed), inputs(parsed), parsed.of('observation')]).toEqual([['user: new'], [30], []]);
  expect(parsed.threads).toMatchObject([{ sessionId: r.THREAD, facts: { forkedFrom: PARENT } }]);
});

test('a fork from before turn ids owns what follows the burst of copied lines', () => {
  const history = [r.prompt('old'), r.count(100, 100)];
  const parsed = r.parse(r.rollout(r.meta(), parentMeta, history, 5000, r.prompt('new'), r.count(130, 30)));
  expect([r.texts(parsed), inputs(parsed)]).toEqual([['user: new'], [30]]);
});

test("a fork by reference does not count its base's last response", () => {
  const header = r.meta({ forked_from_id: PARENT, history_base: { thread_id: PARENT, end_ordinal_exclusive: 9 } });
  const lines = [r.started(1), r.prompt('new'), r.count(100, 100), r.said('assistant', 'ok'), r.count(130, 30)];
  expect(inputs(r.parse(r.rollout(header, lines)))).toEqual([30]);
});

test('a subagent belongs to its root, is given a task, and ends with its turn', () => {
  const header = r.meta({ session_id: ROOT, forked_from_id: PARENT, ...spawnedBy(PARENT, 2) });
  const parsed = r.parse(r.rollout(header, parentMeta, copied, r.started(1), r.prompt('audit'), r.completed(1)));
  expect(r.texts(parsed)).toEqual(['task: audit']);
  const [thread] = parsed.threads;
  expect(thread).toMatchObject({ sessionId: ROOT, subagentId: r.THREAD, facts: { parentSubagentId: PARENT } });
  expect(thread.endedMs).toBe(thread.activeMs);
});

test('a nested legacy subagent finds its root in a copied header, and otherwise stays with its parent', () => {
  const own = [r.started(1), r.prompt('audit')];
  const header = r.meta({ forked_from_id: PARENT, ...spawnedBy(PARENT, 2) });
  const headers = [r.meta({ id: PARENT, ...spawnedBy(ROOT) }), r.meta({ id: ROOT })];
  expect(r.parse(r.rollout(header, headers, copied, own)).threads).toMatchObject([{ sessionId: ROOT }]);
  expect(r.parse(r.rollout(r.meta(spawnedBy(PARENT, 2)), own)).threads).toMatchObject([{ sessionId: PARENT }]);
});

test("the parent's file names the call that spawned a subagent", () => {
  const parsed = r.parseTurn(
    [r.call('a', 'spawn_agent', {}), r.output('a', JSON.stringify({ agent_id: 'one' }))],
    r.item('SubAgentActivity', { id: 'b', kind: 'started', agent_thread_id: 'two' }),
  );
  expect(parsed.threads.slice(1)).toMatchObject([
    { sessionId: r.THREAD, subagentId: 'one', facts: { parentCallId: 'a' } },
    { sessionId: r.THREAD, subagentId: 'two', facts: { parentCallId: 'b' } },
  ]);
});

const mirrored = [
  r.started(3),
  r.prompt('Review the changes'),
  r.item('CommandExecution', { id: 'exec-1', command: ['ls'] }),
];

test("a review's mirrored lines are left to the reviewer, and its verdict is kept", () => {
  const verdict = [r.item('ExitedReviewMode'), r.answer('Looks right.'), r.completed(2)];
  const parsed = r.parse(r.rollout(r.meta(), r.item('EnteredReviewMode'), mirrored, verdict));
  expect([r.texts(parsed), parsed.of('observation')]).toEqual([['assistant: Looks right.'], []]);
  expect(parsed.of('turn')).toMatchObject([{ outcome: 'completed' }]);
});

test('a reviewer that names no parent is a session of its own, with a task and no prompt', () => {
  const parsed = r.parse(r.rollout(r.meta({ source: { subagent: 'review' } }), r.started(1), r.prompt('Review')));
  expect(parsed.of('message')).toMatchObject([{ role: 'task', sessionId: r.THREAD }]);
  expect(parsed.threads.map(({ subagentId }) => subagentId)).toEqual([undefined]);
});

test('a client killed during a review loses no later prompt', () => {
  const parsed = r.parse(r.rollout(r.meta(), r.event('entered_review_mode'), mirrored, r.started(4), r.prompt('next')));
  expect(r.texts(parsed)).toEqual(['user: next']);
});

test("a revert's second file adds to the first and sorts after it", () => {
  const turn = (ms) => [r.started(ms), r.prompt('again'), r.said('assistant', 'ok'), r.count(ms, ms), r.completed(ms)];
  const first = r.rollout(r.meta(), turn(1), turn(2));
  const second = r.rollout(500, r.meta({ history_base: { thread_id: r.THREAD, end_ordinal_exclusive: 6 } }), turn(3));
  const parsed = r.parse(second, first);
  expect(parsed.records).toHaveLength(9);
  expect(parsed.of('usage').sort((a, b) => a.seq - b.seq)).toMatchObject([{ input: 1 }, { input: 2 }, { input: 3 }]);
});

test('concatenated rollouts keep their own threads', () => {
  const parsed = r.parse(r.rollout(parentMeta, copied, r.meta(), r.started(1), r.prompt('new')));
  expect(parsed.of('message')).toMatchObject([{ sessionId: PARENT }, { sessionId: r.THREAD }]);
});

test('a file whose header is lost is attributed by its name, or else counted as skipped', () => {
  const { lines } = r.rollout(r.prompt('hi'));
  const path = `/h/sessions/rollout-2026-06-01T00-00-00-${r.THREAD}_${r.uuid(9)}.jsonl`;
  expect(r.parse({ path, lines }).of('message')).toMatchObject([{ sessionId: r.THREAD }]);
  expect(r.parse({ path: '', lines }).problems).toEqual([{ skipped: 'no session header' }]);
});

test('the header and context give the facts, and a token in the remote is not saved', () => {
  const git = { branch: 'dev', commit_hash: 'abc', repository_url: 'https://me:hunter2@example.com/a/b.git' };
  const lines = [r.started(1), r.context({ cwd: '/repo/sub' }), r.prompt('hi')];
  const parsed = r.parse(r.rollout(r.meta({ git, cli_version: '1.2' }), lines));
  expect(parsed.threads[0].facts).toEqual({
    clientVersion: '1.2',
    commit: 'abc',
    remoteUrl: 'https://example.com/a/b.git',
    model: 'gpt-5.5',
  });
  expect(parsed.of('message')).toMatchObject([{ branch: 'dev' }]);
  expect(parsed.states.join()).not.toContain('hunter2');
});

test('the index gives the latest title and makes no session', () => {
  const entry = (name, day) => ({ id: r.THREAD, thread_name: name, updated_at: `2026-06-0${day}T00:00:00.123456789Z` });
  const [thread] = r.parse({ path: '/h/session_index.jsonl', lines: [entry('New', 2), entry('Old', 1)] }).threads;
  expect([thread.facts, thread.activeMs]).toEqual([{ title: 'New' }, undefined]);
});
