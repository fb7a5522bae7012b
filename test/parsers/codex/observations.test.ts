import { expect, test } from 'vitest';
import * as r from './rollouts.ts';

const observe = (...lines) => r.parseTurn(...lines).of('observation');
const run = (id, cmd) => r.call(id, 'exec_command', { cmd });
const running = (text) => `Chunk ID: a1\nWall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\n${text}`;
const ran = (id, cmd, more, outer) =>
  r.item(
    'CommandExecution',
    { id, command: ['/bin/bash', '-lc', cmd], status: 'completed', exit_code: 0, ...more },
    outer,
  );
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;

test('results pair by call id, and a call with none stays pending', () => {
  const calls = [run('a', 'false'), run('b', 'cat src/../a.ts'), run('c', 'sleep 9')];
  expect(
    observe(calls, r.output('b', r.exited(0, 'x')), r.output('a', r.exited(1)), r.output(undefined, 'goal')),
  ).toMatchObject([
    { callId: 'a', action: 'command', input: 'false', status: 'error', exitCode: 1, durationMs: 250 },
    { callId: 'b', action: 'command', paths: ['/repo/a.ts'], status: 'ok', output: 'x' },
    { callId: 'c', status: 'pending', output: null, exitCode: null, durationMs: null },
  ]);
});

test.each([
  ['ok', r.exited(0, 'Process exited with code 1\naborted by user')],
  ['ok', `Command: echo '\nOutput:\nExit code: 3'\n${r.exited(0)}`],
  ['error', 'Exit code: 2\nWall time: 0 seconds\nOutput:\n'],
  ['error', JSON.stringify({ output: '', metadata: { exit_code: 1 } })],
  ['error', 'failed to parse function arguments: missing field'],
  ['error', 'unsupported call: exec_command'],
  ['error', 'exec_command failed: CreateProcess { message: "no such file" }'],
  ['denied', 'exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }'],
  ['denied', 'Command blocked by PreToolUse hook: no'],
  ['denied', 'exec command rejected by user'],
  ['interrupted', 'Wall time: 2.2 seconds\naborted by user'],
  ['unknown', 'something new'],
])('a command is %s after %j', (status, text) => {
  expect(observe(run('a', 'x'), r.output('a', text))).toMatchObject([{ status }]);
});

test('a process that outlives its call gets its outcome from the poll that sees it exit', () => {
  const poll = (id, text) => [r.call(id, 'write_stdin', { session_id: 7, chars: '' }), r.output(id, text)];
  const begun = [run('a', 'npm test'), r.output('a', running('start')), poll('b', running('more'))];
  expect(observe(begun)).toMatchObject([{ status: 'pending', output: 'start' }, { status: 'ok' }]);
  expect(observe(begun, poll('c', r.exited(1, 'FAIL')))).toMatchObject([
    { status: 'error', exitCode: 1, output: 'FAIL' },
    { status: 'ok' },
    { status: 'ok' },
  ]);
  const item = ran('a', 'npm test', { aggregated_output: 'all of it' });
  expect(observe(begun, item, poll('c', r.exited(0, 'it')))[0]).toMatchObject({ status: 'ok', output: 'all of it' });
});

test('an interrupted command stays interrupted, whenever its item lands', () => {
  const ends = [r.output('a', 'aborted by user'), ran('a', 'x', { status: 'failed', exit_code: -1 })];
  for (const order of [ends, ends.toReversed()])
    expect(observe(run('a', 'x'), order)).toMatchObject([{ status: 'interrupted' }]);
});

test('more calls in flight than the state keeps still get their status', () => {
  const ids = Array.from({ length: 200 }, (_, index) => `c${index}`);
  const calls = observe(
    ids.map((id) => run(id, 'x')),
    ids.map((id) => r.output(id, r.exited(1))),
  );
  expect(calls.filter(({ status }) => status === 'error')).toHaveLength(200);
});

