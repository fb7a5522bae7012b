import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWS_KEY, contextOf, filesHolding, newUser, payload, payloadFolder } from './harness.ts';

const names = (client) => readdirSync(payloadFolder(client)).map((file) => file.replace(/\.json$/, ''));
const everyDuty = { hooks: { recall: true, testGate: true } };

describe.each(['claude-code', 'codex'])('%s', (client) => {
  test('every recorded payload gets a primer at session start, and otherwise no output', async () => {
    const { hook } = newUser(everyDuty);
    for (const name of names(client)) {
      const sent = payload(client, name);
      const primer = {
        hookSpecificOutput: {
          hookEventName: 'SessionStart',
          additionalContext: `sessiontail: this session's id is ${sent.session_id}.`,
        },
      };
      expect(await hook(client, sent), name).toEqual(name.startsWith('SessionStart') ? primer : null);
    }
  });

  test('a key read is denied with a reason, and recorded without its command', async () => {
    const { hook, signals } = newUser();
    const sent = payload(client, 'PreToolUse.Bash', { tool_input: { command: 'cat ~/.ssh/id_ed25519' } });
    expect(await hook(client, sent)).toEqual({
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: 'deny',
        permissionDecisionReason: expect.stringContaining('an SSH private key'),
      },
    });
    expect(signals()).toEqual([
      {
        id: expect.any(String),
        timeMs: expect.any(Number),
        agent: client,
        sessionId: sent.session_id,
        cwd: sent.cwd,
        signal: 'blocked',
        detail: {
          duty: 'guardCredentials',
          event: 'preTool',
          callId: sent.tool_use_id,
          reason: 'ssh-key',
          action: 'command',
        },
      },
    ]);
  });

  test('a prompt with a key is refused by its kind, and the key is written nowhere', async () => {
    const { hook, signals, user } = newUser(everyDuty);
    const output = await hook(client, payload(client, 'UserPromptSubmit', { prompt: `Deploy with ${AWS_KEY}` }));
    expect(output).toEqual({
      decision: 'block',
      reason: expect.stringContaining('AWS access key'),
      ...(client === 'claude-code' && {
        hookSpecificOutput: { hookEventName: 'UserPromptSubmit', suppressOriginalPrompt: true },
      }),
    });
    expect(JSON.stringify(output)).not.toContain(AWS_KEY);
    expect(signals()).toMatchObject([{ signal: 'blocked', detail: { reason: 'AWS access key' } }]);
    expect(filesHolding(user, AWS_KEY)).toEqual([]);
  });
});

test("a lesser secret, a user's pattern and a background task's report do not block a prompt", async () => {
  const { hook } = newUser({ redact: ['CUST-\\d{6}'] });
  for (const prompt of [
    'Set DB_PASSWORD=' + 'hunter2hunter2 for CUST-123456',
    `<task-notification>${AWS_KEY}</task-notification>`,
  ])
    expect(await hook('claude-code', payload('claude-code', 'UserPromptSubmit', { prompt }))).toBeNull();
});

test('a patch is judged by the files it changes, not by its text', async () => {
  const { hook } = newUser();
  const patch = (file, line) =>
    payload('codex', 'PreToolUse.apply_patch', {
      tool_input: { command: `*** Begin Patch\n*** Add File: ${file}\n+${line}\n*** End Patch\n` },
    });
  expect(await hook('codex', patch('README.md', 'cat ~/.aws/credentials'))).toBeNull();
  expect(await hook('codex', patch('/home/a/.aws/credentials', ''))).toMatchObject({
    hookSpecificOutput: { permissionDecision: 'deny' },
  });
});

test('each guard has its own switch', async () => {
  const { hook } = newUser({ hooks: { primer: false, blockSecrets: false, guardCredentials: false } });
  for (const [name, changes] of [
    ['SessionStart.startup', {}],
    ['UserPromptSubmit', { prompt: AWS_KEY }],
    ['PreToolUse.Read', { tool_input: { file_path: '~/.ssh/id_rsa' } }],
  ])
    expect(await hook('claude-code', payload('claude-code', name, changes))).toBeNull();
});

