// npm run bench -- [folder] [--mb 500] [--tenfold folder] [--only reading,page,...]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { benchAppending } from './appending.ts';
import { describeCorpus, generate } from './corpus.ts';
import { benchFirstAnswers } from './first-answers.ts';
import { benchHooks } from './hooks.ts';
import { benchHub } from './hub.ts';
import { benchIdle } from './idle.ts';
import { CLI, User } from './machine.ts';
import { benchPage } from './page.ts';
import { benchReading, benchTenfold } from './reading.ts';
import { benchRedaction } from './redaction.ts';
import { benchSearch } from './search.ts';
import { benchDrain, benchLatency } from './sending.ts';
import { benchStatusline } from './statusline.ts';
import { benchSteering } from './steering.ts';
import { traffic } from './traffic.ts';

const options = { mb: { type: 'string', default: '500' }, tenfold: { type: 'string' }, only: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const generated = (megabytes) => describeCorpus(generate(new User().path, megabytes));
const once = (make) => {
  let made;
  return () => (made ??= make());
};

const corpus = once(() => {
  const chosen = positionals[0] ? describeCorpus(positionals[0]) : generated(Number(values.mb));
  const kind = positionals[0] ? chosen.client : 'generated';
  console.log(`Corpus: ${kind}, ${(chosen.bytes / 1e6).toFixed(0)} MB in ${chosen.files} files`);
  return chosen;
});
const reading = once(() => benchReading(corpus()));

const PARTS = {
  // These come while this process is small. A large one is slow to start another, which distorts such short times.
  hooks: benchHooks,
  steering: benchSteering,
  first: () => benchFirstAnswers(corpus()),
  reading,
  statusline: async () => benchStatusline((await reading()).user),
  async search() {
    const { user, ccusageMs } = await reading();
    await benchSearch(user, ccusageMs);
  },
  async page() {
    const { user, ccusageMs } = await reading();
    const daemon = await user.daemon();
    await benchPage({ env: user.env, cli: CLI, baselineMs: ccusageMs });
    await daemon.stop();
  },
  latency: () => benchLatency(corpus()),
  appending: benchAppending,
  drain: () => benchDrain(corpus()),
  tenfold: () =>
    values.tenfold
      ? benchTenfold(corpus(), describeCorpus(values.tenfold))
      : benchTenfold(generated(values.mb / 10), positionals[0] ? generated(Number(values.mb)) : corpus()),
  redaction: () => benchRedaction(positionals[0]),
  traffic: () => traffic(positionals[0]),
  idle: benchIdle,
  hub: () => benchHub(positionals[0] ? corpus() : generated(30)),
};

const chosen = values.only?.split(',') ?? Object.keys(PARTS);
if (!chosen.every((name) => name in PARTS)) throw new Error(`--only takes: ${Object.keys(PARTS).join(', ')}`);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of chosen) await PARTS[name]();
process.exit(0);
