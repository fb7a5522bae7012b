/** `start` and `stop`: the daemon in the background. */
import { realpathSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findHome, logPath } from '../../machine/home.ts';
import { scriptPath } from '../../machine/package.ts';
import { runDetached } from '../lifetime.ts';
import { findDaemon, type Presence } from '../workspace/presence.ts';
import { stopReader } from '../workspace/reader.ts';
import { Workspace } from '../workspace/workspace.ts';
import { hasService, noteStop, serviceDefinition, tryCommand } from './service.ts';

const START_LIMIT_MS = 60_000;
const STOP_LIMIT_MS = 15_000;
const SERVICE_LIMIT_MS = 10_000;

export async function start(): Promise<void> {
  const home = findHome();
  const running = findDaemon(home);
  if (running && !isOutdated(running)) return console.log(`The daemon is already running (pid ${running.pid}).`);
  if (running) {
    // If the config or the store is bad, this throws and the old daemon keeps running.
    new Workspace({ home }).store.close();
    // The old daemon may have started this process, and systemd ends both together. So the manager is asked first.
    if (hasService(home)) tryCommand(serviceDefinition(home).start);
    await stopDaemon(home);
    console.log(`Stopped the daemon of an earlier install (pid ${running.pid}).`);
  }
  console.log(`The daemon is running (pid ${await startDaemon(home)}). \`sessiontail status\` shows what it has read.`);
}

export async function stop(): Promise<void> {
  const wasReading = stopReader(findHome());
  if (wasReading) console.log('Stopped reading in the background. `sessiontail backfill` reads the rest.');
  if (await stopDaemon(findHome())) console.log('Stopped the daemon.');
  else if (!wasReading) console.log('No daemon is running.');
}

/** True for a daemon that runs another version, another copy of the package, or files that have since been replaced. */
export function isOutdated({ version, script, scriptModifiedMs, startedAt }: Partial<Presence>): boolean {
  if (!version || !script || !startedAt) return (version ?? VERSION) !== VERSION;
  const own = scriptPath('sessiontail');
  try {
    const { mtimeMs } = statSync(own);
    // A daemon of 0.1.0 gives only its start time, which a wrong clock makes useless.
    const isReplaced = scriptModifiedMs === undefined ? mtimeMs > Date.parse(startedAt) : mtimeMs !== scriptModifiedMs;
    return version !== VERSION || realpathSync(script) !== own || isReplaced;
  } catch {
    return true;
  }
}

/** Returns the pid of the daemon, which may be one that another process started first. */
export async function startDaemon(home: string): Promise<number> {
  // A bad config or store is reported here, since the daemon could only write it to its log.
  new Workspace({ home }).store.close();
  // Under its service manager the daemon comes back after a crash.
  const managed = hasService(home) && !tryCommand(serviceDefinition(home).start) && (await awaitDaemon(home));
  if (managed) return managed;
  const child = runDetached(home, 'watch', '--quiet');
  const exited = (): boolean => child.exitCode !== null || child.signalCode !== null;
  await until(() => findDaemon(home)?.pid === child.pid || exited(), START_LIMIT_MS);
  const started = findDaemon(home)?.pid;
  if (started === undefined) throw new Error(`The daemon did not start. ${logPath(home)} says why.`);
  return started;
}

/** The pid of a daemon that something else is starting, or undefined if none comes up. */
export async function awaitDaemon(home: string): Promise<number | undefined> {
  await until(() => findDaemon(home)?.pid !== undefined, SERVICE_LIMIT_MS);
  return findDaemon(home)?.pid;
}

/**
 * Stops the background reader too. Returns false if no daemon was running. Only the lock's holder is ever signalled,
 * never a stale pid.
 */
export async function stopDaemon(home: string): Promise<boolean> {
  noteStop(home);
  stopReader(home);
  await until(() => findDaemon(home) === null || findDaemon(home)?.pid !== undefined, STOP_LIMIT_MS);
  const daemon = findDaemon(home);
  if (!daemon) return false;
  const { pid } = daemon;
  if (pid === undefined) throw new Error('The daemon is still starting. Try again in a moment.');
  const hasLeft = (): boolean => {
    const now = findDaemon(home);
    return now === null || (now.pid ?? pid) !== pid;
  };
  // Killing is safe: every write is a transaction.
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    // A suspended daemon would not see the request.
    if (process.platform !== 'win32') process.kill(pid, 'SIGCONT');
    process.kill(pid, signal);
    if (await until(hasLeft, STOP_LIMIT_MS)) return true;
  }
  throw new Error(`The daemon (pid ${pid}) did not stop.`);
}

async function until(condition: () => boolean, limitMs: number): Promise<boolean> {
  for (const endMs = performance.now() + limitMs; performance.now() < endMs; await sleep(20))
    if (condition()) return true;
  return false;
}
