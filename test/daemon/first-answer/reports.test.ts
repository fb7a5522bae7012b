import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { firstOverview } from '../../../daemon/first-answer/overview.ts';
import { previewUsage } from '../../../daemon/first-answer/usage.ts';
import { DAY_MS } from '../../../machine/quantities.ts';
import { overviewAt } from '../../../store/reports/overview.ts';
import { listSessions } from '../../../store/reports/sessions.ts';
import { usageReport } from '../../../store/reports/usage.ts';
import { checkout } from '../../support/checkout.ts';
import { corpus } from '../../support/corpus.ts';
import { FIXTURES, Sandbox, toLines } from '../../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../../support/transcript.ts';
import { misreadFiles } from '../../watcher/cases.ts';
import {
  expectBrief,
  expectRecap,
  expectSessions,
  expectShow,
  expectUsage,
  history,
  padding,
  work,
} from './compare.ts';

const corpora = [['the fixtures', join(FIXTURES, 'recorded')]];
corpora.push(['Gemini CLI and Copilot CLI', join(corpus ?? FIXTURES, 'more-agents')]);
if (corpus) corpora.push(['the public corpus', join(corpus, 'public')]);

describe.each(corpora)("on %s, a first answer equals the full store's", (_, root) => {
  let made;
  const machine = () => (made ??= history(root));

  test('usage', async () => {
    const first = machine().backlog();
    const preview = await previewUsage(first, {});
    for (const by of ['day', 'model', 'agent', 'project', 'repo', 'branch'])
      expect(usageReport(preview, { by }), by).toEqual(usageReport(machine().full, { by }));
    expect(listSessions(first.workspace)).toEqual([]);
    const starts = listSessions(machine().full).map(({ startedAt }) => startedAt);
    await expectUsage(machine(), { by: 'project', since: starts[starts.length >> 2] });
  });

  test('usage, when half of the files are stored', async () => {
    const first = machine().backlog();
    let turn = 0;
    first.read(first.filter(() => turn++ % 2 === 0));
    await expectUsage(machine(), { by: 'branch' }, first);
  });

  test('sessions', async () => {
    const all = machine().backlog().unread.size;
    expect((await expectSessions(machine(), { limit: 2 })).unread.size).toBeGreaterThan(all / 2);
    await expectSessions(machine(), { limit: 9 });
    await expectSessions(machine(), { limit: 3, agent: listSessions(machine().full).at(-1).agent });
  });

  test('an empty list of sessions', async () => {
    for (const choice of [{ since: Date.now() + 400 * DAY_MS }, { agent: 'cursor' }, { project: 'nothing' }])
      expect((await expectSessions(machine(), { limit: 2, ...choice })).unread.size).toBeGreaterThan(0);
  });

  test('recap', async () => {
    const sessions = listSessions(machine().full);
    const since = Date.parse(sessions[2].lastActiveAt);
    expect((await expectRecap(machine(), { since })).unread.size).toBeGreaterThan(0);
    await expectRecap(machine(), { since, agent: sessions.at(-1).agent });
    await expectRecap(machine(), { since: since + 400 * DAY_MS });
  });

  test('show', async () => {
    const sessions = listSessions(machine().full);
    for (const { sessionId } of sessions.filter((_, at) => at % Math.ceil(sessions.length / 8) === 0))
      expect((await expectShow(machine(), sessionId.slice(0, -1))).unread.size).toBeGreaterThan(0);
  });

  test('brief', async () => {
    const sessions = listSessions(machine().full).filter(({ projectDir }) => projectDir);
    const count = ({ projectDir }) => sessions.filter((other) => other.projectDir === projectDir).length;
    const [busiest] = sessions.toSorted((a, b) => count(b) - count(a));
    await expectBrief(machine(), busiest.projectDir, { limit: 1 });
    await expectBrief(machine(), '/nowhere', { json: true });
    await expectBrief(machine(), '/nowhere', { limit: 6 });
  });
});

