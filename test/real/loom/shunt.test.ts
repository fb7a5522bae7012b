import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readShell } from '../../../daemon/loom/lookups.ts';
import { CODE_SCOPE, INDEXED_COMMIT } from '../../support/loom/reads.ts';
import { fenced, machine } from './machine.ts';
import { lines, makeShop } from './shop.ts';

const PASS = undefined;
const read = (file_path, more) => ['Read', { file_path, ...more }];
const grep = (pattern, path, more) => ['Grep', { pattern, path, ...more }];
const bash = (command) => ['Bash', { command }];
const CAP = { LOOM_SHUNT_READ_CAP: '100' };
const operationIn = ({ refusal }) => refusal && /(?:Call|Loom's) ((?:code|tracker)\.\w+)/.exec(refusal)[1];

/** Each row is a call, the operation that its denial names, and the session's variables. */
const TABLE = {
  'a whole-file read': [
    [read('src/big.ts'), 'code.outline'],
    [read('src/edge.ts'), PASS],
    [read('src/edge.ts'), 'code.outline', { LOOM_SHUNT_MAX_LINES: '799' }],
    [read('src/edited.ts'), PASS],
    [read('src/new/file.ts'), PASS],
    [read('src/staged.ts'), PASS],
    [read('src/logo.png'), PASS],
    [read('src/link.ts'), PASS],
    [read('src/absent.ts'), PASS],
    [read('vendor/big.ts'), PASS],
    [read('../outside.ts'), PASS],
  ],
  'a slice': [
    [read('src/big.ts', { offset: 1, limit: 900 }), PASS],
    [bash("sed -n '1,900p' src/big.ts"), PASS],
    [read('src/big.ts', { offset: 10, limit: 100 }), PASS, CAP],
    [read('src/big.ts', { offset: 10, limit: 101 }), 'code.outline', CAP],
    [read('src/big.ts', { offset: 10 }), 'code.outline', CAP],
    [read('src/big.ts', { offset: 850 }), PASS, CAP],
    [read('src/edited.ts', { limit: 500 }), PASS, CAP],
    [bash("sed -n '1,101p' src/big.ts"), 'code.outline', CAP],
    [bash("sed -n '1,100p' src/big.ts"), PASS, CAP],
    [bash('head -n 200 src/big.ts'), 'code.outline', CAP],
    [bash('head src/big.ts'), PASS, CAP],
    [bash('tail -200 src/big.ts'), 'code.outline', CAP],
    [bash('tail -n +850 src/big.ts'), PASS, CAP],
    [bash("awk 'NR>=1 && NR<=300' src/big.ts"), 'code.outline', CAP],
  ],
  'a search of a folder, or cat': [
    [grep('cartTotal'), 'code.symbol'],
    [grep('total = \\d+', 'src'), 'code.grep'],
    [grep('TODO', 'src/billing'), 'code.grep'],
    [grep('where totals are rounded', 'src'), 'code.search'],
    [grep('cartTotal', 'vendor'), PASS],
    [grep('cartTotal', 'src/new'), PASS],
    [grep('cartTotal', '..'), PASS],
    [bash('rg -n cartTotal'), 'code.symbol'],
    [bash('grep -rnF "no such cart" src 2>/dev/null'), 'code.grep'],
    [bash('cd src && grep -R "round half up" .'), 'code.search'],
    [bash('cat src/big.ts'), 'code.outline'],
    [bash('cat src/cart.ts'), 'code.outline'],
    [bash('cat "src/two words.ts"'), 'code.outline'],
    [['Bash', { command: ['bash', '-lc', 'cat src/big.ts'] }], 'code.outline'],
    [bash('cat src/big.ts src/edited.ts'), PASS],
    [bash('cat vendor/big.ts'), PASS],
    [bash('cat src/*.ts'), PASS],
    [bash('rg cartTotal src | head -5'), PASS],
    [bash('grep cartTotal src'), PASS],
    [['PowerShell', { command: 'cat src/big.ts' }], PASS],
  ],
  'a search of one file': [
    [grep('cartTotal', 'src/cart.ts'), 'code.symbol'],
    [bash("grep -n '\\bcartTotal(' src/cart.ts"), 'code.symbol'],
    [grep('total', 'src/cart.ts'), PASS],
    [bash('rg "let total" src/cart.ts'), PASS],
    [grep('cartTotal', 'src/edited.ts'), PASS],
    [grep('notDefinedAnywhere', 'src/cart.ts'), PASS],
  ],
  'a search of issues': [
    [bash('gh issue list --search "cart total is:open"'), 'tracker.duplicate_check'],
    [bash('gh search issues cart total --repo acme/shop'), 'tracker.duplicate_check'],
    [bash('gh search issues cart total --repo acme/unindexed'), PASS],
    [bash('gh issue list --search "is:open"'), PASS],
    [bash('gh issue list'), PASS],
    [bash('gh issue list --search cart | head'), PASS],
  ],
  'the switches': [
    [read('src/big.ts'), PASS, { LOOM_CODE_SHUNT: 'off' }],
    [read('src/big.ts'), PASS, { LOOM_CODE_LOCAL_FIRST: 'on' }],
    [grep('cartTotal'), PASS, { LOOM_SHUNT_GREP: 'off' }],
    [bash('rg cartTotal'), 'code.symbol', { LOOM_SHUNT_GREP: 'off' }],
    [bash('rg cartTotal'), PASS, { LOOM_SHUNT_BASH: 'off' }],
    [grep('cartTotal'), 'code.symbol', { LOOM_SHUNT_BASH: 'off', LOOM_TRACKER_SHUNT: 'off' }],
    [bash('gh search issues cart'), PASS, { LOOM_TRACKER_SHUNT: 'off' }],
  ],
};

test.each(Object.entries(TABLE))('denies or passes as documented: %s', async (_, rows) => {
  const { before, shop, box, loom } = await machine();
  const known = loom.answers['code.symbol'];
  loom.answers['code.symbol'] = ({ name }) => (name === 'cartTotal' ? known : { definitions: [] });
  symlinkSync('big.ts', join(shop.cwd, 'src/link.ts'));
  shop.git('add', '.');
  shop.git('commit', '-m', 'Link');
  shop.write('src/edited.ts', lines(901));
  shop.write('src/new/file.ts', lines(900));
  shop.git('add', shop.write('src/staged.ts', lines(900)));
  box.write('outside.ts', lines(900));
  for (const [call, operation, env] of rows)
    expect.soft(operationIn(await before(...call, { env })), JSON.stringify([call, env])).toBe(operation);
});

test.each([
  'cat a.ts > b.ts',
  'cat <<EOF\nrg x\nEOF',
  'cat a.ts && npm test',
  'cat a.ts; cat b.ts',
  'cd src || cat a.ts',
  'cd ~/other && cat a.ts',
  'cat $FILE',
  "rg $'a\\tb' src",
  'cat "$(git ls-files)"',
  'rg "$name" src',
  'echo "cat a.ts"',
  'git commit -m "rg cartTotal src"',
  'sudo cat a.ts',
  'xargs grep -r cartTotal',
  "grep -r '' src",
  'grep -rv cartTotal src',
  'grep -rq cartTotal src',
  'grep -r -e one -e two src',
  'grep cartTotal',
  'rg --files src',
  'rg --no-ignore cartTotal',
  "sed -i '1,500p' a.ts",
  "sed -n '/start/,/end/p' a.ts",
  'tail -f a.ts',
  'head -c 900 a.ts',
  "awk '{print $1}' a.ts",
  'gh issue create --title cart',
  'gh search issues cart --owner acme',
  'gh issue list --search cart --web',
])('the shell reader is unsure of %j', (command) => expect(readShell(command)).toBeUndefined());

test('the shell reader tells a pattern and a flag value from a path', () => {
  expect(readShell("rg -i -g '*.ts' -C2 'a|b$' src lib").lookup).toMatchObject({
    pattern: 'a|b$',
    paths: ['src', 'lib'],
    ignoreCase: true,
  });
  expect(readShell('grep -rn --include=*.ts -e cart -- src').lookup).toMatchObject({ pattern: 'cart', paths: ['src'] });
  expect(readShell("sed -n '20,$p' a.ts").lookup.lines).toEqual({ first: 20, last: Infinity });
});

describe('a denial', () => {
  test('gives the exact call and the indexed commit', async () => {
    const { before } = await machine();
    const { refusal } = await before(...bash('rg -i "total.*0" src'));
    const args = { pattern: 'total.*0', regex: true, case_sensitive: false, path_prefix: 'src/', ...CODE_SCOPE };
    expect(refusal).toContain(`loom_code_grep) with ${JSON.stringify(args)}`);
    expect(refusal).toContain(INDEXED_COMMIT.slice(0, 12));
  });

  test('comes twice for a file, once for a symbol and once for a query, also across a restart', async () => {
    const { before, box, daemon } = await machine({ variables: CAP });
    const session = { session_id: 'one' };
    const calls = [
      read('src/big.ts', { limit: 500 }),
      grep('cartTotal', 'src/cart.ts'),
      bash('gh search issues cart total'),
    ];
    const round = () => Promise.all(calls.map(async (call) => (await before(...call, session)).refusal));
    const [slice, symbol, issues] = await round();
    expect(slice).toContain('at most 100 lines');
    expect(symbol).toContain(JSON.stringify({ name: 'cartTotal', ...CODE_SCOPE }));
    expect(fenced(symbol)).toContain('src/cart.ts:1-3');
    expect(fenced(issues)).toContain('#41 Cart total ignores quantity');
    await daemon.stop();
    await box.daemon();
    expect(await round()).toEqual([slice, PASS, PASS]);
    expect(await round()).toEqual([PASS, PASS, PASS]);
    expect((await before(...read('src/billing/tax.ts', { limit: 500 }), session)).refusal).toBeDefined();
  });

  test('is reported to Loom with the passes before it, and recorded as a signal', async () => {
    const { before, loom, box } = await machine();
    await before(...read('src/big.ts'), { env: { LOOM_SHUNT_REPORT: 'off' } });
    await before(...read('src/big.ts', { offset: 11, limit: 10 }));
    await before(...read('src/big.ts'));
    await expect.poll(() => loom.bodies('code.outcome')).toHaveLength(2);
    expect(loom.bodies('code.outcome').sort((a, b) => a.action.localeCompare(b.action))).toMatchObject([
      {
        ...CODE_SCOPE,
        action: 'shunt_hit',
        targets: ['Read'],
        spans: ['src/big.ts:1-900'],
        tokens_saved: lines(900).length >> 2,
      },
      { ...CODE_SCOPE, action: 'shunt_pass', source: 'targeted_span', spans: ['src/big.ts:11-20'] },
    ]);
    const details = async () => (await box.records('--kind', 'signal')).map(({ detail }) => detail);
    await expect.poll(details).toContainEqual(expect.objectContaining({ duty: 'loomShunt', reason: 'whole-file' }));
    expect(loom.bodies('code.repos')).toEqual([{ repos: ['acme/shop'] }]);
  });

  test('is not given while the server cannot answer the call that it would name', async () => {
    const { before, loom } = await machine();
    expect((await before(...read('src/big.ts'))).refusal).toBeDefined();
    loom.answers['tracker.duplicate_check'] = { verdict: 'none', tracker_unavailable: true };
    expect((await before(...bash('gh search issues cart'))).refusal).toBe(PASS);
    loom.health = { status: 'degraded', ch_ok: false };
    expect((await before(...read('src/big.ts'))).refusal).toBe(PASS);
    loom.stop();
    expect((await before(...read('src/big.ts'))).refusal).toBe(PASS);
  });
});

test("a checkout gets its branch's index, a fork its parent's, and any other none", async () => {
  const { before, loom, box, shop } = await machine();
  const row = (namespace, more) => ({ org: 'acme', namespace, repo: 'acme/shop', branch: 'main', ...more });
  loom.answers['code.repos'] = ({ repos: [name] }) => ({
    repos:
      {
        'acme/shop': [row('code-main'), row('code-next', { branch: 'next' })],
        'ana/fork': [row('code-parent', { matched_via: 'fork_of' })],
        'acme/closed': [row('code-closed', { repo: 'acme/closed', readable: false })],
      }[name] ?? (name ? [] : [row('code-listed')]),
  });
  const namespaceIn = async (cwd, env) =>
    /"namespace":"(.+?)"/.exec((await before(...read('src/big.ts'), { cwd, env })).refusal)?.[1];
  const clone = (name, init) => makeShop(box.path(name), { origin: `https://example.com/${name}`, init }).cwd;
  shop.git('worktree', 'add', '-b', 'next', box.path('next'));
  expect(await namespaceIn(shop.cwd)).toBe('code-main');
  expect(await namespaceIn(box.path('next'))).toBe('code-next');
  expect(await namespaceIn(clone('ana/fork', ['--object-format=sha256']))).toBe('code-parent');
  const closed = clone('acme/closed');
  expect(await namespaceIn(closed)).toBe(PASS);
  expect(await namespaceIn(closed, { LOOM_CODE_REPO: 'shop' })).toBe('code-listed');
  rmSync(join(shop.cwd, '.git'), { recursive: true });
  expect(await namespaceIn(shop.cwd)).toBe(PASS);
});
