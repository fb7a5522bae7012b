/** A hook records what it did by appending to a log that the daemon tails. It never opens the store. */
import { asArray } from '../parsers/json.ts';
import { signalsPath } from './contract/paths.ts';
import type { Context, Detail } from './duty.ts';
import type { HookEvent } from './event.ts';
import { appendState } from './state.ts';

export interface Signal {
  signal: 'injected' | 'blocked' | 'outcome';
  detail: Detail;
}

const PATTERN_TIMEOUT_MS = 100;

export async function writeSignals(signals: Signal[], event: HookEvent, { home, config }: Context): Promise<void> {
  const { redactSecrets } = await import('../parsers/redact.ts');
  const cwd = mayMatch(asArray(config.file['redact']), event.cwd) ? undefined : redactSecrets(event.cwd);
  const { client: agent, sessionId, subagentId } = event;
  const timeMs = Date.now();
  const lines = signals.map((signal) => {
    const id = `${timeMs.toString(36)}-${process.pid.toString(36)}-${Math.random().toString(36).slice(2)}`;
    return JSON.stringify({ id, timeMs, agent, sessionId, subagentId, cwd, ...signal });
  });
  appendState(home, signalsPath(home, sessionId), lines.join('\n'));
}

/**
 * The daemon's linear-time engine is too large for a hook, so the user's patterns run on the built-in one, under a
 * time limit. A pattern that it cannot read or finish counts as a match.
 */
function mayMatch(patterns: unknown[], text: string): boolean {
  if (patterns.length === 0) return false;
  // The two engines read these differently: \A, \z, \Q, \pL and [[:alpha:]].
  if (patterns.some((pattern) => /\\[AzQpP]|\[:/.test(String(pattern)))) return true;
  const test = `${JSON.stringify(patterns)}.some((pattern) => new RegExp(pattern).test(${JSON.stringify(text)}))`;
  try {
    return process.getBuiltinModule('node:vm').runInThisContext(test, { timeout: PATTERN_TIMEOUT_MS }) === true;
  } catch {
    return true;
  }
}
