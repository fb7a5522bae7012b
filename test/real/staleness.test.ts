// A report is right, or says that it is not. Reports run in this process where they can, against a real daemon.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkDaemon } from '../../daemon/checks/capture.ts';
import { statusOf } from '../../daemon/checks/health.ts';
import { sourcesToRead } from '../../daemon/workspace/fresh.ts';
import { Freshness } from '../../daemon/workspace/freshness.ts';
import { findDaemon } from '../../daemon/workspace/presence.ts';
import { askDaemon } from '../../daemon/workspace/questions.ts';
import { freshWorkspace, Workspace } from '../../daemon/workspace/workspace.ts';
import { rewoundPaths } from '../../store/checkpoints.ts';
import { Store } from '../../store/database.ts';
import { selectRecords } from '../../store/records.ts';
import { CLI, Sandbox } from '../support/sandbox.ts';
import { Session } from '../support/transcript.ts';

vi.mock('../../machine/package.ts', async (original) => ({ ...(await original()), scriptPath: () => CLI }));

const canLimit = spawnSync('prlimit', ['--version']).status === 0;
const texts = ({ store }) => [...selectRecords(store, { kinds: ['message'] })].map(({ text }) => text).sort();

function machine() {
  const box = new Sandbox();
  vi.stubEnv('HOME', box.user).stubEnv('USERPROFILE', box.user);
  onTestFinished(() => void vi.unstubAllEnvs());
  const say = (text, root = '.claude') => {
    const session = new Session();
    return box.write(session.file.replace('.claude', root), session.turn(text, '').slice(0, 1));
  };
  say('1');
  return { box, say };
}

test('a daemon that vouches has stored what was written just before, and a report reads the sources that it lacks', async () => {
  const { box, say } = machine();
  await box.daemon();
  const workspace = new Workspace();
  for (let count = 2; count < 20; count++) {
    say(`${count}`);
    // On a busy machine a slice can end before the file does.
    if (askDaemon(box.home, 30_000).current) expect(texts(workspace)).toHaveLength(count);
  }
  await expect.poll(() => sourcesToRead(workspace)).toEqual([]);

  workspace.store.sql(`UPDATE checkpoints SET stamp = '', position = '{"offset":0}'`).run();
  await expect.poll(() => askDaemon(box.home, 1000).current).toBe(true);
  expect(rewoundPaths(workspace.store)).toEqual([]);

  vi.stubEnv('CLAUDE_CONFIG_DIR', box.path('work'));
  say('Elsewhere', 'work');
  await expect.poll(() => sourcesToRead(workspace).map(({ root }) => root)).toEqual([box.path('work')]);
  expect(texts(freshWorkspace())).toContain('Elsewhere');
  expect(statusOf(workspace).daemon).toMatchObject({ caughtUp: true, problem: null, missedSources: ['~/work'] });
  expect(checkDaemon(box.home, statusOf(workspace).daemon, true).detail).toContain('~/work');
});

test('a suspended daemon is not trusted: reports and the page read for themselves, and status says so', async () => {
  const { box, say } = machine();
  const { child, done } = await box.daemon();
  await expect.poll(() => askDaemon(box.home, 1000).current).toBe(true);
  child.kill('SIGSTOP');
  const status = box.json(['status']);
  const doctor = box.run(['doctor']);
  say('2');
  const workspace = freshWorkspace();
  expect(texts(workspace)).toEqual(['1', '2']);

  const page = new Freshness(workspace, () => {});
  onTestFinished(() => page.stop());
  page.start();
  say('3');
  await expect.poll(() => texts(workspace)).toContain('3');
  expect((await status).daemon).toMatchObject({ caughtUp: false, problem: expect.stringContaining('does not answer') });
  expect(await doctor).toMatchObject({ code: 1, stdout: expect.stringContaining('does not answer') });
  await box.ok(['stop']);
  expect((await done).code).toBe(0);
});

test.skipIf(!canLimit)('on a full disk a report says that it is incomplete, and status names the disk', async () => {
  const { box, say } = machine();
  const { child } = await box.daemon();
  // To a process, a file size limit of zero is a full disk.
  const limit = (bytes) => spawnSync('prlimit', [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
  const run = (...args) =>
    spawnSync('prlimit', ['--fsize=0', process.execPath, CLI, ...args], { env: box.env, encoding: 'utf8' });
  limit(0);
  say('2');
  const workspace = new Workspace();
  expect(sourcesToRead(workspace)).not.toEqual([]);
  expect(statusOf(workspace).daemon).toMatchObject({
    caughtUp: false,
    problem: expect.stringContaining('disk is full'),
  });
  expect(checkDaemon(box.home, statusOf(workspace).daemon, true)).toMatchObject({
    status: 'fault',
    detail: expect.stringContaining('disk is full'),
  });
  expect(run('export')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('"text":"1"'),
    stderr: expect.stringMatching(/incomplete.*store\.db: the disk is full/),
  });

  limit('unlimited');
  await expect.poll(() => findDaemon(box.home)).toMatchObject({ stuck: false, problem: null });
  expect(texts(workspace)).toEqual(['1', '2']);

  child.kill();
  await expect.poll(() => findDaemon(box.home)).toBeNull();
  expect(run('status').stdout).toMatch(/Problem +Cannot write/);
  expect(run('doctor').stdout).toMatch(/store +Cannot write/);
});

test('a report says when a transcript could not be read', () => {
  const path = machine().say('2');
  rmSync(path);
  symlinkSync(path, path);
  const warn = vi.fn();
  freshWorkspace({ warn });
  expect(warn.mock.calls).toEqual([[expect.stringContaining('1 path could not be read'), false]]);
});

test.each(['with', 'without'])(
  'a daemon follows a store that is moved aside %s its log, and leaves the old one whole',
  async (how) => {
    const { box, say } = machine();
    const gone = say('Only in the old store');
    const { child } = await box.daemon();
    rmSync(gone);
    for (const name of readdirSync(box.home))
      if (how === 'with' ? name.startsWith('store.db') : name === 'store.db')
        renameSync(join(box.home, name), box.path(name));
    say('2');
    const workspace = freshWorkspace();
    expect(texts(workspace)).toEqual(['1', '2']);
    say('3');
    await expect.poll(() => texts(workspace)).toEqual(['1', '2', '3']);
    expect(findDaemon(box.home).pid).toBe(child.pid);
    expect(texts({ store: new Store(box.path('store.db')) })).toEqual(['1', 'Only in the old store']);
  },
);

test('a daemon whose home is gone exits, and does not make it again', async () => {
  const { box } = machine();
  const { done } = await box.daemon();
  await expect.poll(() => readdirSync(join(box.home, 'hooks/primers'))).not.toEqual([]);
  renameSync(box.home, box.path('aside'));
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining('moved or deleted') });
  expect(existsSync(box.home)).toBe(false);
});

test('the page says that its store has moved', () => {
  const { box } = machine();
  const page = new Freshness(new Workspace(), () => {});
  onTestFinished(() => page.stop());
  renameSync(join(box.home, 'store.db'), box.path('store.db'));
  page.start();
  expect(page.problem).toMatch(/was moved.*sessiontail ui/);
});
