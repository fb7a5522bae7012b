// Node 20 cannot run TypeScript, so the benchmark is bundled first.
import { buildSync } from 'esbuild';

const outfile = 'test/bench/.build/main.mjs';
buildSync({
  entryPoints: ['test/bench/main.ts'],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
await import(`../${outfile}`);
