import { readFileSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { Session } from '../../support/transcript.ts';
import { fenced, machine } from './machine.ts';

describe("Loom's MCP server", () => {
  const install = (box) => box.ok(['install', '--no-start', 'claude-code', 'codex', 'cursor']);
  const textOf = (box, file) => readFileSync(box.path(file), 'utf8');
  const mounted = (box) => [
    JSON.parse(textOf(box, '.claude.json')).mcpServers.loom,
    parseToml(textOf(box, '.codex/config.toml')).mcp_servers.loom,
    JSON.parse(textOf(box, '.cursor/mcp.json')).mcpServers.loom,
  ];

  test('is mounted without its token, and not beside the plugin or once it is switched off', async () => {
    const { box, loom } = await machine({ daemon: false });
    await install(box);
    const helper = expect.stringContaining(`sessiontail loom-headers ${loom.url}`);
    const url = `${loom.url}/mcp?toolset=coding`;
    const inClaude = { type: 'http', url: expect.stringContaining(url), headersHelper: helper };
    expect(mounted(box)).toEqual([inClaude, { url, http_headers_helper: helper }, undefined]);

    box.append('.codex/config.toml', '\n[plugins."loom@loom"]\nenabled = true\n');
    await install(box);
    expect(mounted(box)).toEqual([inClaude, undefined, undefined]);
    box.configure({ destinations: [loom.destination({ variables: { LOOM_TOOLSET: 'off' } })] });
    await install(box);
    expect(mounted(box)).toEqual([undefined, undefined, undefined]);
  });

  test('and the hooks are named by doctor until they are installed', async () => {
    const { box, loom } = await machine({ daemon: false });
    const faults = async () =>
      JSON.parse((await box.run(['doctor', '--json'])).stdout)
        .checks.filter(({ name, status }) => name.startsWith('claude-code') && status === 'fault')
        .map(({ name }) => name);
    box.configure({});
    await box.ok(['install', '--no-start', 'claude-code']);
    box.configure({ destinations: [loom.destination()] });
    expect(await faults()).toEqual(['claude-code hooks', 'claude-code loom mcp']);
    await box.ok(['install', '--no-start', 'claude-code']);
    expect(await faults()).toEqual([]);
  });

  test("gets the token and the checkout's scope, and only the token when Loom does not say", async () => {
    const { box, loom, shop } = await machine({ daemon: false });
    const headers = async () => JSON.parse(await box.ok(['loom-headers', loom.url], { cwd: shop.cwd }));
    const Authorization = `Bearer ${loom.token}`;
    expect(await headers()).toEqual({ Authorization, 'X-Loom-Code-Scope': 'acme/code-shop' });
    loom.intercept = () => 'hang';
    expect(await headers()).toEqual({ Authorization });
    loom.intercept = () => undefined;
    box.configure({ destinations: [loom.destination({ variables: { LOOM_MCP_CODE_SCOPE: 'off' } })] });
    expect(await headers()).toEqual({ Authorization });
  });

  test('gets no token at an earlier address, in an excluded folder or during a pause', async () => {
    const { box, loom, shop } = await machine({ daemon: false, exclude: ['~/shop'] });
    const refused = (cause) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
    expect(await box.run(['loom-headers', `${loom.url}/old`])).toEqual(refused('sessiontail install'));
    expect(await box.run(['loom-headers', loom.url], { cwd: shop.cwd })).toEqual(refused('exclude'));
    box.write('.claude/sessions/7.json', JSON.stringify({ cwd: shop.cwd }));
    const asClaude = (pid) => box.run(['loom-headers', loom.url, '--claude-pid', pid], { cwd: box.path('.claude') });
    expect(await asClaude('7')).toEqual(refused(shop.cwd));
    expect(await asClaude('8')).toEqual(refused('Cannot tell which project'));
    await box.ok(['pause']);
    expect(await box.run(['loom-headers', loom.url])).toEqual(refused('resume'));
  });
});

describe('brief', () => {
  test("saves this branch's work to Loom, lists it and restores it", async () => {
    const { box, loom, shop } = await machine({ daemon: false, redact: ['CUST-\\d+'] });
    const here = { cwd: shop.cwd };
    expect(await box.ok(['brief', '--loom'], here)).toContain('no briefs for shop');
    expect(await box.run(['brief', '--loom-save'], here)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no brief to save'),
    });
    const session = new Session(here);
    const edit = session.tool('Write', { file_path: `${shop.cwd}/src/cart.ts`, content: 'x' });
    box.write(session.file, [session.prompt('Fix the cart of CUST-1'), ...edit, session.reply('Tax is left.')]);

    expect(await box.json(['brief', '--loom-save'], here)).toEqual({
      key: 'auto/shop/main',
      revision: 1,
      changed: true,
    });
    expect(await box.ok(['brief', '--loom-save', 'handoff/cart'], here)).toContain('"handoff/cart", revision 1');
    const [{ trigger, sections }] = loom.bodies('session.brief_save');
    expect(trigger).toBe('manual');
    expect(sections).toMatchObject({
      goal: expect.stringMatching(/^Fix the cart of (?!CUST)/),
      status: 'Tax is left.',
      files: [{ path: 'src/cart.ts' }],
    });
    expect((await box.json(['brief', '--loom'], here)).briefs.map(({ key }) => key)).toEqual([
      'auto/shop/main',
      'handoff/cart',
    ]);
    expect(fenced(await box.ok(['brief', '--loom'], here))).toContain('handoff/cart  revision 1');

    expect(await box.run(['brief', '--loom-restore', 'absent'], here)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no brief "absent"'),
    });
    loom.handlers['session.brief_get'] = ({ brief_key }) => ({
      found: true,
      revision: 1,
      rendered: `Goal of \x1b[2J${brief_key}`,
    });
    expect(fenced(await box.ok(['brief', '--loom-restore'], here))).toContain('Goal of auto/shop/main');
  });

  test.each([
    ['a bad key', ['--loom-restore', 'two words'], {}, 2, 'A key is'],
    ['two actions', ['--loom', '--loom-save'], {}, 2, 'cannot be used with'],
    ['an excluded folder', ['--loom'], { destination: { exclude: ['acme/*'] } }, 1, 'exclude'],
    [
      'a destination that takes only metadata',
      ['--loom-save'],
      { destination: { content: 'metadata' } },
      2,
      'only metadata',
    ],
  ])('refuses %s before it sends anything', async (_, flags, config, code, cause) => {
    const { box, loom, shop } = await machine({ daemon: false, ...config });
    expect(await box.run(['brief', ...flags], { cwd: shop.cwd })).toMatchObject({
      code,
      stderr: expect.stringContaining(cause),
    });
    expect(loom.requests).toEqual([]);
  });
});
