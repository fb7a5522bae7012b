import { existsSync } from 'node:fs';
import { getPriority } from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readRestInBackground } from '../../daemon/workspace/start-reader.ts';
import { findReader, replaceReader, stopReader } from '../../daemon/workspace/reader.ts';
import { Workspace } from '../../daemon/workspace/workspace.ts';
import { isAlive } from '../../machine/processes.ts';
import { countSessions } from '../../store/threads.ts';
import { CLI, Sandbox } from '../support/sandbox.ts';
import { Session } from '../support/transcript.ts';

vi.mock('../../machine/package.ts', async (original) => ({ ...(await original()), scriptPath: () => CLI }));

/** A history of 5 MB, and this process standing in for a report that has just answered. */
function machine() {
  const box = new Sandbox();
  const session = new Session();
  box.write(session.file, [session.prompt('Long'), ...session.tool('Bash', {}, 'word '.repeat(1 << 20))]);
  vi.stubEnv('HOME', box.user).stubEnv('USERPROFILE', box.user);
  const said = [];
  vi.spyOn(console, 'error').mockImplementation((text) => said.push(text));
  const workspace = new Workspace();
  onTestFinished(() => void (stopReader(box.home), vi.unstubAllEnvs(), vi.restoreAllMocks()));
  return { box, workspace, said };
}

/** The reader cannot finish while this process holds the store's write lock, nor once it is suspended. */
async function suspendedReader(workspace) {
  workspace.store.db.exec('BEGIN IMMEDIATE');
  readRestInBackground(workspace);
  await expect.poll(() => findReader(workspace.home)?.pid).toBeTypeOf('number');
  const { pid } = findReader(workspace.home);
  process.kill(pid, 'SIGSTOP');
  workspace.store.db.exec('ROLLBACK');
  return pid;
}

test('the rest is read by a process that says so, and exits when done', async () => {
  const { box, workspace, said } = machine();
  readRestInBackground(workspace);
  expect(said).toEqual([expect.stringMatching(/in the background.*sessiontail stop/)]);
  await expect.poll(() => existsSync(`${box.home}/reader.json`)).toBe(false);
  expect(countSessions(workspace.store)).toBe(1);
});

test('there is one reader, at low priority, which status shows and stop ends', async () => {
  const { box, workspace, said } = machine();
  const pid = await suspendedReader(workspace);
  expect(getPriority(pid)).toBeGreaterThanOrEqual(10);
  readRestInBackground(workspace);
  expect(findReader(box.home)).toEqual({ pid });
  expect(said).toHaveLength(2);
  expect(await box.ok(['status'])).toContain(`in the background (pid ${pid})`);
  expect(await box.ok(['stop'])).toContain('Stopped reading');
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(countSessions(workspace.store)).toBe(0);
});

test.each(['export', 'backfill', 'a daemon'])('%s takes over from the reader, and reads everything', async (name) => {
  const { box, workspace } = machine();
  const pid = await suspendedReader(workspace);
  await (name === 'a daemon' ? box.daemon() : box.ok([name]));
  expect(countSessions(workspace.store)).toBe(1);
  await expect.poll(() => isAlive(pid)).toBe(false);
  if (name !== 'a daemon') return;
  readRestInBackground(workspace);
  expect(findReader(box.home)).toBeNull();
});

test('no reader starts while a command reads everything, and a killed one is replaced', async () => {
  const { box, workspace } = machine();
  const lock = replaceReader(box.home);
  readRestInBackground(workspace);
  expect(findReader(box.home)).toBeNull();
  lock.release();
  // This pid is no reader's, since the lock is free. It must not be signalled.
  box.write(`${box.home}/reader.json`, JSON.stringify({ pid: process.pid }));
  readRestInBackground(workspace);
  expect(findReader(box.home)).toEqual({ pid: null });
  expect(stopReader(box.home)).toBe(true);
});
