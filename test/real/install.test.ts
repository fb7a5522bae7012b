import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/sandbox.ts';
import { CLIENT_BIN, Machine } from './clients/machine.ts';

const MARKETPLACE = join(ROOT, 'hooks/plugins');
const primers = ({ requests }) => requests[0].text.split("this session's id is").length - 1;

async function doctor(machine) {
  const env = { PATH: CLIENT_BIN + delimiter + machine.env.PATH };
  const { checks } = JSON.parse((await machine.run(['doctor', '--json'], { env })).stdout);
  return Object.fromEntries(checks.map((check) => [check.name, check]));
}

test('doctor agrees with Codex about approval, which survives another install', async () => {
  const machine = await Machine.create();
  await machine.ok(['install', '--no-start']);
  const statuses = async () => [...new Set((await machine.codexHooks()).map((hook) => hook.trustStatus))];
  expect(await statuses()).toEqual(['untrusted']);
  expect((await doctor(machine))['codex hooks'].detail).toMatch(/^untrusted/);

  await machine.install();
  await machine.ok(['install', '--no-start']);
  expect(await statuses()).toEqual(['trusted']);
  const checks = await doctor(machine);
  expect(Object.values(checks).filter((check) => check.status !== 'ok')).toEqual([]);
  const pinned = JSON.parse(readFileSync(join(ROOT, 'test/real/package.json'), 'utf8')).dependencies;
  expect(checks['codex version'].detail).toBe(pinned['@openai/codex']);
  expect(checks['claude-code version'].detail).toBe(pinned['@anthropic-ai/claude-code']);
});

test.each(['claude', 'codex'])('%s offers our skills and starts our MCP server, until uninstall', async (client) => {
  const machine = await Machine.create();
  await machine.install();
  const installed = await machine[client]('Hello');
  expect(installed.requests[0].text).toContain('sessiontail-resume');
  if (client === 'claude') expect(installed.requests[0].text).toContain('mcp__sessiontail__remember');
  else expect(Object.keys((await machine.askCodex('mcpServerStatus/list', {})).data[0].tools)).toContain('remember');

  await machine.ok(['uninstall']);
  expect((await machine[client]('Hello')).requests[0].text).not.toContain('sessiontail');
});

test.each([
  ['claude', 'claude-code', 'install'],
  ['codex', 'codex', 'add'],
])("%s's plugin works alone, and fires once beside the settings", async (client, name, verb) => {
  const machine = await Machine.create({ hooks: { startDaemon: false } });
  // This wires neither client, but leaves the launcher that stands in for a package on the PATH.
  await machine.ok(['install', '--no-start', 'cursor']);
  if (client === 'claude')
    for (const folder of [MARKETPLACE, join(MARKETPLACE, 'sessiontail')])
      await machine.client('claude', ['plugin', 'validate', folder]);
  await machine.client(client, ['plugin', 'marketplace', 'add', MARKETPLACE]);
  await machine.client(client, ['plugin', verb, 'sessiontail@sessiontail']);
  if (client === 'codex') await machine.approveCodexHooks();
  const alone = await machine[client]('Hello');
  expect(primers(alone)).toBe(1);
  expect(alone.requests[0].text).toContain('sessiontail-resume');
  expect((await doctor(machine))[`${name} hooks`]).toMatchObject({
    status: 'ok',
    detail: expect.stringContaining('plugin'),
  });

  await machine.install();
  const both = await machine[client]('Hello again');
  expect(primers(both)).toBe(1);
  const injections = async () =>
    (await machine.records('--kind', 'signal')).filter((record) => record.sessionId === both.sessionId);
  await expect.poll(injections).toHaveLength(1);
});

test('both clients accept the managed hooks, and run them from the PATH', async () => {
  const machine = await Machine.create({ hooks: { startDaemon: false } });
  await machine.ok(['install', '--no-start', 'cursor']);
  const env = { PATH: join(machine.home, 'bin') + delimiter + machine.env.PATH };
  // The system's own files are not a test's to write. The user's take the same form.
  machine.write('.claude/settings.json', await machine.ok(['install', '--print-managed', 'claude-code']));
  machine.append('.codex/config.toml', await machine.ok(['install', '--print-managed', 'codex']));
  await machine.approveCodexHooks();
  for (const client of ['claude', 'codex']) expect(primers(await machine[client]('Hello', { env }))).toBe(1);
});
