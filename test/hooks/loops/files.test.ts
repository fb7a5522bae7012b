import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contextOf, write } from '../harness.ts';
import { DONE, newRun, SESSION, started } from './run.ts';

const PATTERNS = ['P-1,pattern,"Pin the lockfile",high,1,,,*,x,*'];

test("a session is mapped from its client's process, and leaves nothing when it ends", async () => {
  const run = newRun();
  const cwd = run.checkout('plain');
  await run.send('SessionStart.startup', { cwd }, { env: { CLAUDE_PID: '4242' } });
  await run.send('SessionStart.startup', { cwd });
  for (const pid of [4242, process.pid])
    expect(readFileSync(join(cwd, `.closedloop-ai/pid-${pid}.session`), 'utf8')).toBe(`${SESSION}\n`);
  await run.send('SessionEnd.other', { cwd });
  expect(readdirSync(cwd)).toEqual(['.git']);
});

test('an ending session removes what is dead or old, and spares live sessions', async () => {
  const run = newRun();
  const state = join(run.project, '.closedloop-ai');
  await started(run, 'code:builder');
  expect(run.read('.agent-types/a1')).toMatch(/^code:builder\|builder\|\d{4}/);
  write(join(run.workdir, '.agent-types/theirs'), '');
  write(join(state, `pid-${spawnSync(process.execPath, ['-v']).pid}.session`), 'dead');
  write(join(state, `pid-${process.pid}.session`), 'live');
  for (const id of ['live', 'old', 'recent']) write(join(state, `session-${id}.workdir`), '.');
  for (const id of ['live', 'old']) utimesSync(join(state, `session-${id}.workdir`), 1, 1);
  await run.send('SessionEnd.other');
  const kept = ['env', `pid-${process.pid}.session`, 'session-live.workdir', 'session-recent.workdir'];
  expect(readdirSync(state).sort()).toEqual(kept);
  expect(readdirSync(join(run.workdir, '.agent-types'))).toEqual(['theirs']);
});

test('nothing is written or removed through a link', async () => {
  const run = newRun({ patterns: PATTERNS });
  const outside = join(run.user, 'outside');
  write(join(outside, 'file'), 'mine');
  utimesSync(join(outside, 'file'), 1, 1);
  mkdirSync(join(run.workdir, '.learnings'));
  for (const name of ['.learnings/outcomes.log', '../.closedloop-ai/env', '../.closedloop-ai/learnings-builder'])
    symlinkSync(join(outside, 'file'), join(run.workdir, name));
  linkSync(join(outside, 'file'), join(run.workdir, 'perf.jsonl'));
  symlinkSync(outside, join(run.workdir, '.agent-types'));
  const linked = run.checkout('linked');
  symlinkSync(outside, join(linked, '.closedloop-ai'));

  await run.send('SessionStart.startup', { cwd: linked });
  const output = await (await started(run, 'code:builder')).stop(`LEARNINGS_ACKNOWLEDGED: no_learnings ${DONE}`);
  expect(output).toEqual({ systemMessage: expect.stringContaining('outcomes.log was not written') });
  await run.send('SessionEnd.other');
  expect(readdirSync(outside)).toEqual(['file']);
  expect(readFileSync(join(outside, 'file'), 'utf8')).toBe('mine');
});

test.each([false, true])('a work folder outside the repository needs trust (trusted: %s)', async (trusted) => {
  const run = newRun({ hooks: { trustedRepositories: trusted ? ['~/shop'] : [] } });
  symlinkSync(run.plugin, join(run.project, 'away'));
  write(run.mapping, 'away');
  const output = await run.agent('code:builder').start();
  expect(existsSync(join(run.plugin, '.agent-types'))).toBe(trusted);
  expect(trusted ? contextOf(output) : output.systemMessage).toContain(trusted ? run.plugin : 'outside the repository');
});

test('only file tools that resolve into the state folder are allowed, and only by choice', async () => {
  const run = newRun({ hooks: { loopAutoAllow: true } });
  const state = join(run.project, '.closedloop-ai');
  symlinkSync(run.plugin, join(state, 'out'));
  symlinkSync(join(run.user, 'absent'), join(state, 'dangling'));
  linkSync(join(run.plugin, 'scripts/loop-agents.json'), join(state, 'hard'));
  write(join(state, 'check.sh'), '');
  chmodSync(join(state, 'check.sh'), 0o755);
  const decision = async (name, tool_input, on = run) =>
    (await on.send(`PreToolUse.${name}`, { tool_input }))?.hookSpecificOutput.permissionDecision;

  const allowed = ['/new/notes.md', '/plan.json'].map((name) => state + name);
  allowed.push(join(run.workdir, '.closedloop-ai/table.md'));
  const asked = [
    '/../a',
    '-2/a',
    '/out/a',
    '/out/../a',
    '/dangling',
    '/hard',
    '/check.sh',
    '/Config.env',
    '/.git/config',
  ]
    .map((name) => state + name)
    .concat(run.mapping, join(run.user, '.closedloop-ai/a'));
  const decisions = await Promise.all([...allowed, ...asked].map((file_path) => decision('Write', { file_path })));
  expect([...allowed, ...asked].filter((_, at) => decisions[at] === 'allow')).toEqual(allowed);
  expect(await decision('Read', { file_path: run.mapping })).toBe('allow');
  expect(await decision('Bash', { command: `ls ${state}/`, path: allowed[1] })).toBeUndefined();
  const off = newRun();
  expect(await decision('Read', { file_path: off.mapping }, off)).toBeUndefined();
});
