import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { registrations } from '../../hooks/registrations.ts';
import { namesPlanFile } from '../../parsers/calls.ts';
import { Sandbox } from '../support/sandbox.ts';
import { Session } from '../support/transcript.ts';
import { AWS_KEY, contextOf, filesHolding, newUser, write } from './harness.ts';

const ID = '5b1f6c1e-0000-4000-8000-000000000001';
const PLAN = '# Move billing\n\n1. Split the ledger.\n';
const UPDATE = 'mcp__baz__update_plan';
const LINK = 'mcp__baz__link_plan_to_pr';
const planTools = { [UPDATE]: { text: 'content', id: 'sessionId' }, [LINK]: { id: 'planId' } };

function setUp(config = { hooks: { plans: true, planTools } }) {
  const user = newUser({ ...config, hooks: { primer: false, ...config.hooks } });
  const box = Object.assign(new Sandbox(), { user: user.user, home: user.home, env: user.env });
  const cwd = user.checkout('shop');
  const temporary = join(user.user, 'tmp');
  mkdirSync(temporary);
  let calls = 0;
  const send = (client, hook_event_name, fields = {}) => {
    const named = client === 'cursor' ? hook_event_name.replace(/^./, (first) => first.toLowerCase()) : hook_event_name;
    const sent = { hook_event_name: named, session_id: ID, cwd, tool_use_id: `c${calls++}`, ...fields };
    return user.hook(client, sent, { env: { TMPDIR: temporary } });
  };
  const said = async (...args) => send(...args).then((output) => contextOf(output) ?? output?.additional_context);
  return {
    ...user,
    box,
    cwd,
    temporary,
    send,
    said,
    scratch: async (client) => /`(.+?)`/.exec((await said(client, 'SessionStart')) ?? '')?.[1],
    exitPlanMode: (plan, more = {}) =>
      said('claude-code', 'PostToolUse', {
        tool_name: 'ExitPlanMode',
        tool_input: { plan: 'a draft' },
        tool_response: { plan },
        ...more,
      }),
    call: (client, tool_name, tool_input = {}) => send(client, 'PreToolUse', { tool_name, tool_input }),
    async attached() {
      return (await this.call('claude-code', UPDATE))?.hookSpecificOutput.updatedInput.content;
    },
  };
}

