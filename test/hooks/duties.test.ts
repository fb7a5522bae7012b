// The duty interface, through duties made up for the test.
import { expect, test } from 'vitest';
import { hookConfig } from '../../hooks/config.ts';
import { DIALECTS } from '../../hooks/dialects/all.ts';
import { registrations } from '../../hooks/registrations.ts';
import { runDuties } from '../../hooks/run.ts';
import { contextOf, newUser, payload } from './harness.ts';

const duty = (trigger, decide) => ({ name: 'made-up', triggers: () => [trigger], decide });

async function outputOf(client, sent, ...duties) {
  const event = DIALECTS[client].read(sent);
  const answer = await runDuties(duties, event, { home: newUser().home, config: hookConfig({}) });
  return DIALECTS[client].write(answer, event);
}

test('a duty that throws or overruns does not silence the others', async () => {
  const on = { event: 'subagentStart', deadlineMs: 20 };
  const output = await outputOf(
    'codex',
    payload('codex', 'SubagentStart'),
    duty(on, () => JSON.parse('{')),
    duty(on, () => new Promise(() => {})),
    duty(on, (event) => ({ inject: { text: event.subagentType } })),
  );
  expect(output).toEqual({ hookSpecificOutput: { hookEventName: 'SubagentStart', additionalContext: 'default' } });
});

test('duties share one budget, in order', async () => {
  const big = (letter) =>
    duty({ event: 'postTool' }, () => ({ inject: { quotes: [{ writer: 'w', text: letter.repeat(6000) }] } }));
  const text = contextOf(await outputOf('codex', payload('codex', 'PostToolUse.Bash'), big('A'), big('B'), big('C')));
  expect(text.length).toBeLessThan(9000);
  expect(text).toMatch(/A{6000}\n.*BBB…/s);
  expect(text).not.toContain('C');
});

test('rewritten input keeps the other fields, and never grants a permission by itself', async () => {
  const rewrite = duty({ event: 'preTool', tools: ['mcp__plans__*'] }, () => ({ updatedInput: { content: 'plan' } }));
  const call = { tool_name: 'mcp__plans__save', tool_input: { id: 1 } };
  const updatedInput = { id: 1, content: 'plan' };
  expect(await outputOf('claude-code', payload('claude-code', 'PreToolUse.Bash', call), rewrite)).toEqual({
    hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput },
  });
  expect(await outputOf('claude-code', payload('claude-code', 'PreToolUse.Bash'), rewrite)).toBeUndefined();
  expect(await outputOf('codex', payload('codex', 'PreToolUse.Bash', call), rewrite)).toBeUndefined();
  const inCursor = payload('cursor', 'preToolUse.Shell', { ...call, tool_name: 'MCP:save' });
  expect(await outputOf('cursor', inCursor, rewrite)).toEqual({ permission: 'allow', updated_input: updatedInput });
});

test('a refusal beats a permission, and Codex gets its input back with one', async () => {
  const allow = duty({ event: 'preTool' }, () => ({ allow: true }));
  const refuse = duty({ event: 'preTool' }, () => ({ refuse: 'No.' }));
  const sent = payload('codex', 'PreToolUse.Bash');
  expect(await outputOf('codex', sent, allow)).toEqual({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: sent.tool_input },
  });
  expect(await outputOf('codex', sent, allow, refuse)).toEqual({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'No.' },
  });
});

test("a stop takes every duty's reason and no context, and compaction is not a subagent", async () => {
  const duties = [{ refuse: 'One.' }, { refuse: 'Two.', tellUser: 'Sent back.' }, { inject: { text: 'x' } }].map(
    (decision) => duty({ event: 'subagentStop' }, () => decision),
  );
  const sent = payload('claude-code', 'SubagentStop');
  const blocked = { decision: 'block', reason: 'One.\n\nTwo.', systemMessage: 'Sent back.' };
  expect(await outputOf('claude-code', sent, ...duties)).toEqual(blocked);
  expect(await outputOf('claude-code', sent, duties[2])).toBeUndefined();
  expect(await outputOf('cursor', payload('cursor', 'subagentStop'), duties[0])).toEqual({
    followup_message: '[sessiontail] One.',
  });
  expect(DIALECTS['claude-code'].read(payload('claude-code', 'SubagentStop.compaction'))).toBeUndefined();
});

test('only events with an enabled duty are registered', () => {
  expect(registrations('codex', {})).toEqual([
    { event: 'SessionStart', timeoutSeconds: 5 },
    { event: 'UserPromptSubmit', timeoutSeconds: 5 },
    { event: 'PreToolUse', matcher: 'Bash|apply_patch', timeoutSeconds: 5 },
  ]);
  const hooks = { primer: false, blockSecrets: false, guardCredentials: false, testGate: true };
  const events = (client) => registrations(client, { hooks }).map(({ event }) => event);
  expect(events('claude-code')).toEqual(['UserPromptSubmit', 'Stop']);
  expect(events('cursor')).toEqual(['stop']);
});
