/** When the package is upgraded while the daemon runs, this starts the new version, which stops the old one. */
import { join } from 'node:path';
import { readText } from '../../machine/files.ts';
import { PACKAGE_FOLDER } from '../../machine/package.ts';
import { parseObject } from '../../parsers/json.ts';
import type { Service } from '../daemon.ts';
import { runDetached } from '../lifetime.ts';

const LOOK_INTERVAL_MS = 5000;
/** npm may still be compiling the SQLite module. `start` then fails, before it has stopped this daemon. */
const RETRY_MS = 60_000;

export const upgradeService: Service = (daemon) => {
  let settled: unknown = VERSION;
  let nextMs = 0;
  daemon.on('tick', () => {
    if (performance.now() < nextMs) return;
    nextMs = performance.now() + LOOK_INTERVAL_MS;
    const version = parseObject(readText(join(PACKAGE_FOLDER, 'package.json')) ?? '{}')?.['version'];
    if (version === undefined || version === settled) return;
    nextMs += RETRY_MS;
    daemon.log(`Version ${String(version)} has been installed. Restarting.`);
    runDetached(daemon.workspace.home, 'start')
      .on('error', (error) => daemon.log(error.message))
      .on('exit', (code) => (settled = code === 0 ? version : settled));
  });
  return undefined;
};
