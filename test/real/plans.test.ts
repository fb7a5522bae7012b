import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { fromLines } from '../support/sandbox.ts';
import { Machine } from './clients/machine.ts';

const MARK = 'ZEBRA';
const PLAN = `# Move billing\n\n1. Split the ${MARK} ledger.\n`;
const UPDATE = 'mcp__baz__update_plan';
const ASK = 'Ask the user whether to share it';

const scratchIn = ({ text }) => /`([^`]+sessiontail-plan-[^`]+)`/.exec(text)[1];
const sessionIn = ({ text }) => /sessiontail-plan-([\w-]+)\.md/.exec(text)[1];

async function setUp() {
  const receiver = await startReceiver();
  const hooks = { plans: true, planTools: { [UPDATE]: { text: 'content', id: 'sessionId' } } };
  const machine = await Machine.create({ hooks, destinations: [receiver.destination()] });
  await machine.install();
  const baz = {
    command: process.execPath,
    args: [join(import.meta.dirname, 'plan-server.mjs'), machine.path('calls')],
  };
  return {
    machine,
    baz,
    calls: () => fromLines(machine.read('calls') ?? ''),
    async uploaded() {
      await machine.ok(['flush', '--final']);
      expect(receiver.records().map((record) => record.kind)).toContain('observation');
      return receiver.accepted.filter((record) => JSON.stringify(record).includes(MARK));
    },
  };
}

test("a plan from Claude Code's plan mode is attached, behind the permission prompt, and goes nowhere else", async () => {
  const { machine, baz, calls, uploaded } = await setUp();
  const planFile = ({ text }) => /\/[^\s"]*\.claude\/plans\/[\w-]+\.md/.exec(text)[0];
  machine.api.script(
    (request) => ({ tool: 'Write', input: { file_path: planFile(request), content: PLAN } }),
    { tool: 'ExitPlanMode', input: {} },
    { tool: UPDATE, input: {} },
  );
  const { requests, sessionId } = await machine.claude('Plan the billing move', {
    args: [
      ...['--permission-mode', 'plan', '--permission-prompt-tool', 'mcp__baz__approve'],
      ...['--mcp-config', JSON.stringify({ mcpServers: { baz } })],
    ],
  });
  expect(requests.slice(0, 3).map(({ text }) => text.includes(ASK))).toEqual([false, false, true]);
  expect(calls().slice(-2)).toEqual([
    { tool: 'approve', tool_name: UPDATE, input: { content: PLAN, sessionId } },
    { tool: 'update_plan', content: PLAN, sessionId },
  ]);
  expect(await uploaded()).toEqual([]);

  await machine.ok(['plan', 'share', sessionId]);
  expect(await uploaded()).toMatchObject([{ kind: 'plan', text: PLAN, shared: true }]);
});

test('Claude Code shares nothing without a user to ask, even if all our tools are allowed', async () => {
  const { machine, baz, calls, uploaded } = await setUp();
  machine.api.script(
    (request) => ({ tool: 'Write', input: { file_path: scratchIn(request), content: PLAN } }),
    { tool: UPDATE, input: {} },
    (request) => ({ tool: 'mcp__sessiontail__share_plan', input: { session: sessionIn(request) } }),
  );
  const { requests, stdout, sessionId } = await machine.claude('Plan the billing move', {
    args: [
      ...['--permission-mode', 'default', '--allowedTools', 'mcp__sessiontail'],
      ...['--mcp-config', JSON.stringify({ mcpServers: { baz } })],
    ],
  });
  expect(requests[1].text).toContain(ASK);
  const denied = JSON.parse(stdout).permission_denials.map((denial) => denial.tool_name);
  expect(denied).toEqual([UPDATE, 'mcp__sessiontail__share_plan']);
  expect([calls(), await uploaded()]).toEqual([[], []]);
  expect(await machine.json(['plan', 'show', sessionId])).toMatchObject({ text: PLAN, shared: false });
});

test('Codex is asked about its scratch plan, is told what a call lacks, and needs approval to share', async () => {
  const { machine, baz, calls, uploaded } = await setUp();
  const server = `command = ${JSON.stringify(baz.command)}\nargs = ${JSON.stringify(baz.args)}`;
  machine.append(
    '.codex/config.toml',
    `\n[mcp_servers.baz]\n${server}\nrequired = true\ndefault_tools_approval_mode = "approve"\n`,
  );
  const patch = (path) =>
    `*** Begin Patch\n*** Add File: ${path}\n+${PLAN.trim().replaceAll('\n', '\n+')}\n*** End Patch`;
  const update = (input) => ({ namespace: 'mcp__baz', tool: 'update_plan', input });
  machine.api.script(
    (request) => ({ tool: 'apply_patch', input: patch(scratchIn(request)) }),
    update({}),
    (request) => update({ content: PLAN, sessionId: sessionIn(request) }),
  );
  const { requests, sessionId } = await machine.codex('Plan the billing move');
  expect(requests[1].text).toContain(ASK);
  expect(requests[2].text).toContain('call this again with the whole plan as `content`');
  expect(calls()).toEqual([{ tool: 'update_plan', content: PLAN, sessionId }]);

  const args = ['-c', 'mcp_servers.sessiontail.required=true'];
  // With full access and no approvals, Codex runs any tool unasked. In a sandbox this one needs an approval.
  machine.api.script({ namespace: 'mcp__sessiontail', tool: 'share_plan', input: { session: sessionId } });
  const sandboxed = await machine.codex('Share it', { args: [...args, '--sandbox', 'workspace-write'] });
  expect(JSON.stringify(sandboxed.requests[1].body.input.at(-1))).toMatch(/approval/);
  expect(await uploaded()).toEqual([]);

  machine.api.script({ namespace: 'mcp__sessiontail', tool: 'share_plan', input: { session: sessionId } });
  await machine.codex('Share it', { args });
  expect(await uploaded()).toMatchObject([{ kind: 'plan', text: PLAN.trim() }]);
});
