// An esbuild plugin that puts off running a module until one of its exports is used. Unlike `import()`, this also
// serves synchronous code. The module must have no side effect that another relies on.
import { build } from 'esbuild';
import { isBuiltin } from 'node:module';
import { resolve } from 'node:path';

const NAMESPACE = 'first-use';

/** Takes paths of source files, and names of Node's own modules. */
export function onFirstUse(modules) {
  // A stub goes by its module's name in the list, which keeps the builder's own paths out of the bundle.
  const names = new Map(modules.map((name) => [isBuiltin(name) ? name : resolve(name), name]));
  return {
    name: NAMESPACE,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^(?:\.|node:)/, namespace: 'file' }, ({ kind, path, resolveDir }) => {
        const target = isBuiltin(path) ? path : resolve(resolveDir, path);
        if (kind === 'dynamic-import' || !names.has(target)) return undefined;
        return { path: names.get(target), namespace: NAMESPACE, pluginData: target };
      });
      onLoad({ filter: /./, namespace: NAMESPACE }, async ({ pluginData: target }) => {
        const getters = (await exportsOf(target)).map((name) => `get ${name}() { return load().${name}; }`);
        const contents = `let loaded;
          const load = () => (loaded ??= require(${JSON.stringify(target)}));
          module.exports = { ${getters.join(', ')} };`;
        return { contents, resolveDir: process.cwd() };
      });
    },
  };
}

async function exportsOf(target) {
  if (isBuiltin(target)) return Object.keys(await import(target)).filter((name) => name !== 'default');
  const { metafile } = await build({ entryPoints: [target], format: 'esm', metafile: true, write: false });
  return Object.values(metafile.outputs)[0].exports;
}
