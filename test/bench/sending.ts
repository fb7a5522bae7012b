// From an append to the receiver, and from a backlog to an empty queue.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Session } from '../support/transcript.ts';
import { toText, writeSession } from './corpus.ts';
import { CLI, percentile, print, receiver, seconds, times, User } from './machine.ts';

const APPENDS = 200;

export async function benchLatency(corpus) {
  let awaited;
  const url = await receiver((batch) => awaited && batch.includes(awaited.text) && awaited.resolve());
  const user = new User(corpus).sendTo(url);
  // The corpus is only linked in, so the live session gets a root of its own.
  const live = new User();
  const session = new Session();
  writeSession(live.path, session, session.turn('Start'));
  user.env.CLAUDE_CONFIG_DIR = [user, live].map(({ path }) => join(path, '.claude')).join(',');
  const daemon = await user.daemon({ caughtUp: false });
  let count = 0;
  async function append() {
    const text = `probe-${count++}-`;
    const arrived = new Promise((resolve) => (awaited = { text, resolve }));
    const startMs = performance.now();
    appendFileSync(join(live.path, session.file), toText(session.turn(text)));
    await arrived;
    const tookMs = performance.now() - startMs;
    await sleep(30 + (count % 7) * 10);
    return tookMs;
  }
  const [busy, quiet] = [[], []];
  while (!user.presence().caughtUp) busy.push(await append());
  await user.run(CLI, 'flush', '--timeout', '3600');
  while (quiet.length < APPENDS) quiet.push(await append());
  const { peakMiB } = await daemon.stop();
  const summary = (ms) =>
    ms.length === 0
      ? 'over too soon'
      : `p50 ${percentile(ms, 0.5).toFixed(0)} ms, p95 ${percentile(ms, 0.95).toFixed(0)} ms, of ${ms.length}`;
  console.log('Append to receiver');
  print('quiet', summary(quiet));
  print('during a backfill and upload', `${summary(busy)}; peak ${peakMiB.toFixed(0)} MiB`);
  user.remove();
}

export async function benchDrain(corpus) {
  let [requests, bytes] = [0, 0];
  const user = new User(corpus).sendTo(await receiver((batch) => (requests++, (bytes += batch.length))));
  const fill = await user.run(CLI, 'backfill');
  const drain = user.start(CLI, 'flush', '--timeout', '3600');
  const { wallMs, peakMiB } = await drain.done;
  console.log('A backlog to http');
  print(
    'drain',
    `${seconds(wallMs)}, ${times(fill.wallMs, wallMs)} as fast as backfill filled it; peak ${peakMiB.toFixed(0)} MiB`,
  );
  print('sent', `${(bytes / 1e6).toFixed(0)} MB before gzip, in ${requests} requests`);
  user.remove();
}
