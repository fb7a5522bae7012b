import { describe, expect, test } from 'vitest';
import { call, failure, parse, result, user } from './claude-code-lines.ts';

const observe = (tool, input, reply) => parse(user('Go'), call('c', tool, input), reply).of('observation')[0];
const PNG = `iVBORw0KGgo${'A'.repeat(400)}`;

describe('tool calls', () => {
  test('results pair with their calls by id, in any order', () => {
    const lines = [call('a', 'Bash', { command: 'ls' }), call('b', 'Bash', { command: 'no' }), call('c', 'Bash', {})];
    expect(parse(...lines, failure('b', 'Exit code 127\nno'), result('a', 'x')).of('observation')).toMatchObject([
      { action: 'command', input: 'ls', status: 'ok', output: 'x', exitCode: 0, durationMs: 4000 },
      { status: 'error', exitCode: 127, durationMs: 2000 },
      { status: 'pending', output: null, exitCode: null, durationMs: null },
    ]);
  });

  test.each([
    ['denied', 'Not now', { permissionDecision: { decision: 'reject' } }],
    ['denied', "The user doesn't want to proceed with this tool use.", {}],
    ['denied', "Claude requested permissions to use Bash, but you haven't granted it yet.", {}],
    ['interrupted', "The user doesn't want to proceed", { toolCallEnded: 'stopped_during_run', toolDenialKind: 'x' }],
    ['interrupted', '[Request interrupted by user for tool use]', {}],
    ['error', 'cat: x: Permission denied', {}],
  ])('a call is %s after %j', (status, text, marks) => {
    expect(observe('Bash', { command: 'x' }, failure('c', text, marks))).toMatchObject({ status, exitCode: null });
  });

  test('a command in the background has no exit code', () => {
    expect(observe('Bash', {}, result('c', '', { toolUseResult: { backgroundTaskId: 'b' } })).exitCode).toBeNull();
  });

  test('a read keeps no body, and has one hash inside and outside a subagent', () => {
    const numbered = '     1→alpha\n     2→beta\n\n<system-reminder>Careful</system-reminder>';
    const bare = observe('Read', { file_path: '/a' }, result('c', numbered));
    const full = observe(
      'Read',
      { file_path: '/a' },
      result('c', numbered, { toolUseResult: { file: { content: 'alpha\nbeta' } } }),
    );
    expect(bare).toMatchObject({ paths: ['/a'], output: null, estimatedTokens: 3, contentHash: full.contentHash });
  });

  test('images and reminders stay out of input and output', () => {
    const image = { type: 'image', source: { data: PNG } };
    expect(observe('Read', {}, result('c', [image]))).toMatchObject({
      output: '[image]',
      contentHash: expect.any(String),
    });
    const reply = result('c', [image, { type: 'text', text: 'ok\n<system-reminder>x</system-reminder>' }]);
    expect(observe('mcp__ui__upload', { file: PNG }, reply)).toMatchObject({
      input: '{"file":"[image]"}',
      output: '[image]\nok',
    });
  });

  test('an edit counts lines from its patch, else from its arguments, and none if it failed', () => {
    const edit = { file_path: '/a', old_string: 'k\nold', new_string: 'k\nnew\nmore' };
    const patched = result('c', 'ok', { toolUseResult: { structuredPatch: [{ lines: [' k', '-a', '-b', '+c'] }] } });
    expect(observe('Edit', edit, result('c', 'ok'))).toMatchObject({
      linesAdded: 2,
      linesRemoved: 1,
      input: '-old\n+new\n+more',
    });
    expect(observe('MultiEdit', { edits: [edit, edit] }, result('c', 'ok')).linesAdded).toBe(4);
    expect(observe('Write', { content: 'k\nc\n' }, patched)).toMatchObject({ linesAdded: 1, linesRemoved: 2 });
    expect(observe('Edit', edit, failure('c', '<tool_use_error>No match</tool_use_error>'))).toMatchObject({
      linesAdded: 0,
      output: 'No match',
    });
  });

  test('to-do tools give their items', () => {
    const todos = [
      { content: 'A', status: 'completed' },
      { content: 'B', status: 'in_progress' },
    ];
    expect(observe('TodoWrite', { todos }, result('c', '')).todos).toEqual([
      { text: 'A', done: true },
      { text: 'B', done: false },
    ]);
    expect(observe('TaskCreate', {}, result('c', 'Task #2 created successfully: B')).todos).toEqual([
      { id: '2', text: 'B', done: false },
    ]);
    expect(observe('TaskUpdate', { taskId: '2', status: 'completed' }, result('c', '')).todos).toEqual([
      { id: '2', done: true },
    ]);
  });

  test('commits and pull requests come from the commands that made them', () => {
    const run = (command, output, toolUseResult) =>
      observe('Bash', { command }, result('c', output, { toolUseResult }));
    const url = 'https://github.com/acme/shop/pull/7';
    expect(run('git commit -m Fix', '[main abc1234] Fix').commit).toEqual({ sha: 'abc1234', subject: 'Fix' });
    expect(run('./release', '', { gitOperation: { commit: { sha: 'abc1234' } } }).commit).toEqual({ sha: 'abc1234' });
    expect(run('gh pr create', url).pullRequest).toBe(url);
    expect(run('cat log', '[main abc1234] Fix').commit).toBeUndefined();
  });

  test('a result that outlives the memory of its call still gives the status, and no text', () => {
    const calls = Array.from({ length: 300 }, (_, index) => call(`c${index}`, 'Read', {}));
    const { of, states } = parse(...calls, result('c0', 'body'));
    expect(of('observation')[0]).toMatchObject({ status: 'ok', output: null, seq: 1 });
    expect(states.at(-1).length).toBeLessThan(states[150].length * 1.1);
  });
});

describe('plans', () => {
  const file_path = '/home/dev/.claude/plans/calm-otter.md';

  test('plan text is in the plan record and in no observation', () => {
    const edited = { originalFile: 'TACTIC one', oldString: 'one', newString: '$& two' };
    const { of } = parse(
      call('w', 'Write', { file_path, content: 'TACTIC one' }),
      result('w', 'Created: TACTIC one'),
      call('x', 'ExitPlanMode', { plan: 'TACTIC one' }),
      failure('x', 'Rejected TACTIC one'),
      call('e', 'Edit', { file_path, old_string: 'TACTIC', new_string: 'TACTIC' }),
      result('e', 'TACTIC', { toolUseResult: edited }),
      call('r', 'Read', { file_path }),
      result('r', 'TACTIC'),
      call('b', 'Bash', { command: `echo TACTIC >> ${file_path}` }),
      result('b', 'TACTIC'),
    );
    expect(of('plan')).toMatchObject([{ text: 'TACTIC $& two', shared: false }]);
    expect(of('observation').map(({ action }) => action)).toEqual(Array(5).fill('plan'));
    expect(JSON.stringify(of('observation'))).not.toContain('TACTIC');
  });

  test('a search that quotes a plan file keeps no output', () => {
    expect(observe('Grep', { pattern: 'x' }, result('c', `${file_path}:1:TACTIC`)).output).toBeNull();
  });
});
