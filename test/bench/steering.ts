// Each Loom duty through the installed launcher, the daemon and a loopback stand-in, against an empty Node start, interleaved.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { socketPath } from '../../machine/home.ts';
import { CART, makeShop } from '../real/loom/shop.ts';
import { withReads } from '../support/loom/reads.ts';
import { LoomStandIn } from '../support/loom/server.ts';
import { Session } from '../support/transcript.ts';
import { installHook } from './hooks.ts';

const ROUNDS = 51;
const TARGET = 1.5;

/** Run from the project's root, after a build. */
export async function benchSteering(): Promise<void> {
  const user = mkdtempSync(join(tmpdir(), 'st-bench-'));
  const env = { PATH: process.env.PATH, HOME: user, USERPROFILE: user };
  const loom = withReads(await new LoomStandIn().start());
  let daemon;
  try {
    const { cases, sessions } = prepare(user, loom);
    daemon = spawn(process.execPath, [resolve('dist/sessiontail.js'), 'watch', '--quiet'], { env, stdio: 'ignore' });
    while (daemon.exitCode === null && !existsSync(socketPath(join(user, '.sessiontail')))) await sleep(20);
    // A session is told most things once, so each round is a new one.
    for (const session of sessions) {
      for (const { name, command, payload, prints, timesMs } of cases) {
        const startMs = performance.now();
        const run = promisify(execFile)(command[0], command.slice(1), { env });
        run.child.stdin.on('error', () => {}).end(JSON.stringify({ ...session, ...payload }));
        const { stdout } = await run;
        timesMs.push(performance.now() - startMs);
        if (prints ? !prints.test(stdout) : stdout) throw new Error(`${name} printed: ${stdout || 'nothing'}`);
      }
    }
    const medians = cases.map(({ timesMs }) => timesMs.sort((a, b) => a - b)[ROUNDS >> 1]);
    console.log(`Loom duties, median of ${ROUNDS} runs, and its ratio to an empty Node start (target ${TARGET}×)`);
    for (const [at, { name }] of cases.entries()) {
      const ratio = medians[at] / medians[0];
      const verdict = ratio > TARGET ? '  over the target' : '';
      console.log(`  ${name.padEnd(28)} ${medians[at].toFixed(1).padStart(6)} ms  ${ratio.toFixed(2)}×${verdict}`);
    }
  } finally {
    if (daemon?.kill()) await once(daemon, 'close');
    loom.stop();
    rmSync(user, { recursive: true, force: true });
  }
}

function prepare(user, loom) {
  const write = (file, text) => {
    mkdirSync(dirname(join(user, file)), { recursive: true });
    writeFileSync(join(user, file), text);
    return join(user, file);
  };
  const destinations = [loom.destination({ since: '2999-01-01' })];
  write('.sessiontail/config.json', JSON.stringify({ destinations, hooks: { startDaemon: false } }));
  const { cwd, write: change } = makeShop(join(user, 'shop'));
  const edit = ['Edit', { file_path: change('src/cart.ts', CART.replace('0', '1')), old_string: '0', new_string: '1' }];
  const sessions = Array.from({ length: ROUNDS }, () => {
    const session = new Session({ cwd });
    const remember = session.tool('mcp__loom__loom_memory_set', { memory_key: 'rounding' });
    const lines = [session.prompt('Fix the cart'), ...session.tool(...edit), ...remember, session.reply('Done.')];
    const path = write(session.file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    return { session_id: session.id, transcript_path: path, cwd };
  });

  const command = installHook(user);
  const call = (hook_event_name, tool_name, tool_input, tool_response) => ({
    hook_event_name,
    tool_name,
    tool_input,
    tool_response,
  });
  const hooks = [
    ['primer', { hook_event_name: 'SessionStart' }, /kept in cents/],
    [
      'recall and pointers',
      { hook_event_name: 'UserPromptSubmit', prompt: 'Why is the total wrong?' },
      /half up.*cartTotal/,
    ],
    ['read, passed', call('PreToolUse', 'Read', { file_path: 'src/edge.ts' })],
    ['read, denied', call('PreToolUse', 'Read', { file_path: 'src/big.ts' }), /code\.outline/],
    ['shell search, denied', call('PreToolUse', 'Bash', { command: 'rg -n cartTotal src' }), /code\.symbol/],
    ['issue search, denied', call('PreToolUse', 'Bash', { command: 'gh search issues cart' }), /#41/],
    ['file rules', call('PreToolUse', ...edit), /floats/],
    ['blast radius', call('PostToolUse', ...edit), /callers/],
    ['hint', call('PostToolUse', 'mcp__loom__loom_search', {}, { hint: 'Try the index' }), /Try the index/],
    ['both gates, and health', { hook_event_name: 'Stop' }, /vitest run.*open_conflict.*double_encoded/],
  ].map(([name, payload, prints]) => ({ name, command, payload, prints }));
  const cases = [{ name: 'empty Node start', command: [process.execPath, write('empty.cjs', '')] }, ...hooks];
  return { cases: cases.map((entry) => ({ ...entry, timesMs: [] })), sessions };
}
