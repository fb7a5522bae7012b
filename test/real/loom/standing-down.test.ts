// What holds for every Loom duty: when it keeps silent, and what it may send.
import { describe, expect, test } from 'vitest';
import { diffOutline } from '../../../daemon/loom/git.ts';
import { LOOM_SWITCHES } from '../../../hooks/contract/loom.ts';
import { registrations } from '../../../hooks/registrations.ts';
import { machine } from './machine.ts';
import { CART } from './shop.ts';

/** Words that only this duty says. */
const SAYS = {
  loomPrimer: 'kept in cents',
  loomRecall: 'round half up',
  loomPointers: 'function cartTotal',
  loomShunt: 'code.outline',
  trackerShunt: 'ignores quantity',
  loomFileRules: 'Never use floats',
  loomBlastRadius: 'callers: checkout',
  loomHints: 'Try the index',
  loomTestGate: 'vitest run',
  loomValidateGate: 'open_conflict',
  loomHealth: 'double_encoded',
};
const ALL = Object.keys(SAYS);

/** Gives every duty cause to fire. Each call of the result plays the same session again, and names those that did. */
function sessionOn({ hook, before, after, worked, shop }, { text = 'cart total', file = 'src/cart.ts', env } = {}) {
  const edit = ['Edit', { file_path: shop.write(file, CART.replace('0', '1')), old_string: '0', new_string: '1' }];
  const session = { ...worked(edit, ['mcp__loom__loom_memory_set', { memory_key: 'rounding' }]), env };
  const events = [
    () => hook('SessionStart', session),
    () => hook('UserPromptSubmit', { ...session, prompt: `Why is the ${text} wrong?` }),
    () => before('Read', { file_path: 'src/big.ts' }, session),
    () => before('Bash', { command: `gh search issues ${text}` }, session),
    () => before(...edit, session),
    () => after(...edit, session),
    () => after('mcp__loom__loom_search', {}, { ...session, tool_response: { hint: 'Try the index', hint_code: 'a' } }),
    () => hook('Stop', session),
  ];
  return async () => {
    const outputs = [];
    for (const event of events) outputs.push(await event());
    return ALL.filter((duty) => JSON.stringify(outputs).includes(SAYS[duty]));
  };
}

describe('registration', () => {
  const loom = (more) => ({ destinations: [{ name: 'loom', type: 'loom', url: 'http://127.0.0.1:9', ...more }] });
  const allOff = Object.fromEntries(Object.values(LOOM_SWITCHES).map((name) => [name, 'off']));

  test.each(['claude-code', 'codex', 'cursor'])(
    'in %s adds nothing without a Loom destination, and with its duties off only what redacts its calls',
    (client) => {
      const usual = registrations(client, {});
      expect(registrations(client, { destinations: [{ type: 'http' }, null] })).toEqual(usual);
      const whenOff = JSON.stringify(registrations(client, loom({ variables: allOff })));
      expect(JSON.parse(whenOff.replace('|mcp__loom__.*', ''))).toEqual(usual);
      expect(registrations(client, loom()).length).toBe(usual.length + 2);
    },
  );

  test('has one entry for each event, with the usual time-out', () => {
    expect(registrations('claude-code', loom()).slice(-2)).toEqual([
      { event: 'PostToolUse', matcher: 'Edit|MultiEdit|NotebookEdit|Write|mcp__loom__.*', timeoutSeconds: 5 },
      { event: 'Stop', timeoutSeconds: 5 },
    ]);
  });
});

