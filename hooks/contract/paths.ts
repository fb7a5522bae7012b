/** Where things live in sessiontail's home. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function findHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env['SESSIONTAIL_HOME'] || join(homedir(), '.sessiontail'));
}

export const configPath = (home: string): string => join(home, 'config.json');
export const storePath = (home: string): string => join(home, 'store.db');
export const logPath = (home: string): string => join(home, 'daemon.log');
export const lockPath = (home: string): string => join(home, 'daemon.lock');
export const pidPath = (home: string): string => join(home, 'daemon.json');
export const exclusionsPath = (home: string): string => join(home, 'exclusions.jsonl');
/** Hooks append their signals to files in this folder, and the watcher tails them. */
export const signalsFolder = (home: string): string => join(home, 'signals');
/** Everything else that hooks and the daemon leave for each other. `forget` empties it. */
export const hookStateFolder = (home: string): string => join(home, 'hooks');
