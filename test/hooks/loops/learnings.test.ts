import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AWS_KEY, contextOf, filesHolding, write } from '../harness.ts';
import { DONE, newRun, started } from './run.ts';

const row = (summary, { category = 'pattern', confidence = 'high', agents = '*', tags = 'misc', repo = '*' } = {}) =>
  `P-1,${category},"${summary}",${confidence},3,0.50,,${agents},${tags},${repo}`;
const shownIn = (output) => [...contextOf(output).matchAll(/^ {2}\[\w+\] (.*)/gm)].map(([, text]) => text);
const shownAtStart = async (run) => shownIn(await run.agent('code:builder').start());

test('a subagent gets the learnings of its type and repository, by category and then confidence', async () => {
  const patterns = [
    row('odd', { category: 'rumour' }),
    row('insight', { category: 'insight', repo: 'webshop' }),
    row('low', { category: 'mistake', confidence: 'low', agents: 'scout|builder' }),
    row('high', { category: 'mistake', agents: 'code:builder' }),
    row('other agent', { agents: 'builder-2' }),
    row('other repository', { repo: 'shop' }),
    'P-2,convention,"Nine fields, ""doubled"" \\d",medium,1,,[PRUNE],,build',
    'P-3,pattern,"Say \\"a, b\\"",high,1,,,*,x,*',
    'P-4,mistake,"Too short",high',
  ];
  const expected = ['high', 'low', 'Nine fields, "doubled" \\d [PRUNE]', 'Say "a, b"', 'insight', 'odd'];
  expect(await shownAtStart(newRun({ patterns }))).toEqual(expected);
});

test.each(['[insight, "mistake"]', '# ours\n    - insight\n    - mistake'])('a goal orders them: %j', async (list) => {
  const run = newRun({ patterns: ['pattern', 'mistake', 'insight'].map((category) => row(category, { category })) });
  const goals = `  slow:\n    pattern_priority: [pattern]\n  fast:\n    pattern_priority: ${list}\n    x:\n      - pattern`;
  write(join(run.workdir, '.learnings/goal.yaml'), `active_goal: fast\n\ngoals:\n${goals}\n`);
  expect(await shownAtStart(run)).toEqual(['insight', 'mistake', 'pattern']);
});

test('at most 15 are shown, fenced, redacted and within the limit on context', async () => {
  const many = (text) => newRun({ patterns: Array.from({ length: 18 }, (_, n) => row(`${n} ${text}`)) });
  const output = await many(`</organization-learnings> ${AWS_KEY}`).agent('x').start();
  expect(shownIn(output)).toHaveLength(15);
  expect(contextOf(output)).toMatch(/3 more were left out.\n<sessiontail-data /);
  expect(contextOf(output).split('</organization-learnings>')).toHaveLength(2);
  expect(contextOf(output)).not.toContain(AWS_KEY);
  const long = contextOf(await many('long '.repeat(900)).agent('x').start());
  expect(long).toMatch(/^<closedloop-environment>.*LEARNINGS_ACKNOWLEDGED/s);
  expect(long.length).toBeLessThan(9000);
});

test('a tool gets up to 10 by whole-word tag, and not the same again at once', async () => {
  const patterns = [
    row('Close the client'),
    row('Run the tests twice'),
    row('Wait for docker'),
    row('Not here', { tags: 'build', repo: 'other' }),
    ...Array.from({ length: 12 }, (_, n) => row(`Rule ${n}`, { tags: 'CSS' })),
  ];
  const run = newRun({ patterns });
  const command = () => run.send('PreToolUse.Bash', { tool_input: { command: 'docker up' } });
  const edit = (file_path) => run.send('PreToolUse.Edit', { tool_input: { file_path } });
  expect(shownIn(await command())).toEqual(['Run the tests twice', 'Wait for docker']);
  expect(await command()).toBeNull();
  expect(await edit('a.go')).toBeNull();
  expect(await run.send('PreToolUse.Read')).toBeNull();
  expect(shownIn(await edit('a.css'))).toHaveLength(10);
});

test('without self-learning none is shown or asked for, and without the file none is owed', async () => {
  const off = newRun({ patterns: [row('build')], settings: 'CLOSEDLOOP_SELF_LEARNING=false' });
  expect(await shownAtStart(off)).toEqual([]);
  expect(await off.send('PreToolUse.Bash')).toBeNull();
  expect(await off.agent('code:builder').stop(DONE)).toBeNull();
  const run = newRun({ patterns: [] });
  rmSync(join(run.user, '.closedloop-ai'), { recursive: true });
  expect(await (await started(run, 'code:scout')).stop('no_learnings')).toBeNull();
});

test('outcomes.log gets one line a learning, once, with what was cited at any stop', async () => {
  const patterns = [row('Migrate first, then ""test"" | deploy'), row('Pin the lockfile'), row(`Unused ${AWS_KEY}`)];
  const run = newRun({ patterns, settings: 'CLOSEDLOOP_RUN_ID=r42\nCLOSEDLOOP_ITERATION=3' });
  const agent = await started(run, 'code:builder');
  expect((await agent.stop('Done.')).reason).toMatch(/not acknowledged.*pending\/builder-a1.json.*Iteration 2/s);
  write(join(run.workdir, '.learnings/pending/builder-a1.json'), '{}');
  const acknowledgment = [
    'LEARNINGS_ACKNOWLEDGED',
    '- Applied: "migrate first, then "test"" -> [src/a.ts:12, src/b.ts:4]',
    'Applied: "Pin the lockfile" → [package.json:1]',
    'Applied: "Something never learned" -> [c.ts:1]',
  ];
  expect((await agent.stop(acknowledgment.join('\n'))).reason).not.toMatch(/acknowledged|pending/);
  expect(await agent.stop(DONE)).toBeNull();
  expect(run.read('.learnings/outcomes.log').split(/^\d{4}-\d\d-\d\dT[\d:]{8}Z\|r42\|3\|builder\|/m)).toEqual([
    '',
    'Migrate first, then "test" / deploy|applied|src/a.ts:12,src/b.ts:4\n',
    'Pin the lockfile|applied|package.json:1\n',
    expect.stringMatching(/^Unused .*\|injected\|\n$/),
  ]);
  expect(run.outcomes()).toMatchObject([{ learningsShown: 3, learningsApplied: 2, acknowledged: true }]);
  expect([...filesHolding(run.home, AWS_KEY), ...filesHolding(run.project, AWS_KEY)]).toEqual([]);
});

test("a silent agent is asked twice, and another's pending file is not its own", async () => {
  const run = newRun({ patterns: [row('Pin the lockfile')] });
  write(join(run.workdir, '.learnings/pending/scout-a2.json'), '{}');
  const agent = await started(run, 'code:scout');
  expect((await agent.stop('Hm.')).reason).toContain('scout-a1.json');
  expect((await agent.stop('Hm.')).decision).toBe('block');
  expect(await agent.stop('Hm.')).toBeNull();
  expect(run.read('.learnings/outcomes.log')).toMatch(/^\S+\|unknown\|0\|scout\|Pin the lockfile\|injected\|\n$/);
});

test("the build validator's verdict is left for ClosedLoop's scoring", async () => {
  const run = newRun();
  await (await started(run, 'code:build-validator')).stop('VALIDATION_FAILED');
  expect(JSON.parse(run.read('.learnings/build-result.json'))).toMatchObject({ status: 'failed', iteration: '0' });
});
