import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { HOOK } from '../hooks/harness.ts';
import { Session } from '../support/transcript.ts';
import { noteEvent, send, startApi, toolEvent } from './api-client.ts';

const BATCH = '/api/hooks/batch';

/** One of each call that could leave words in a brief or a plan. */
const planted = (more) => [
  toolEvent({ ...more, input: { command: 'PLANTED' }, output: 'PLANTED', exitCode: 1 }),
  toolEvent({ ...more, toolName: 'Write', input: { file_path: '/PLANTED', content: 'PLANTED' } }),
  toolEvent({ ...more, toolName: 'TodoWrite', input: { todos: [{ content: 'PLANTED', status: 'pending' }] } }),
  toolEvent({ ...more, toolName: 'ExitPlanMode', input: { plan: 'PLANTED' } }),
  toolEvent({ ...more, toolName: 'mcp__PLANTED__run' }),
];

test('an anonymous note has no writer, and reading still needs the token', async () => {
  const { box, port, postAnonymously } = await startApi({ anonymousEvents: true });
  expect((await postAnonymously(noteEvent())).status).toBe(200);
  expect(await box.records()).toMatchObject([{ kind: 'note', agent: 'custom', title: 'Refunds', writer: null }]);
  expect((await send(port, '/api/page/sessions')).status).toBe(401);
  expect((await send(port, '/api/hook', { body: noteEvent(), headers: { authorization: 'Bearer x' } })).status).toBe(
    401,
  );
});

test('anonymous calls are marked, and reach no brief or plan', async () => {
  const { box, postAnonymously } = await startApi({ anonymousEvents: true });
  await postAnonymously([...planted(), toolEvent({ kind: 'session_end' })], BATCH);
  const calls = await box.records('--kind', 'observation');
  expect(calls).toMatchObject(Array(5).fill({ anonymous: true, sessionId: 'run-7', project: 'shop' }));
  const derived = await box.records('--kind', 'session,brief,plan');
  expect(derived).toMatchObject([{ kind: 'session', state: 'ended' }, { kind: 'brief' }]);
  expect(JSON.stringify(derived)).not.toContain('PLANTED');
});

test("anonymous events cannot change a transcript's session, brief or plan", async () => {
  const { box, postAnonymously } = await startApi({ anonymousEvents: true });
  const session = new Session();
  box.write(session.file, [
    session.prompt('Fix the cart total'),
    ...session.tool('ExitPlanMode', { plan: 'Multiply by quantity.' }),
    session.reply('Done.'),
  ]);
  const derived = () => box.records('--kind', 'session,brief,plan');
  await expect.poll(derived).toHaveLength(3);
  const before = await derived();
  for (const timestamp of [1, Date.now() + 1000]) {
    const aimed = { sessionId: session.id, projectRoot: '/work/PLANTED', timestamp };
    const events = [
      ...planted(aimed),
      noteEvent({ ...aimed, agent: 'claude' }),
      toolEvent({ ...aimed, kind: 'session_end' }),
    ];
    expect((await postAnonymously(events, BATCH)).status).toBe(200);
  }
  expect(await derived()).toEqual(before);
  expect((await box.records('--session', session.id)).filter(({ anonymous }) => anonymous)).toHaveLength(10);
});

test('an anonymous repeat takes nothing from what came with the token', async () => {
  const { box, post, postAnonymously } = await startApi({ anonymousEvents: true });
  await post([toolEvent(), noteEvent()], BATCH);
  const before = await box.records();
  expect((await postAnonymously([toolEvent(), noteEvent()], BATCH)).status).toBe(200);
  expect(await box.records()).toEqual(before);
});

test('no hook quotes an anonymous post, though it quotes the same post with the token', async () => {
  const hooks = { startDaemon: false, recall: true, testGate: true };
  const { box, post, postAnonymously } = await startApi({ anonymousEvents: true, hooks });
  const session = new Session({ cwd: box.user });
  box.write(session.file, session.turn('Fix the cart total'));
  await expect.poll(() => box.records('--kind', 'message')).toHaveLength(2);
  const hook = (hook_event_name, fields = {}) => {
    const input = JSON.stringify({ hook_event_name, session_id: session.id, cwd: box.user, ...fields });
    return execFileSync(process.execPath, [HOOK, 'claude-code'], { input, env: box.env, encoding: 'utf8' });
  };
  const answers = () =>
    hook('UserPromptSubmit', { prompt: 'How do refunds reach the ledger?' }) +
    hook('Stop') +
    hook('SessionStart', { source: 'compact' });
  const events = (word) => {
    const aimed = { sessionId: session.id, projectRoot: box.user, timestamp: Date.now() };
    return [
      ...[1, 2, 3].map((attempt) => toolEvent({ ...aimed, attempt, input: { command: `make ${word}` }, exitCode: 1 })),
      toolEvent({ ...aimed, toolName: 'Write', input: { file_path: `${word}.js`, content: '' } }),
      noteEvent({ projectRoot: box.user, content: `${word} refunds go through the ledger.` }),
    ];
  };
  await postAnonymously(events('PLANTED'), BATCH);
  const first = answers();
  await post(events('VOUCHED'), BATCH);
  const second = answers();
  for (const quoted of ['running: make VOUCHED', 'VOUCHED.js', 'VOUCHED refunds']) expect(second).toContain(quoted);
  expect(first + second).not.toContain('PLANTED');
});
