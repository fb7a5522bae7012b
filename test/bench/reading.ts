// A first backfill and a later `usage`, beside the floor and ccusage. The runs alternate, so that load falls on all alike.
import { chmodSync, copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, median, print, seconds, times, User } from './machine.ts';

const ROUNDS = 3;
const SMALL_RUNS_ASIDE = 4;

/** Returns a function that runs ccusage's daily report. Its package ships the binary without the executable bit. */
export function ccusageOn(corpus) {
  const user = new User(corpus);
  const name = process.platform === 'win32' ? 'ccusage.exe' : 'ccusage';
  const copy = join(user.path, name);
  copyFileSync(`test/real/node_modules/@ccusage/ccusage-${process.platform}-${process.arch}/bin/${name}`, copy);
  chmodSync(copy, 0o755);
  return () => user.run(copy, corpus.client, 'daily', '--offline', '--json');
}

/** Returns a user whose store is full, and ccusage's median time. */
export async function benchReading(corpus) {
  const runs = { floor: [], backfill: [], ccusage: [], usage: [] };
  const ccusage = ccusageOn(corpus);
  let user;
  for (let round = 0; round < ROUNDS; round++) {
    user?.remove();
    user = new User(corpus);
    runs.floor.push(await user.run('test/bench/floor.mjs', corpus.folder));
    runs.backfill.push(await user.run(CLI, 'backfill'));
    for (let again = 0; again < ROUNDS; again++) {
      runs.ccusage.push(await ccusage());
      runs.usage.push(await user.run(CLI, 'usage', '--json'));
    }
  }
  const [floorMs, backfillMs] = [median(runs.floor, 'cpuMs'), median(runs.backfill, 'cpuMs')];
  const [theirsMs, oursMs] = [median(runs.ccusage, 'wallMs'), median(runs.usage, 'wallMs')];
  const peakMiB = Math.max(...runs.backfill.map((run) => run.peakMiB));
  const storeBytes = statSync(join(user.home, 'store.db')).size;
  console.log(`Reading, median of ${ROUNDS} runs`);
  print('floor', `${seconds(floorMs)} CPU`);
  print(
    'first backfill',
    `${seconds(backfillMs)} CPU, ${times(backfillMs, floorMs)} the floor; peak ${peakMiB.toFixed(0)} MiB`,
  );
  print(
    'store',
    `${(storeBytes / 1e6).toFixed(0)} MB, ${((100 * storeBytes) / corpus.bytes).toFixed(1)}% of the transcripts`,
  );
  print('bytes written', `${times(median(runs.backfill, 'writtenBytes'), storeBytes)} the store`);
  print('ccusage', seconds(theirsMs));
  print('later usage, daemon down', `${seconds(oursMs)}, ${times(oursMs, theirsMs)} ccusage; ${compareTotals(runs)}`);
  return { user, ccusageMs: theirsMs };
}

export function compareTotals(runs) {
  const [theirs, ours] = [runs.ccusage, runs.usage].map(([{ stdout }]) => JSON.parse(stdout).totals);
  const expected = [
    theirs.inputTokens,
    theirs.outputTokens,
    theirs.cacheReadTokens,
    theirs.cacheCreationTokens ?? 0,
  ].join(' ');
  const found = [ours.input, ours.output, ours.cacheRead, ours.cacheWrite].join(' ');
  return found === expected ? 'same token totals' : `totals DIFFER: ${found} against ${expected}`;
}

export async function benchTenfold(small, large) {
  const runs = [];
  // The small runs lie on both sides of the large one, and take about as long together, so a drift in speed hits both.
  const aside = Array.from({ length: SMALL_RUNS_ASIDE }, () => small);
  for (const corpus of [...aside, large, ...aside]) {
    const user = new User(corpus);
    // Reading the files first puts both corpora in the system's cache, where only the small one would otherwise be.
    await user.run('test/bench/floor.mjs', corpus.folder);
    runs.push(await user.run(CLI, 'backfill'));
    user.remove();
  }
  const [largeRun] = runs.splice(SMALL_RUNS_ASIDE, 1);
  console.log(`${times(large.bytes, small.bytes)} the data`);
  for (const [label, name] of Object.entries({ 'backfill time': 'wallMs', 'backfill CPU': 'cpuMs' })) {
    const [smallMs, largeMs] = [runs.reduce((sum, run) => sum + run[name], 0) / runs.length, largeRun[name]];
    print(label, `${seconds(smallMs)} to ${seconds(largeMs)}, ${times(largeMs, smallMs)}`);
  }
  print('peak memory', `${runs[0].peakMiB.toFixed(0)} to ${largeRun.peakMiB.toFixed(0)} MiB`);
}