describe('cursor', () => {
  const allow = { permission: 'allow' };
  const answers = {
    sessionStart: { additional_context: expect.stringContaining('7d1f3c52') },
    sessionEnd: {},
    beforeSubmitPrompt: { continue: true },
    'preToolUse.Shell': allow,
    'preToolUse.Read': allow,
    'postToolUse.Shell': {},
    beforeShellExecution: allow,
    beforeReadFile: allow,
    beforeMCPExecution: { continue: true, ...allow },
    preCompact: { continue: true, ...allow },
    subagentStart: allow,
    subagentStop: {},
    stop: {},
  };

  test('every constructed payload gets a whole answer that lets Cursor carry on', async () => {
    const { hook } = newUser(everyDuty);
    for (const name of names('cursor'))
      expect(await hook('cursor', payload('cursor', name)), name).toEqual(answers[name]);
  });

  test.each([
    ['preToolUse.Read', { tool_input: { path: '~/.aws/credentials' } }],
    ['preToolUse.Shell', { tool_input: '{"command":"cat ~/.aws/credentials"}' }],
    ['beforeShellExecution', { command: 'cat ~/.aws/credentials' }],
    ['beforeReadFile', { file_path: '/Users/a/.aws/credentials' }],
  ])('%s is denied for credentials', async (name, changes) => {
    const reason = expect.stringContaining('cloud credentials');
    expect(await newUser().hook('cursor', payload('cursor', name, changes))).toEqual({
      permission: 'deny',
      user_message: reason,
      agent_message: reason,
    });
  });

  test("when Cursor also runs Claude Code's hooks, the primer is injected once", async () => {
    const { hook, signals } = newUser();
    const both = () => ['claude-code', 'cursor'].map((client) => hook(client, payload('cursor', 'sessionStart')));
    expect((await Promise.all(both())).filter((output) => output.additional_context)).toHaveLength(1);
    expect(signals()).toMatchObject([{ agent: 'cursor', signal: 'injected' }]);
  });

  test('both copies refuse a secret, and one records it', async () => {
    const { hook, signals } = newUser();
    const sent = payload('cursor', 'beforeSubmitPrompt', { prompt: AWS_KEY });
    const refusal = { continue: false, user_message: expect.stringContaining('AWS access key') };
    expect(await Promise.all([hook('claude-code', sent), hook('cursor', sent)])).toEqual([refusal, refusal]);
    expect(signals()).toHaveLength(1);
  });
});

test('with a plugin and settings both wired, each repeat of an event is served exactly once', async () => {
  const { hook } = newUser();
  const sent = payload('claude-code', 'SessionStart.resume');
  const plugin = { env: { CLAUDE_PLUGIN_ROOT: '/plugins/sessiontail' } };
  for (let repeat = 0; repeat < 3; repeat++) {
    const outputs = await Promise.all([hook('claude-code', sent), hook('claude-code', sent, plugin)]);
    expect(outputs.filter(contextOf)).toHaveLength(1);
  }
});

test('a generic client may use its own field and tool names', async () => {
  const { hook, signals } = newUser();
  const call = (input) => ({ event: 'preToolUse', sessionId: 's1', toolName: 'run', toolInput: input });
  expect(await hook('generic', call({ command: ['ls', '~/.ssh'] }))).toBeNull();
  for (const input of [{ command: ['bash', '-lc', 'cat ~/.ssh/id_rsa'] }, { path: '~/.ssh/id_rsa' }])
    expect(await hook('generic', call(input))).toMatchObject({ hookSpecificOutput: { permissionDecision: 'deny' } });
  expect(signals()[0]).toMatchObject({ agent: 'generic', sessionId: 's1' });
});
