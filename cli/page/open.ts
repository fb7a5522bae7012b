import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../files.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };

/**
 * Every local user can read a process's arguments, so the browser is given a private file that forwards to the
 * address. Returns a function that removes the file.
 */
export function openBrowser(home: string, address: string, log: (message: string) => void): () => void {
  const path = join(home, `page-${process.pid}.html`);
  writeAtomically(path, `<!doctype html><meta http-equiv="refresh" content="0;url=${address}">\n`, 0o600);
  const opener = process.env['BROWSER'] || (OPENERS[process.platform] ?? 'xdg-open');
  const giveUp = (): void => log(`Could not start a browser with ${opener}. Open the address yourself.`);
  spawn(opener, [path], { detached: true, stdio: 'ignore' })
    .on('error', giveUp)
    // Explorer exits 1 even when it works.
    .on('exit', (code) => code && opener !== OPENERS.win32 && giveUp())
    .unref();
  return () => rmSync(path, { force: true });
}