describe('a duty stands down', () => {
  test('for its own switch, which a session can turn off but not on', async () => {
    const switches = Object.entries(LOOM_SWITCHES);
    const half = (rest, value) =>
      Object.fromEntries(switches.filter((_, at) => at % 2 === rest).map(([, name]) => [name, value]));
    const even = ['loomPrimer', 'loomPointers', 'loomFileRules', 'loomHints', 'loomValidateGate'];
    const byConfig = await machine({ variables: half(1, 'off') });
    expect(await sessionOn(byConfig, { env: half(1, 'on') })()).toEqual(even);
    const bySession = await machine();
    expect(await sessionOn(bySession, { env: half(0, 'false') })()).toEqual(ALL.filter((duty) => !even.includes(duty)));
  });

  test("while Loom's own plugin is enabled", async () => {
    const setup = await machine();
    setup.box.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'loom@loom': true } }));
    const play = sessionOn(setup);
    expect(await play()).toEqual([]);
    expect(setup.loom.requests).toEqual([]);
    setup.box.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'loom@loom': false } }));
    expect(await play()).toEqual(ALL);
  });

  test('while capture is paused', async () => {
    const setup = await machine();
    await setup.box.ok(['pause']);
    expect(await sessionOn(setup)()).toEqual([]);
    expect(setup.loom.requests).toEqual([]);
    await setup.box.ok(['resume']);
    expect(await sessionOn(setup)()).toEqual(ALL);
  });

  test.each([
    ['an excluded folder', { exclude: ['~/shop'] }],
    ["the destination's exclude", { destination: { exclude: ['acme/*'] } }],
    ["the destination's include", { destination: { include: ['other/*'] } }],
  ])('for %s', async (_, config) => {
    const setup = await machine(config);
    expect(await sessionOn(setup)()).toEqual([]);
    expect(setup.loom.requests).toEqual([]);
  });

  test('while the daemon is down', async () => {
    expect(await sessionOn(await machine({ daemon: false }))()).toEqual([]);
  });

  test('while Loom fails, and has used up none of its once-only turns', async () => {
    const setup = await machine();
    const play = sessionOn(setup);
    setup.loom.intercept = ({ op }) => (/^code\.(repos|index_status)/.test(op) ? undefined : { status: 500 });
    expect(await play()).toEqual(['loomHints']);
    setup.loom.stop();
    expect(await play()).toEqual([]);
    await setup.daemon.stop();
    await setup.loom.start();
    setup.loom.intercept = () => undefined;
    await setup.box.daemon();
    expect(await play()).toEqual(ALL.filter((duty) => duty !== 'loomHints'));
  });

  test.each([
    ['everything', /./],
    ['all but the index look-up', /^(?!code\.(repos|index_status))/],
  ])('while Loom hangs on %s, and does not ask again at once', async (_, hangs) => {
    const setup = await machine({ variables: { LOOM_HOOK_TIMEOUT_MS: '1000', LOOM_MENTOR_HINTS: 'off' } });
    setup.loom.intercept = ({ op }) => (hangs.test(op) ? 'hang' : undefined);
    expect(await sessionOn(setup)()).toEqual([]);
    const asked = () => setup.loom.requests.filter(({ op }) => /^(code\.repos|namespace\.validate)$/.test(op)).length;
    const before = asked();
    await setup.hook('Stop', setup.worked(['mcp__loom__loom_memory_set', { memory_key: 'rounding' }]));
    await setup.before('Read', { file_path: 'src/big.ts' });
    expect([before, asked()]).toEqual([2, 2]);
  });

  test('when Loom answers in the wrong shapes', async () => {
    const setup = await machine();
    const odd = {
      repos: 1,
      rendered: {},
      blocks: [null, 1],
      results: 'x',
      findings: [[]],
      tests: [null],
      obligations: 1,
      counts: [{}],
    };
    for (const op of Object.keys(setup.loom.answers)) if (op !== 'code.repos') setup.loom.answers[op] = odd;
    expect(await sessionOn(setup)()).toEqual(['loomShunt', 'loomHints']);
    expect(setup.daemon.output.stderr).not.toContain('Cannot answer');
  });
});

describe('what leaves the machine', () => {
  test('is redacted', async () => {
    const setup = await machine({ redact: ['CUST-\\d{6}'] });
    setup.shop.git('add', setup.shop.write('src/CUST-123456.ts', CART));
    setup.shop.git('commit', '-m', 'Add a customer');
    const play = sessionOn(setup, { text: 'total of CUST-123456', file: 'src/CUST-123456.ts' });
    // The store holds the edit's path only redacted, so the test gate finds the file only without a transcript.
    expect(await play()).toEqual(ALL.filter((duty) => duty !== 'loomTestGate'));
    expect((await setup.hook('Stop')).refusal).toContain(SAYS.loomTestGate);
    expect(setup.sent()).not.toContain('123456');
  });

  test('names no file of an excluded folder inside the checkout', async () => {
    const setup = await machine({ exclude: ['~/shop/src/billing'] });
    expect(await sessionOn(setup, { file: 'src/billing/tax.ts' })()).toEqual(
      ALL.filter((duty) => !/Rules|Radius|TestGate/.test(duty)),
    );
    expect((await setup.before('Read', { file_path: 'src/billing/tax.ts', limit: 1 })).refusal).toBeUndefined();
    await setup.before('Read', { file_path: 'src/big.ts' });
    await expect.poll(() => setup.loom.bodies('code.outcome').length).toBeGreaterThan(1);
    expect(setup.sent()).not.toContain('billing');
  });

  test('holds no text or path for a destination that takes only metadata', async () => {
    const setup = await machine({ destination: { content: 'metadata' } });
    expect(await sessionOn(setup)()).toEqual(['loomPrimer', 'loomHints', 'loomHealth']);
    expect(setup.sent()).not.toMatch(/cart|src\/|rounding/);
  });

  test('of a diff is never a changed line, whatever that line looks like', () => {
    const file = (path, ...hunks) => [
      `diff --git a/${path} b/${path}`,
      'index 1..2 100644',
      `--- a/${path}`,
      `+++ b/${path}`,
      ...hunks,
    ];
    const diff = [
      ...file(
        'a.sql',
        '@@ -1,2 +1 @@ create function totals(secret)',
        '--- secret',
        '+++ b/secret',
        '+x\rdiff --git secret',
        '+x\r@@ -1 +1 @@ secret(',
      ),
      ...file(
        'b.ts',
        '@@ -4 +4 @@ const note = "the secret (kept)"',
        '-secret',
        '@@ -9 +9 @@ class Secret {',
        '+secret',
      ),
      ...file('notes.md', '@@ -2 +2 @@ The secret (draft)', '+secret'),
      ...file('secret.ts', '@@ -2 +2 @@', '+x'),
    ].join('\n');
    const outline = diffOutline(diff, (path) => path !== 'secret.ts', String);
    expect(outline).not.toMatch(/secret/i);
    expect(outline.match(/^@@.*/gm)).toEqual(['@@ -1,2 +1 @@ totals(', '@@ -4 +4 @@', '@@ -9 +9 @@', '@@ -2 +2 @@']);
    const huge = file('a.ts', ...Array(20_000).fill('@@ -100 +100 @@ name()\n+x')).join('\n');
    expect(diffOutline(huge, () => true, String).length).toBeLessThanOrEqual(200_000);
  });
});
