// A real repository that the stand-in has indexed. It imports nothing of vitest, so the benchmark can use it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CART = 'export function cartTotal(items) {\n  let total = 0;\n  return total;\n}\n';
export const lines = (count) => Array.from({ length: count }, (_, n) => `const line${n} = ${n};\n`).join('');

const FILES = {
  'src/cart.ts': CART,
  'src/big.ts': lines(900),
  'src/edge.ts': lines(800),
  'src/edited.ts': lines(900),
  'src/two words.ts': lines(900),
  'src/logo.png': `\0${lines(900)}`,
  'src/billing/tax.ts': lines(900),
  'vendor/big.ts': lines(900),
  'test/cart.test.ts': '',
};

export function makeShop(cwd, { origin = 'git@example.com:acme/shop.git', init = [] } = {}) {
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
    return join(cwd, path);
  };
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd, env, stdio: 'pipe' });
  for (const [path, text] of Object.entries(FILES)) write(path, text);
  git('init', '-b', 'main', ...init);
  git('remote', 'add', 'origin', origin);
  git('add', '.');
  git('commit', '-m', 'Open the shop');
  return { cwd, write, git };
}
