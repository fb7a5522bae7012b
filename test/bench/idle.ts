// What the daemon costs while nothing happens.
import { utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';
import { writeSession } from './corpus.ts';
import { CLI, print, User } from './machine.ts';

const FILES = 20_000;
const SETTLE_MS = 20_000;
/** Long enough to take in a sweep of every file. */
const WINDOW_MS = 300_000;

export async function benchIdle() {
  const user = new User();
  for (let n = 0; n < FILES; n++) {
    const session = new Session({ cwd: `/work/project-${n % 500}`, startMs: LAST_YEAR_MS + n * 600_000 });
    writeSession(user.path, session, session.turn(`Task ${n}`));
    const path = join(user.path, session.file);
    for (const each of [path, dirname(path)]) utimesSync(each, session.clockMs / 1000, session.clockMs / 1000);
  }
  await user.run(CLI, 'backfill');
  const daemon = await user.daemon();
  await sleep(SETTLE_MS);
  const before = await daemon.sample();
  await sleep(WINDOW_MS);
  const after = await daemon.sample();
  await daemon.stop();
  console.log(`Idle on ${FILES} files, over ${WINDOW_MS / 1000} s`);
  print(
    'daemon',
    `${((100 * (after.cpuMs - before.cpuMs)) / WINDOW_MS).toFixed(3)}% of a core; ${after.nowMiB.toFixed(0)} MiB`,
  );
  user.remove();
}
