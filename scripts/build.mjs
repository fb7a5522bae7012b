// Bundles the two executables and the page into dist/.
import { build } from 'esbuild';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { valuesOf } from './evaluate.mjs';
import { onFirstUse } from './first-use.mjs';
import { priceListPlugin } from './price-list.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = { bundle: true, outdir: 'dist', metafile: true, logLevel: 'warning' };
const forNode = { ...common, target: 'node20.19', platform: 'node', define: { VERSION: JSON.stringify(version) } };

// These are loaded with `import()`, and each is a file of its own. Compiling code that is not used would slow every start.
const COMMAND_PARTS = {
  statusline: 'cli/bundles/statusline.ts',
  reports: 'cli/bundles/reports.ts',
  commands: 'cli/bundles/all.ts',
};
const HOOK_PARTS = {
  'hook-blocking': 'parsers/secrets/blocking.ts',
  'hook-redact': 'parsers/redact.ts',
  'hook-totals': 'parsers/totals.ts',
  'hook-loops': 'hooks/duties/loops/in-run.ts',
  'hook-text': 'machine/text.ts',
};

// A report with no config and nothing new to read needs none of these.
const RARELY_NEEDED = [
  'daemon/config/schema.ts',
  'machine/checked-json.ts',
  'machine/heap.ts',
  'machine/places.ts',
  'machine/text.ts',
  'node:child_process',
  'node:crypto',
  'node:zlib',
  'parsers/checks/commands.ts',
  'parsers/redact.ts',
  'store/ledger.ts',
  'uploader/destinations/all.ts',
  'watcher/commit.ts',
  'watcher/read.ts',
];

const separately = (parts) => ({
  name: 'parts',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      const name = Object.keys(parts).find((part) => resolve(parts[part]) === resolve(resolveDir, path));
      return name && kind === 'dynamic-import' ? { path: `./${name}.cjs`, external: true } : undefined;
    });
  },
});

const lightText = {
  name: 'light-text',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\/text\.ts$/ }, ({ path, resolveDir }) =>
      resolve(resolveDir, path) === resolve('machine/text.ts') ? { path: resolve('hooks/text.ts') } : undefined,
    );
  },
};

/** CommonJS starts fastest. */
const script = { ...forNode, format: 'cjs', outExtension: { '.js': '.cjs' }, supported: { 'dynamic-import': false } };

const buildHook = ([name, source]) =>
  build({
    ...script,
    entryPoints: { [name]: source },
    plugins: [separately(HOOK_PARTS), ...(name === 'sessiontail-hook' ? [lightText] : [])],
    minify: true,
    // The hook's parsers never load a package, which is all that they would use `import.meta` for.
    logOverride: { 'empty-import-meta': 'silent' },
  });

// The packages that most commands need are devDependencies and bundled, since loading them file by file is slow.
const buildCommands = (entryPoints, { plugins = [], minifyIdentifiers = false } = {}) =>
  build({
    ...script,
    entryPoints,
    external: Object.keys(dependencies),
    // Its default entry loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    plugins: [priceListPlugin, ...plugins],
    define: { ...script.define, 'import.meta.url': 'ownUrl' },
    banner: { js: `'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;` },
    // Less text is quicker to load. By default names stay, for the stack trace in the daemon's log.
    minifyIdentifiers,
    minifyWhitespace: true,
    minifySyntax: true,
  });

const { reports, ...otherParts } = COMMAND_PARTS;
rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...script,
    entryPoints: { sessiontail: 'cli/main.ts' },
    outExtension: {},
    plugins: [separately(COMMAND_PARTS)],
  }),
  buildCommands({ reports }, { plugins: [onFirstUse(RARELY_NEEDED)], minifyIdentifiers: true }),
  buildCommands({
    ...otherParts,
    'skim-worker': 'daemon/first-answer/worker.ts',
    'hub-worker': 'daemon/hub/worker.ts',
  }),
  ...[['sessiontail-hook', 'hooks/main.ts'], ...Object.entries(HOOK_PARTS)].map(buildHook),
  build({
    ...common,
    entryPoints: ['server/page/browser/main.ts', 'server/page/browser/style.css', 'server/page/browser/index.html'],
    outdir: 'dist/page',
    loader: { '.html': 'copy' },
    format: 'esm',
    minify: true,
  }),
]);

// Launchers and services know the executable by its name, which ends in .js.
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');

// One character outside ASCII makes Node decode a whole script slowly, and keep it at twice the size. esbuild escapes
// such characters everywhere but in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const path of results.flatMap(({ metafile }) => Object.keys(metafile.outputs))) {
  if (path.endsWith('.cjs')) writeFileSync(path, readFileSync(path, 'utf8').replace(/[\x80-\uffff]/g, escaped));
}

// The shell's test for ordinary tool calls is generated from the duties.
const { generatedFunctions } = await valuesOf('hooks/shell/generate.ts');
writeFileSync('dist/hook.sh', readFileSync('hooks/shell/hook.sh', 'utf8') + generatedFunctions());

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
// Only its data is bundled.
bundled.add('node_modules/@pydantic/genai-prices');
const notices = [...bundled].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
