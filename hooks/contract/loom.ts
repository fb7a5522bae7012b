/** The duties that come with a Loom destination. The hook only relays them: the daemon decides. */
import type { Quote } from './prepared.ts';

/** Each duty's off-switch, by the name that Loom's own plugin gives it. */
export const LOOM_SWITCHES = {
  loomPrimer: 'LOOM_INJECT_CONTEXT',
  loomRecall: 'LOOM_PROMPT_RECALL',
  loomPointers: 'LOOM_PROMPT_PACK',
  loomShunt: 'LOOM_CODE_SHUNT',
  loomFileRules: 'LOOM_FILE_CONTEXT',
  loomBlastRadius: 'LOOM_BLAST_RADIUS',
  loomHints: 'LOOM_MENTOR_HINTS',
  loomTestGate: 'LOOM_TEST_GATE',
  loomValidateGate: 'LOOM_VALIDATE_GATE',
  loomHealth: 'LOOM_NAMESPACE_HEALTH',
};
export type LoomDuty = keyof typeof LOOM_SWITCHES;

export interface LoomQuestion {
  /** When the hook stops waiting, in epoch time. */
  untilMs: number;
  /** The session's own `LOOM_*` variables. */
  env: Record<string, string | undefined>;
  source?: string;
  prompt?: string;
  tool?: {
    name: string;
    action?: string;
    paths: string[];
    command?: string;
    input?: Record<string, unknown>;
    response?: unknown;
  };
}

/** The part of a duty's decision that the daemon may make. */
export interface Steer {
  inject?: { text: string; quotes: Quote[] };
  refuse?: string;
  tellUser?: string;
  detail?: Record<string, unknown>;
  outcome?: Record<string, unknown>;
}

export type LoomTopics = Record<LoomDuty, { question: LoomQuestion; answer: Steer }>;

/** `destination` is an entry of config, checked or not. A duty that would send text or paths needs full content. */
export function isSteering(destination: Record<string, unknown>, duty: LoomDuty): boolean {
  const { type, content, variables } = destination;
  return (
    type === 'loom' &&
    (content !== 'metadata' || /Primer|Hints|Health/.test(duty)) &&
    !isOff(Object(variables)[LOOM_SWITCHES[duty]])
  );
}

export function isOff(value: unknown): boolean {
  return /^\s*(off|false|0|no)\s*$/i.test(String(value));
}
