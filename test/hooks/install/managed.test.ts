import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { wiringOf } from '../../../hooks/install/health.ts';
import { profileAt } from '../../../hooks/install/profiles.ts';
import { write } from '../harness.ts';
import { Laptop } from './support.ts';

const OURS = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'sessiontail-hook claude-code' }] }] } };
const THEIRS = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'audit' }] }] } };
const ONLY = { allowManagedHooksOnly: true };
const MAIN = 'managed-settings.json';
const dropIn = (name) => `managed-settings.d/${name}`;

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ['our hooks in a drop-in', {}, { [dropIn('1.json')]: OURS, [dropIn('2.json')]: THEIRS }, 'ok', 'managed settings'],
  ['the same beside a broken file', {}, { [MAIN]: '{', [dropIn('1.json')]: OURS }, 'ok', 'managed settings'],
  ['files that the agent skips', {}, { [dropIn('.1.json')]: OURS, [dropIn('1.bak')]: OURS }, 'absent', 'install'],
  ['only managed hooks', OURS, { [MAIN]: ONLY }, 'untrusted', 'install'],
  [
    'the same, lifted later',
    OURS,
    { [MAIN]: ONLY, [dropIn('1.json')]: { allowManagedHooksOnly: false } },
    'ok',
    'install',
  ],
  ['only managed hooks, ours among them', OURS, { [MAIN]: ONLY, [dropIn('1.json')]: OURS }, 'ok', 'managed settings'],
  [
    "only managed hooks, and the user's plugin",
    { enabledPlugins: { 'sessiontail@m': true } },
    { [MAIN]: ONLY },
    'untrusted',
    'the plugin',
  ],
  [
    'only managed hooks, and a managed plugin',
    {},
    { [MAIN]: { ...ONLY, enabledPlugins: { 'sessiontail@m': true } } },
    'ok',
    'the plugin',
  ],
  ['no hooks at all', {}, { [MAIN]: { ...OURS, disableAllHooks: true } }, 'untrusted', 'install'],
])('managed settings with %s', (_, own, files, state, via) => {
  const folder = mkdtempSync(join(homedir(), 'm-'));
  vi.stubEnv('SESSIONTAIL_MANAGED_DIR', folder);
  for (const [name, value] of Object.entries({ ...files, 'user/settings.json': own }))
    write(join(folder, name), typeof value === 'string' ? value : JSON.stringify(value));
  const profile = profileAt('claude-code', join(folder, 'user'));
  expect(wiringOf(folder, { profiles: [] }, profile)).toMatchObject({ state, via });
});

test('install and doctor name the policy that keeps our hooks from running, and what to ask for', async () => {
  const laptop = new Laptop(['claude-code']);
  mkdirSync(laptop.path('.codex'));
  laptop.write(`managed/${dropIn('10-lock.json')}`, JSON.stringify(ONLY));
  laptop.write('managed/requirements.toml', 'allow_managed_hooks_only = true\n');
  const printed = await laptop.install();
  expect(printed).toMatch(/"allow_managed_hooks_only" in .*requirements\.toml/);
  expect(printed).not.toContain('from now on use this');
  expect((await laptop.doctor())['claude-code hooks']).toMatchObject({
    status: 'fault',
    detail: expect.stringMatching(/"allowManagedHooksOnly" in .*10-lock\.json/),
    fix: expect.stringContaining('install --print-managed claude-code'),
  });
});