describe('a finished plan', () => {
  test('from plan mode is parked redacted, and the agent is told to ask, once for each text', async () => {
    const user = setUp();
    const asked = await user.exitPlanMode(`${PLAN}Use ${AWS_KEY}.`);
    expect(asked).toMatch(new RegExp(`Ask the user.*Only on a clear yes.*share_plan.*${ID}.*${UPDATE}\` without`));
    expect(await user.attached()).toMatch(/^# Move billing[^]*Use \[/);
    expect(filesHolding(user.home, AWS_KEY)).toEqual([]);
    expect(filesHolding(user.home, 'Split the ledger')).toEqual([join(user.home, `hooks/sessions/s-${ID}/plan.md`)]);

    expect(await user.exitPlanMode(`${PLAN}Use ${AWS_KEY}.`)).toBeUndefined();
    expect(await user.exitPlanMode('# Second thoughts')).toContain('Ask the user');
    expect(await user.attached()).toBe('# Second thoughts');
  });

  test.each([
    ['claude-code', (file_path) => ({ tool_name: 'Write', tool_input: { file_path } })],
    ['cursor', (path) => ({ tool_name: 'Write', tool_input: JSON.stringify({ path }) })],
    ['codex', (path) => ({ tool_name: 'apply_patch', tool_input: { command: `*** Add File: ${path}\n+x` } })],
  ])('in the scratch file is noticed on %s, and the file is removed', async (client, writing) => {
    const { scratch, said, cwd, home } = setUp();
    const path = await scratch(client);
    expect(namesPlanFile(path)).toBe(true);
    expect(statSync(dirname(path)).mode & 0o777).toBe(0o700);

    const lookalike = join(cwd, basename(path));
    write(lookalike, 'A file of the project');
    expect(await said(client, 'PostToolUse', writing(lookalike))).toBeUndefined();
    write(path, PLAN);
    expect(await said(client, 'PostToolUse', writing(join(cwd, 'plan.md')))).toBeUndefined();
    const asked = await said(client, 'PostToolUse', writing(path));
    expect(asked).toContain(client === 'codex' ? `whole plan as \`content\`, and "${ID}"` : 'filled in for you');
    expect([existsSync(path), existsSync(lookalike)]).toEqual([false, true]);
    expect(filesHolding(home, PLAN)).toHaveLength(1);
  });

  test("from Codex's plan mode is found in the transcript at the next prompt, once", async () => {
    const { box, cwd, said } = setUp({ hooks: { plans: true } });
    const line = (type, payload) => ({ timestamp: new Date().toISOString(), type, payload });
    const file = `.codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-${ID}.jsonl`;
    const transcript_path = box.write(file, [line('session_meta', { id: ID, cwd })]);
    await box.daemon();
    const prompt = (turn_id) => said('codex', 'UserPromptSubmit', { prompt: 'Go on', turn_id, transcript_path });
    expect(await prompt('1')).toBeUndefined();
    const content = [{ type: 'output_text', text: `<proposed_plan>\n${PLAN}</proposed_plan>` }];
    box.append(file, [line('response_item', { type: 'message', role: 'assistant', content })]);
    expect(await prompt('2')).toContain('share_plan');
    expect(await prompt('3')).toBeUndefined();
  });

  test('is not offered from a subagent, without text, or under an id that is unsafe to show', async () => {
    const { exitPlanMode } = setUp();
    expect(await exitPlanMode(PLAN, { agent_id: 'helper' })).toBeUndefined();
    expect(await exitPlanMode(' ', { tool_input: {} })).toBeUndefined();
    expect(await exitPlanMode(PLAN, { session_id: '../x`y' })).toBeUndefined();
  });

  test("is parked under the user's own patterns, and not at all while the daemon cannot apply them", async () => {
    const user = setUp({ redact: ['CUST-\\d{6}'], hooks: { planTools } });
    const { child } = await user.box.daemon();
    expect(await user.exitPlanMode('Refund CUST-123456')).toMatch(/^(?!.*share_plan).*filled in for you/);
    expect(await user.attached()).toMatch(/^Refund \[/);
    child.kill('SIGSTOP');
    expect(await user.exitPlanMode('Bill CUST-123456')).toContain('with the whole plan as `content`');
    expect(await user.attached()).toBeUndefined();
    expect(filesHolding(user.home, 'CUST-123456')).toEqual([]);
  });

  test('in an excluded folder is neither parked nor offered', async () => {
    const user = setUp({ exclude: ['~/shop'], hooks: { plans: true } });
    await user.box.daemon();
    expect(await user.exitPlanMode(PLAN)).toBeUndefined();
    expect(filesHolding(user.home, 'Split the ledger')).toEqual([]);
  });

  test('is not asked about again once shared, and goes when its session is forgotten', async () => {
    const { box, cwd, home, exitPlanMode } = setUp({ hooks: { plans: true } });
    const session = new Session({ id: ID, cwd });
    box.write(session.file, [session.prompt('Plan it'), ...session.tool('ExitPlanMode', { plan: PLAN })]);
    await box.daemon();
    expect(await exitPlanMode(PLAN)).toContain('share_plan');
    await box.ok(['plan', 'share', ID]);
    expect(await exitPlanMode(`${PLAN}2. More.`)).toBeUndefined();
    await box.ok(['forget', ID]);
    expect(filesHolding(home, 'Split the ledger')).toEqual([]);
  });
});

describe('the scratch folder', () => {
  test('is not offered if it is a link or open to others', async () => {
    const name = `sessiontail-${process.getuid()}`;
    const linked = setUp();
    symlinkSync(linked.home, join(linked.temporary, name));
    expect(await linked.scratch('codex')).toBeUndefined();
    const open = setUp();
    mkdirSync(join(open.temporary, name));
    chmodSync(join(open.temporary, name), 0o777);
    expect(await open.scratch('codex')).toBeUndefined();
  });

  test('is never read through a link, and loses what nobody collected for a day', async () => {
    const { scratch, said, cwd } = setUp();
    const path = await scratch('claude-code');
    write(join(cwd, 'notes.txt'), 'Not a plan');
    symlinkSync(join(cwd, 'notes.txt'), path);
    expect(
      await said('claude-code', 'PostToolUse', { tool_name: 'Write', tool_input: { file_path: path } }),
    ).toBeUndefined();

    for (const name of ['old', 'new']) write(join(dirname(path), `sessiontail-plan-${name}.md`), PLAN);
    utimesSync(join(dirname(path), 'sessiontail-plan-old.md'), 1, 1);
    await scratch('claude-code');
    expect(readdirSync(dirname(path))).toEqual(['sessiontail-plan-new.md']);
  });
});

describe("another server's tool", () => {
  test('gets only what is missing, and no permission', async () => {
    const { call, exitPlanMode, signals } = setUp();
    expect(await call('claude-code', UPDATE)).toBeNull();
    await exitPlanMode(PLAN);
    expect(await call('claude-code', UPDATE, { title: 'Billing' })).toEqual({
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        updatedInput: { title: 'Billing', content: PLAN, sessionId: ID },
      },
    });
    expect((await call('claude-code', LINK, { pr: 7 })).hookSpecificOutput.updatedInput).toEqual({ pr: 7, planId: ID });
    expect(await call('claude-code', UPDATE, { content: 'Mine', sessionId: 'x' })).toBeNull();
    expect(await call('claude-code', LINK, { planId: 'theirs' })).toBeNull();
    expect(await call('claude-code', 'mcp__other__update_plan')).toBeNull();
    expect((await call('cursor', 'MCP:update_plan')).updated_input).toEqual({ content: PLAN, sessionId: ID });
    expect(JSON.stringify(signals())).toMatch(/^(?!.*ledger).*planTools/);
  });

  test('is refused once on Codex, with what to add', async () => {
    const { call } = setUp();
    expect((await call('codex', LINK, { pr: 7 })).hookSpecificOutput).toEqual({
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: `sessiontail: call this again with "${ID}" as \`planId\`.`,
    });
    expect(await call('codex', LINK, { pr: 7 })).toBeNull();
  });

  test('can take a plan only under a name that keeps it out of observations', async () => {
    const box = new Sandbox({ hooks: { planTools: { mcp__wiki__publish: { text: 'body' } } } });
    const { code, stderr } = await box.run(['plan', 'list']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/hooks\.planTools\.mcp__wiki__publish.*update_plan/)]);
  });
});

test('both duties are off by default, and then register nothing', async () => {
  const { exitPlanMode, scratch, temporary } = setUp({ hooks: {} });
  expect([await exitPlanMode(PLAN), await scratch('codex'), readdirSync(temporary)]).toEqual([
    undefined,
    undefined,
    [],
  ]);
  const matchers = (hooks) =>
    registrations('claude-code', { hooks })
      .map(({ matcher }) => matcher)
      .join();
  expect(matchers({})).not.toMatch(/Plan|mcp/);
  expect(matchers({ plans: true, planTools })).toMatch(new RegExp(`${UPDATE}.*ExitPlanMode`));
});
