/** Runs a loop's validator, with no shell and for a limited time. */
import { cap } from '../../../parsers/caps.ts';

export interface Validation {
  verdict: 'passed' | 'failed' | 'timed-out' | 'not-started';
  /** Both of its streams, redacted and cut. */
  output: string;
}

const PASS = 'VALIDATION: PASS';
/** Far more than is shown, so that a secret split by this first cut is never shown. */
const HELD_CHARS = 200_000;
const SHOWN_CHARS = 5000;
/** A process that it left behind may hold its output open. */
const AFTER_EXIT_MS = 200;

export async function validate(
  command: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; timeoutMs: number },
): Promise<Validation> {
  const { redactSecrets } = await import('../../../parsers/redact.ts');
  const { spawn } = process.getBuiltinModule('node:child_process');
  const windows = process.platform === 'win32';
  const [program = '', ...args] = windows && command[0]?.endsWith('.sh') ? ['bash', ...command] : command;
  const { cwd, env, timeoutMs } = options;
  let output = '';
  let passed = false;

  const ending = await new Promise<'exited' | 'timed-out' | 'not-started'>((resolve) => {
    const child = spawn(program, args, {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: !windows,
      windowsHide: true,
    });
    // It leads a process group of its own, which goes when the hook does, however that comes about.
    process.once('exit', () => {
      try {
        if (child.pid) process.kill(windows ? child.pid : -child.pid, 'SIGKILL');
      } catch {
        // Nothing of it is left.
      }
    });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(0));
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        passed ||= (output.slice(-PASS.length) + chunk).includes(PASS);
        output = cap(output + chunk, HELD_CHARS);
      });
    setTimeout(resolve, timeoutMs, 'timed-out');
    child.on('error', () => resolve('not-started')).on('close', () => resolve('exited'));
    child.on('exit', () => setTimeout(resolve, AFTER_EXIT_MS, 'exited'));
  }).catch(() => 'not-started' as const);

  const verdict = ending !== 'exited' ? ending : passed ? 'passed' : 'failed';
  // Measured with the indent that the fence adds to each line, or the fence would cut the report's end.
  const indented = redactSecrets(output.trim()).replaceAll('\n', '\n  ');
  return { verdict, output: cap(indented, SHOWN_CHARS).replaceAll('\n  ', '\n') };
}