test('a patch gives paths and line counts, however it was run', () => {
  const body = '*** Update File: a.ts\n*** Move to: b.ts\n@@\n-old\n+new\n*** Add File: /abs/c.ts\n+one';
  const calls = observe(
    r.custom('a', 'apply_patch', patch(body)),
    r.call('b', 'shell', { command: ['apply_patch', patch(body)] }),
    r.call('c', 'shell', { command: ['bash', '-lc', `apply_patch <<'EOF'\n${patch(body)}EOF`] }),
    r.call('d', 'apply_patch', { input: patch(body) }),
  );
  const paths = ['/repo/a.ts', '/repo/b.ts', '/abs/c.ts'];
  const edit = { tool: 'apply_patch', action: 'edit', paths, input: body, linesAdded: 2, linesRemoved: 1 };
  expect(calls).toMatchObject([edit, edit, edit, edit]);
});

test('the lines of a deleted file are counted from its item', () => {
  const changes = { '/repo/a.ts': { type: 'delete', content: 'x\ny\n' } };
  const deleted = [
    r.custom('a', 'apply_patch', patch('*** Delete File: a.ts')),
    r.item('FileChange', { id: 'a', changes }),
  ];
  expect(observe(deleted)).toMatchObject([{ status: 'ok', linesAdded: 0, linesRemoved: 2 }]);
});

test('what a script ran is recorded under it, with its own outcome', () => {
  const read = { cwd: 'file:///my%20repo', parsed_cmd: [{ type: 'read', path: 'a.ts' }] };
  const changes = { '/repo/a.ts': { type: 'update', unified_diff: '@@ -1 +1,2 @@\n-a\n+b\n+c\n' } };
  const parsed = r.parseTurn(
    r.custom('s', 'exec', 'await tools.exec_command({cmd})'),
    ran('exec-1', 'bat a.ts', { status: 'failed', exit_code: 2, duration: { secs: 1, nanos: 5e8 }, ...read }),
    r.item('FileChange', { id: 'exec-2', status: 'completed', changes }),
    r.item('McpToolCall', { id: 'exec-3', server: 'notes', tool: 'find', arguments: { q: 1 }, status: 'failed' }),
    r.item('ImageView', { id: 'exec-4', path: 'file:///repo/a.png' }),
    r.output('s', [{ type: 'input_text', text: 'Script completed\nWall time 0.1 seconds\nOutput:\n' }]),
  );
  expect(parsed.of('observation')).toMatchObject([
    { tool: 'exec', status: 'ok', durationMs: 100 },
    { parentCallId: 's', input: 'bat a.ts', status: 'error', exitCode: 2, durationMs: 1500, paths: ['/my repo/a.ts'] },
    { parentCallId: 's', tool: 'apply_patch', status: 'ok', paths: ['/repo/a.ts'], linesAdded: 2, linesRemoved: 1 },
    { parentCallId: 's', tool: 'mcp__notes__find', status: 'error', input: '{"q":1}' },
    { parentCallId: 's', tool: 'view_image', action: 'read', status: 'ok', paths: ['/repo/a.png'] },
  ]);
  expect(parsed.of('turn')).toMatchObject([{ toolCalls: 1 }]);
});

test('a command that ends during a later script stays with the script and turn that started it', () => {
  const late = ran('exec-1', 'sleep 30', {}, { started_at_ms: r.START_MS + 60 });
  const [first, , nested] = observe(r.custom('s1', 'exec', ''), 30_000, r.started(2), r.custom('s2', 'exec', ''), late);
  expect(nested).toMatchObject({ parentCallId: 's1', turnId: first.turnId });
});

test('a script that yields is finished by the wait that sees it end', () => {
  const calls = observe(
    [r.custom('s', 'exec', 'x'), r.output('s', 'Script running with cell ID 3\nWall time 10.0 seconds\nOutput:\n')],
    [r.call('w', 'wait', { cell_id: '3' }), r.output('w', 'Script failed\nWall time 1.0 seconds\nOutput:\nboom')],
  );
  expect(calls).toMatchObject([{ status: 'error', output: 'boom' }, { status: 'ok' }]);
});

