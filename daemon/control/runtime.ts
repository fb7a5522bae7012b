/** On Node 20 SQLite loads only in the version that it was built for. After `nvm use`, a Node that works is found again. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isExecutable, programsOnPath } from '../../hooks/install/profiles.ts';
import { readReceipt } from '../../hooks/install/receipt.ts';
import { findHome, userHome } from '../../machine/home.ts';
import { PACKAGE_FOLDER } from '../../machine/package.ts';
import { shellWord } from '../../machine/paths.ts';
import {
  BUILT_AT_INSTALL,
  folderOf,
  openSqlite,
  PREBUILT,
  SQLITE_PACKAGES,
  suitsThisNode,
  type SqlitePackage,
} from '../../store/sqlite.ts';

/** Takes a package's folder, and the Node-API version that it needs. */
const PROBE = 'process.versions.napi >= +process.argv[2] ? require(process.argv[1])(":memory:") : process.exit(1)';
const BUILD_TOOLS = 'Python 3, make and a C++ compiler';

export const NATIVE_PROBLEM = `The SQLite module does not load in Node ${process.versions.node}, or in any other Node found here.`;
export const NATIVE_FIX = nativeFix();

/**
 * Returns true if this Node can load the module, and false if no Node can. If another can, the whole command runs
 * again there, and this process ends as that one does.
 */
export async function useWorkingNode(): Promise<boolean> {
  try {
    openSqlite(':memory:').close();
    return true;
  } catch {
    const node = otherNodes().find((path) => SQLITE_PACKAGES.some((each) => loadsIn(path, each)));
    return node !== undefined && rerunIn(node);
  }
}

function loadsIn(node: string, from: SqlitePackage): boolean {
  const folder = folderOf(from);
  if (folder === undefined) return false;
  return (
    spawnSync(node, ['-e', PROBE, folder, String(from.nodeApi)], { stdio: 'ignore', timeout: 10_000 }).status === 0
  );
}

/** `npm rebuild` would do nothing under npm 12, which runs a dependency's script only when it is asked for by name. */
function nativeFix(): string {
  const folder = folderOf(BUILT_AT_INSTALL);
  const quoted = process.platform === 'win32' ? `"${folder}"` : shellWord(folder ?? '');
  const build = folder ? `run \`npm run install --prefix ${quoted}\`` : 'install sessiontail again';
  const lead = suitsThisNode(PREBUILT) ? 'Install' : 'Use Node 22.14 or newer. To stay on this one, install';
  return `${lead} ${BUILD_TOOLS}, and ${build}.`;
}

/** The likeliest first: the one that `install` used, the one that npm installed this package beside, then the rest. */
function otherNodes(): string[] {
  const nvm = join(process.env['NVM_DIR'] || join(userHome(), '.nvm'), 'versions/node');
  const prefix = dirname(dirname(PACKAGE_FOLDER));
  const nodes = [
    readReceipt(findHome()).node ?? '',
    process.platform === 'win32' ? join(prefix, 'node.exe') : join(prefix, '../bin/node'),
    ...programsOnPath('node'),
    ...(existsSync(nvm) ? readdirSync(nvm) : []).map((version) => join(nvm, version, 'bin/node')),
  ];
  return [...new Set(nodes)].filter(isExecutable);
}

async function rerunIn(node: string): Promise<never> {
  const child = spawn(node, process.argv.slice(1), { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  process.exit(code ?? 1);
}
