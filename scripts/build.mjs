// Bundles the two executables and the page into dist/.
import { build } from 'esbuild';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, target: 'node20.19', platform: 'node', define: { VERSION: JSON.stringify(version) } };

const bundles = [
  // Splitting keeps each command's code, and its packages, unloaded until it runs.
  {
    ...common,
    entryPoints: { sessiontail: 'cli/main.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    packages: 'external',
  },
  // One small CommonJS file starts fastest, and the hook runs inside the agent's turn.
  {
    ...common,
    entryPoints: { 'sessiontail-hook': 'hooks/main.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    minify: true,
  },
  {
    entryPoints: ['cli/page/browser/main.ts', 'cli/page/browser/style.css', 'cli/page/browser/index.html'],
    outdir: 'dist/page',
    loader: { '.html': 'copy' },
    bundle: true,
    format: 'esm',
    minify: true,
  },
];

rmSync('dist', { recursive: true, force: true });
await Promise.all(bundles.filter((bundle) => existsSync(Object.values(bundle.entryPoints)[0])).map(build));