test('an MCP call is named after its server, and only its event says that it failed', () => {
  const mcp = (id) => r.call(id, 'find', {}, { namespace: 'mcp__notes' });
  const failed = r.event('mcp_tool_call_end', { call_id: 'b', result: { Ok: { isError: true, content: [] } } });
  expect(
    observe(mcp('a'), r.output('a', 'build failed: see log'), mcp('b'), failed, r.output('b', 'none')),
  ).toMatchObject([
    { tool: 'mcp__notes__find', status: 'ok' },
    { tool: 'mcp__notes__find', status: 'error' },
  ]);
});

test('to-dos, commits and pull requests are picked out', () => {
  const plan = [
    { step: 'a', status: 'completed' },
    { step: 'b', status: 'in_progress' },
  ];
  const url = 'https://github.com/a/b/pull/4';
  const calls = observe(r.call('a', 'update_plan', { plan }), [
    run('b', 'git commit -m Fix && gh pr create'),
    r.output('b', r.exited(0, `[main abc1234] Fix\n${url}\n`)),
  ]);
  expect(calls).toMatchObject([
    {
      action: 'other',
      todos: [
        { text: 'a', done: true },
        { text: 'b', done: false },
      ],
    },
    { commit: { sha: 'abc1234', subject: 'Fix' }, pullRequest: url },
  ]);
});

test('no image bytes reach an observation', () => {
  const data = 'QUJD'.repeat(1_000_000);
  const calls = observe(
    [r.call('a', 'view_image', { path: 'a.png' }), r.output('a', [{ type: 'input_image', image_url: data }])],
    [r.call('b', 'x', {}), r.output('b', `data:image/png;base64,${data}`)],
    [r.call('c', 'x', {}), r.output('c', JSON.stringify({ data, mimeType: 'image/png' }))],
    r.response('image_generation_call', { id: 'd', result: data }),
  );
  expect(calls.map(({ output }) => output)).toEqual([
    '[image]',
    '[image]',
    '{"data":"[image]","mimeType":"image/png"}',
    '[image]',
  ]);
});

const PLAN = 'Take over the moon';
const FILE = '/tmp/sessiontail-plan-1.md';
const write = `cat > ${FILE} <<'EOF'\n${PLAN}\nEOF`;
const script = (source, item) => [r.custom('s', 'exec', source), item, r.output('s', PLAN)];

test.each([
  ['a Plan item', [r.item('Plan', { text: PLAN })]],
  ['a proposed_plan block', [r.answer(`Here:\n<proposed_plan>\n${PLAN}\n</proposed_plan>`)]],
  ['a plan tool', [r.call('a', 'save_plan', { plan: PLAN }, { namespace: 'mcp__x' }), r.output('a', PLAN)]],
  ['a patch', [r.custom('a', 'apply_patch', patch(`*** Add File: ${FILE}\n+${PLAN}`))]],
  ['a command', [run('a', write), run('b', `cat ${FILE}`), r.output('b', r.exited(0, PLAN))]],
  [
    'a process',
    [
      run('a', write),
      r.output('a', running('')),
      r.call('b', 'write_stdin', { session_id: 7, chars: PLAN }),
      r.output('b', running(PLAN)),
    ],
  ],
  ["a script's command", script(write, ran('exec-1', write, { aggregated_output: PLAN }))],
  [
    "a script's patch",
    script(
      `${FILE} ${PLAN}`,
      r.item('FileChange', { id: 'exec-1', changes: { [FILE]: { type: 'add', content: PLAN } } }),
    ),
  ],
  [
    "a script's plan tool",
    script(
      `tools.mcp__x__save_plan({plan: '${PLAN}'})`,
      r.item('McpToolCall', { id: 'exec-1', server: 'x', tool: 'save_plan', arguments: { plan: PLAN } }),
    ),
  ],
])('a plan from %s is in the plan record and nowhere else', (_, lines) => {
  const parsed = r.parseTurn(lines);
  expect(parsed.of('plan')).toMatchObject([{ text: PLAN }]);
  expect(JSON.stringify([parsed.records.filter(({ kind }) => kind !== 'plan'), parsed.states])).not.toContain(PLAN);
  expect(parsed.of('observation').filter(({ action }) => action !== 'plan')).toEqual([]);
});
