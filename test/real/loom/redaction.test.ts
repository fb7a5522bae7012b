import { expect, test } from 'vitest';
import { registrations } from '../../../hooks/registrations.ts';
import { AWS_KEY, newUser } from '../../hooks/harness.ts';
import { Sandbox } from '../../support/sandbox.ts';

const destinations = [{ name: 'loom', type: 'loom', url: 'http://127.0.0.1:1', token: 't', since: '2999-01-01' }];
const ORDINARY = { key: 'auth/token-refresh', token_budget: 300, value: 'The password field is hashed.' };

async function call(user, agent, tool_input, env = {}) {
  const event = { hook_event_name: 'PreToolUse', tool_name: 'mcp__loom__loom_memory_set', cwd: user.user };
  const output = await user.hook(
    agent,
    { ...event, session_id: 's', tool_use_id: crypto.randomUUID(), tool_input },
    { env },
  );
  return output?.hookSpecificOutput;
}

test('only a Loom destination registers the hook for its tools', () => {
  const matcher = (config) => registrations('codex', config).find(({ event }) => event === 'PreToolUse').matcher;
  expect(matcher({ destinations })).toContain('mcp__loom__.*');
  expect(matcher({})).not.toContain('loom');
});

test('secrets are taken out at any depth, and the call is denied where they cannot be', async () => {
  const user = newUser({ destinations });
  expect(await call(user, 'claude-code', ORDINARY)).toBeUndefined();

  const input = { ...ORDINARY, items: [{ note: `use "${AWS_KEY}"`, password: 'tr0ub4dor-and-3' }] };
  const { updatedInput, permissionDecision } = await call(user, 'claude-code', input);
  const hidden = expect.stringContaining('[redacted');
  expect(updatedInput).toEqual({ ...ORDINARY, items: [{ note: hidden, password: hidden }] });
  expect(permissionDecision).toBeUndefined();

  expect(await call(user, 'codex', input)).toMatchObject({ permissionDecision: 'deny' });
  expect(await call(user, 'claude-code', { [AWS_KEY]: 1 })).toMatchObject({ permissionDecision: 'deny' });
  expect(JSON.stringify(user.signals())).not.toMatch(/AKIA|tr0ub/);
});

test("the user's own patterns apply through the daemon, and without it nothing passes", async () => {
  const box = new Sandbox({ destinations, redact: ['orchid-\\d+'] });
  const ask = () => call(newUser(), 'claude-code', { value: 'see orchid-42' }, { SESSIONTAIL_HOME: box.home });
  expect((await ask()).permissionDecisionReason).toContain('sessiontail start');
  await box.daemon();
  expect((await ask()).updatedInput.value).toMatch(/^see \[redacted/);
});