describe('on constructed histories', () => {
  const write = (box, session, lines) => box.write(session.file.slice(1), lines);

  test('an old original takes back its responses from a copy that does not name it', async () => {
    const box = new Sandbox();
    const original = new Session({ startMs: LAST_YEAR_MS });
    const copy = new Session({ startMs: LAST_YEAR_MS + 30 * DAY_MS });
    const lines = work(original, 'Count quantity');
    write(box, original, lines);
    const queued = { type: 'queue-operation', sessionId: copy.id, timestamp: new Date(copy.clockMs).toISOString() };
    write(box, copy, [queued, ...lines.map((line) => ({ ...line, sessionId: copy.id })), ...copy.turn('Go on')]);
    const machine = history(box.user);
    expect(listSessions(machine.full, { limit: 1 })).toMatchObject([{ sessionId: copy.id, output: 20 }]);
    await expectSessions(machine, { limit: 1 });
  });

  test("relays, imports, nested usage and a removed worktree whose project's sessions are all old", async () => {
    const box = new Sandbox();
    for (const { file, bytes } of misreadFiles()) box.write(file.slice(1), bytes);
    const old = new Session({ cwd: checkout(box, 'ledger'), startMs: LAST_YEAR_MS });
    const removed = new Session({ cwd: box.path('workspaces/ledger/x'), startMs: Date.now() - DAY_MS / 2 });
    for (const session of [old, removed]) write(box, session, work(session, 'Count quantity'));
    const machine = history(box.user);
    expect(listSessions(machine.full, { projects: ['ledger'] })).toHaveLength(2);
    for (const by of ['model', 'project']) await expectUsage(machine, { by });
    await expectUsage(machine, { by: 'project', since: '2d' });
    await expectSessions(machine, { limit: 1 });
    await expectSessions(machine, { limit: 30, agent: 'codex' });
    await expectBrief(machine, old.cwd);
  });

  test('a subagent that ended before its session began, in a file that is not named after it, counts', async () => {
    const box = new Sandbox();
    const session = new Session({ startMs: LAST_YEAR_MS });
    const warmUp = { ...session.reply('Ready.'), isSidechain: true, agentId: 'a1' };
    box.write(session.file.slice(1).replace(session.id, 'agent-a1'), [warmUp]);
    write(box, session, session.turn('Count quantity'));
    const machine = history(box.user);
    expect(listSessions(machine.full)).toMatchObject([{ output: 40 }]);
    await expectShow(machine, session.id);
  });

  test('a session whose own file is gone keeps an early subagent whose file shows no id at its start', async () => {
    const box = new Sandbox();
    const session = new Session({ startMs: LAST_YEAR_MS });
    for (const [agentId, text] of Object.entries({ a1: 'x'.repeat(2000), a2: 'Done.' })) {
      const reply = { ...session.reply(text), isSidechain: true, agentId };
      box.write(session.file.slice(1).replace(session.id, `agent-${agentId}`), [reply]);
    }
    const machine = history(box.user);
    expect(listSessions(machine.full)).toMatchObject([{ project: null, output: 40 }]);
    await expectSessions(machine, { limit: 1 });
  });

  test('a shortened id still names one session once the rest is read', async () => {
    const box = new Sandbox();
    const starts = ['019ddba6-d9ca-7f0a', '019ddba6-d9ca-7e11', '019ddba6-1111-7e11', '019ddba7-d9ca-7f0a'];
    for (const [age, start] of starts.entries()) {
      const [id, startMs] = [`${start}-855e-4b48726a185b`, LAST_YEAR_MS - age * DAY_MS];
      const session = new Session({ id, cwd: `/work/shop-${age}`, startMs });
      write(box, session, work(session, 'Count quantity'));
    }
    const machine = history(box.user);
    expect((await expectSessions(machine, { limit: 1 })).unread.size).toBe(2);
    await expectBrief(machine, '/work/shop-0');
  });

  test('web searches, whose count is on a line with no usage, are charged', async () => {
    const box = new Sandbox();
    const session = new Session({ startMs: LAST_YEAR_MS });
    const prompt = session.prompt('Look it up');
    const [call, result] = session.tool('WebSearch', { query: 'tea' });
    write(box, session, [prompt, call, { ...result, toolUseResult: { searchCount: 100 } }, session.reply('Found.')]);
    const machine = history(box.user);
    expect(usageReport(machine.full).totals.costUsd).toBeGreaterThan(1);
    await expectUsage(machine, {});
  });

  test('a resume that dates copied responses anew does not move them into a later period', async () => {
    const box = new Sandbox();
    const original = new Session({ startMs: LAST_YEAR_MS });
    const resumed = new Session({ startMs: LAST_YEAR_MS + 30 * DAY_MS });
    const [prompt, reply] = original.turn('Count quantity');
    write(box, original, [prompt, reply]);
    write(box, resumed, [prompt, resumed.line('assistant', reply.message), ...resumed.turn('Go on')]);
    const options = { since: new Date(LAST_YEAR_MS + DAY_MS).toISOString() };
    const machine = history(box.user);
    expect(usageReport(machine.full, options).totals.output).toBe(20);
    await expectUsage(machine, options);
  });

  test('what is excluded or forgotten stays out, and a response after a damaged line counts', async () => {
    const box = new Sandbox();
    const [kept, secret, forgotten] = ['/work/shop', '/work/secret', '/work/shop'].map(
      (cwd) => new Session({ cwd, startMs: LAST_YEAR_MS }),
    );
    write(
      box,
      kept,
      toLines(kept.turn('One')) + toLines([kept.prompt('Two')]).slice(0, 60) + toLines([kept.reply('2')]),
    );
    for (const session of [secret, forgotten]) write(box, session, session.turn('Hi'));
    const machine = history(box.user, { exclude: ['/work/secret'] });
    const workspace = machine.open();
    workspace.exclusions.add({ forgottenSession: forgotten.id, recordIds: [] });
    expect(usageReport(await previewUsage(machine.backlog(workspace), {})).totals.output).toBe(40);
  });

  test("a brief reads only the sessions that it shows, and still counts all of its branch's", async () => {
    const box = new Sandbox();
    const cwd = checkout(box, 'shop');
    const branches = ['main', 'main', 'old', 'old', 'main', 'fix', 'main', 'main'];
    for (const [day, branch] of branches.entries()) {
      const session = new Session({ cwd, branch, startMs: LAST_YEAR_MS + day * DAY_MS });
      write(box, session, day === 7 ? [session.line('user', { content: '' })] : work(session, `Task ${day}`));
    }
    const elsewhere = new Session({ startMs: LAST_YEAR_MS + 9 * DAY_MS });
    write(box, elsewhere, work(elsewhere, 'Another project'));
    const first = await expectBrief(history(box.user), cwd, { limit: 1 });
    expect(first.unread.size).toBeGreaterThanOrEqual(4);
  });

  test.each([
    ['on this branch', 'main'],
    ['on another branch', 'fix'],
    ['nowhere', undefined],
  ])('a brief looks past a run of questions, when the work was done %s', async (_, workBranch) => {
    const box = new Sandbox();
    const cwd = checkout(box, 'shop');
    for (let day = 0; day < 26; day++) {
      const isWork = workBranch && day === 16;
      const session = new Session({ cwd, branch: isWork ? workBranch : 'main', startMs: LAST_YEAR_MS + day * DAY_MS });
      write(box, session, isWork ? work(session, 'Add refunds') : session.turn(`Question ${day}`));
    }
    const first = await expectBrief(history(box.user), cwd);
    expect(first.unread.size > 0).toBe(workBranch === 'main');
  });

  test("outside any project, a brief finds the latest project's old work without skimming the others", async () => {
    const box = new Sandbox();
    for (let day = 0; day < 40; day++) {
      const isShop = day === 0 || day === 39;
      const session = new Session({ cwd: isShop ? '/work/shop' : '/work/blog', startMs: LAST_YEAR_MS + day * DAY_MS });
      const lines = day === 39 ? session.turn('What time is it?') : work(session, `Task ${day}`);
      write(box, session, lines.toSpliced(1, 0, padding(128 << 10)));
    }
    const machine = history(box.user);
    expect(overviewAt(machine.full, '/nowhere').sessions[0].brief.goal).toBe('Task 0');
    const first = await expectBrief(machine, '/nowhere', { limit: 2 });
    expect(first.filter((file) => !file.outline).length).toBeGreaterThan(20);

    const unused = machine.backlog();
    expect(await firstOverview(unused, '/nowhere', { isProjectOnly: true })).toMatchObject({ scope: 'all' });
    expect(unused.filter((file) => !file.outline)).toHaveLength(40);
  });
});

test.each([[['usage', '--json']], [[]]])(
  'a large first report %j answers at once, and the background reads the rest',
  async (args) => {
    const box = new Sandbox();
    cpSync(join(FIXTURES, 'recorded/codex'), box.path('.codex'), { recursive: true });
    for (let n = 0; n < 26; n++) {
      const session = new Session({ cwd: box.user, startMs: LAST_YEAR_MS + n * DAY_MS });
      box.write(session.file, [...work(session, 'One'), padding(1 << 20), ...session.turn('Two')]);
    }
    const first = await box.run(args);
    expect(first.stderr).toMatch(/^.* in the background.*\n$/);
    await expect.poll(() => existsSync(join(box.home, 'reader.json'))).toBe(false);
    expect((await box.json(['status'])).sources.bytesRead).toBeGreaterThan(26 << 20);
    expect(await box.run(args)).toEqual({ ...first, stderr: '' });
  },
);
