/** Starting and stopping the processes that run for long, such as the daemon and `ui`. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { parse } from 'node:path';
import { scriptPath } from '../machine/package.ts';

/** A wait for the store holds up every question and request, so such a process gives up early and tries again. */
export const BUSY_TIMEOUT_MS = 5000;

/** From this call on, the signals no longer end the process by themselves. */
export function stopSignal(): Promise<unknown> {
  return Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
}

/** Runs one of our commands in a process that outlives this one. */
export function runDetached(home: string, ...args: string[]): ChildProcess {
  const env = { ...process.env, SESSIONTAIL_HOME: home };
  const options = { cwd: parse(home).root, env, detached: true, stdio: 'ignore', windowsHide: true } as const;
  const child = spawn(process.execPath, [scriptPath('sessiontail'), ...args], options);
  child.unref();
  return child;
}
