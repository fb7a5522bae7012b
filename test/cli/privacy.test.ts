import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { Sandbox } from '../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';

const prompts = async (box) =>
  (await box.records('--kind', 'message')).flatMap(({ role, text }) => (role === 'user' ? text : [])).sort();

function dropStore(box) {
  for (const name of readdirSync(box.home)) if (name.startsWith('store.db')) rmSync(join(box.home, name));
}

test('a secret reaches no file in the home, even where a cut falls inside it', async () => {
  const box = new Sandbox();
  const body = 'Zq7'.repeat(12);
  const session = new Session({ branch: `fix-ghp_${body}` });
  const straddling = `${'x '.repeat(480)}ghp_${body} ${'y '.repeat(3000)}`;
  box.write(session.file, [
    session.prompt(`Use ghp_${body}`),
    ...session.tool('Bash', { command: `echo ghp_${body}` }, straddling, true),
    { type: 'custom-title', customTitle: `ghp_${body}`, sessionId: session.id },
    { type: `ghp_${body}` },
  ]);
  expect(await prompts(box)).toEqual([expect.stringMatching(/^Use \[redacted/)]);
  expect([...box.filesHolding('Zq7Zq7'), ...box.filesHolding('zq7zq7')]).toEqual([]);
});

test('an excluded directory is counted and never stored, until the rule goes', async () => {
  const box = new Sandbox({ exclude: ['~/private/**'] });
  const session = new Session({ cwd: box.path('private/diary') });
  box.write(session.file, session.turn('zebrafish'));
  expect(await box.records()).toEqual([]);
  expect(box.filesHolding('zebrafish')).toEqual([]);
  expect((await box.json(['status'])).sources.skippedLines).toEqual({ excluded: 2 });
  box.configure({});
  expect(await prompts(box)).toEqual(['zebrafish']);
});

test('what happens during a pause stays out, also of a rebuilt store', async () => {
  const box = new Sandbox();
  const session = new Session();
  const say = (text) => {
    box.append(session.file, session.turn(text));
    const content = [{ type: 'text', text: `<user_query>${text}</user_query>` }];
    box.append('.cursor/projects/work-shop/agent-transcripts/c1.jsonl', [{ role: 'user', message: { content } }]);
  };
  say('before');
  await box.ok(['pause']);
  expect((await box.json(['status'])).pausedSince).not.toBeNull();
  say('zebrafish');
  await box.ok(['resume']);
  say('later');
  for (const rebuilt of [false, true]) {
    if (rebuilt) dropStore(box);
    expect(await prompts(box)).toEqual(['before', 'before', 'later', 'later']);
    expect(box.filesHolding('zebrafish')).toEqual([]);
  }
});

test('forget leaves no byte, retracts what was delivered, and holds against forks and rebuilds', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({ destinations: [receiver.destination()] });
  const [session, other] = [new Session(), new Session()];
  const history = [
    session.prompt('zebrafish prompt'),
    ...session.tool('Bash', { command: 'echo zebrafish' }, 'zebrafish', true),
    session.reply('zebrafish'),
  ];
  const path = box.write(session.file, [
    ...history,
    { type: 'custom-title', customTitle: 'zebrafish', sessionId: session.id },
  ]);
  box.write(other.file, other.turn('Keep this'));
  const daemon = await box.daemon();
  await expect.poll(receiver.texts).toContain('zebrafish');

  expect(await box.ok(['forget', session.id.slice(0, 8)])).toContain(path);
  expect(box.filesHolding('zebrafish')).toEqual([]);
  await expect.poll(() => receiver.records().filter(({ sessionId }) => sessionId === session.id)).toEqual([]);
  expect(Object.keys(receiver.accepted.find(({ deleted }) => deleted))).toEqual(['v', 'id', 'rev', 'kind', 'deleted']);
  await daemon.stop();

  const fork = new Session();
  box.write(fork.file, [...history.map((line) => ({ ...line, sessionId: fork.id })), ...fork.turn('In the fork')]);
  box.append(session.file, session.turn('zebrafish again'));
  for (const rebuilt of [false, true]) {
    if (rebuilt) dropStore(box);
    expect(await prompts(box)).toEqual(['In the fork', 'Keep this']);
    expect(box.filesHolding('zebrafish')).toEqual([]);
  }
});

test('a session forgotten before any upload is never mentioned to the destination', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({ destinations: [receiver.destination()] });
  const session = new Session();
  box.write(session.file, session.turn('zebrafish'));
  await box.ok(['forget', session.id]);
  await box.ok(['flush']);
  expect(receiver.requests).toEqual([]);
  expect((await box.run(['forget', 'nothing-like-it'])).code).toBe(1);
});

test('prune keeps usage and what is queued, retracts nothing, and holds in a rebuilt store', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({ destinations: [receiver.destination()] });
  const [old, long] = [new Session({ startMs: LAST_YEAR_MS }), new Session({ startMs: LAST_YEAR_MS })];
  box.write(old.file, [
    ...old.turn('zebrafish one'),
    { type: 'custom-title', customTitle: 'zebrafish', sessionId: old.id },
  ]);
  box.write(long.file, long.turn('zebrafish two'));
  long.clockMs = undefined;
  box.append(long.file, long.turn('Recent'));
  await box.ok(['prune', '--before', '30d']);
  await box.ok(['flush']);
  expect(receiver.texts().filter((text) => text.startsWith('zebrafish'))).toHaveLength(2);

  await box.ok(['prune', '--before', '30d']);
  await box.ok(['flush']);
  expect(receiver.accepted.filter(({ deleted }) => deleted)).toEqual([]);
  for (const rebuilt of [false, true]) {
    if (rebuilt) dropStore(box);
    expect(await prompts(box)).toEqual(['Recent']);
    expect(await box.records('--kind', 'usage')).toHaveLength(3);
    expect(box.filesHolding('zebrafish')).toEqual([]);
  }
});
