// Each default hook, run through the launcher that `install` writes, against an empty Node start, interleaved so that the machine's load falls on all alike.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { healthPath, primerPath } from '../../machine/home.ts';
import { writeState } from '../../machine/private-files.ts';

const ROUNDS = 101;
const PROMPT = 'The cart total in src/cart.js ignores quantity, and the token check in auth.ts fails. Fix both.';
const URL = 'https://example.com/acme/shop/issues/1234';
const COMMIT = 'It broke in 9f2c41d7be0a43c58e61f0d2a7b35c94e8d1607a.';

/** Run from the project's root, after a build. */
export async function benchHooks(): Promise<void> {
  const user = mkdtempSync(join(tmpdir(), 'st-bench-'));
  try {
    const cases = prepare(user);
    for (let round = 0; round < ROUNDS; round++) {
      for (const { name, command, payload, prints, timesMs } of cases) {
        const input = JSON.stringify({ session_id: `session-${round}`, cwd: join(user, 'shop'), ...payload });
        const startMs = performance.now();
        const { status, stdout } = spawnSync(command[0], command.slice(1), { input, env: environment(user) });
        timesMs.push(performance.now() - startMs);
        if (status !== 0 || (prints ? !stdout.includes(prints) : stdout.length > 0))
          throw new Error(`${name} exited ${status} and printed: ${stdout}`);
      }
    }
    const medians = cases.map(({ timesMs }) => timesMs.sort((a, b) => a - b)[ROUNDS >> 1]);
    console.log(`Hooks, median of ${ROUNDS} runs, and its ratio to an empty Node start`);
    for (const [at, { name }] of cases.entries())
      console.log(
        `  ${name.padEnd(28)} ${medians[at].toFixed(1).padStart(6)} ms  ${(medians[at] / medians[0]).toFixed(2)}×`,
      );
  } finally {
    rmSync(user, { recursive: true, force: true });
  }
}

const environment = (user) => ({ HOME: user, USERPROFILE: user });

/** Installs the hook for Claude Code in a user's home, and returns the words that run it. */
export function installHook(user) {
  execFileSync(process.execPath, [resolve('dist/sessiontail.js'), 'install', '--no-start', 'claude-code'], {
    env: environment(user),
  });
  return [join(user, '.sessiontail/bin/sessiontail-hook'), 'claude-code'];
}

/** An installed launcher, and the files that a running daemon leaves, so that the primer has its full work to do. */
function prepare(user) {
  const home = join(user, '.sessiontail');
  mkdirSync(join(user, 'shop/.git'), { recursive: true });
  mkdirSync(join(user, 'shop/src'));
  writeFileSync(join(user, 'shop/.git/HEAD'), 'ref: refs/heads/branch-0\n');
  writeFileSync(join(user, 'shop/.git/config'), '[remote "origin"]\n\turl = git@example.com:acme/shop.git\n');
  writeFileSync(join(user, 'empty.cjs'), '');
  const quote = { writer: 'codex', text: `${PROMPT}\n`.repeat(12), recordId: 'id' };
  const briefs = Array.from({ length: 20 }, (_, n) => ({
    ...quote,
    recordId: `id${n}`,
    title: 'Fix the cart',
    sessionId: `s${n}`,
    branch: `branch-${n}`,
    timeMs: 0,
  }));
  writeState(home, primerPath(home, 'example.com/acme/shop'), JSON.stringify({ briefs, notes: [quote, quote] }));
  writeState(home, healthPath(home), JSON.stringify({ pid: process.pid, problems: [] }));

  const command = installHook(user);
  const file_path = join(user, 'shop/src/cart.js');
  const tool = (tool_name, tool_input) => ({ hook_event_name: 'PreToolUse', tool_name, tool_input });
  return [
    { name: 'empty Node start', command: [process.execPath, join(user, 'empty.cjs')] },
    { name: 'session start, with a brief', command, payload: { hook_event_name: 'SessionStart' }, prints: PROMPT },
    { name: 'prompt', command, payload: { hook_event_name: 'UserPromptSubmit', prompt: PROMPT } },
    {
      name: 'prompt with a link',
      command,
      payload: { hook_event_name: 'UserPromptSubmit', prompt: `${PROMPT} ${URL}` },
    },
    {
      name: 'prompt, scanned in full',
      command,
      payload: { hook_event_name: 'UserPromptSubmit', prompt: `${PROMPT} ${COMMIT}` },
    },
    { name: 'file read', command, payload: tool('Read', { file_path }) },
    {
      name: 'file write of 12 KB',
      command,
      payload: tool('Write', { file_path, content: 'if (cart) total += price("item");\n'.repeat(320) }),
    },
    {
      name: 'shell command',
      command,
      payload: tool('Bash', { command: 'cd src && npm test -- "cart" 2>&1 | tail -20' }),
    },
    { name: 'command that needs Node', command, payload: tool('Bash', { command: 'ssh build-host uptime' }) },
  ].map((entry) => ({ ...entry, timesMs: [] }));
}
