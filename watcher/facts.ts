/** What transcripts say about a thread as a whole. Every field is a minimum, maximum or set, so order never matters. */
import type { FactName } from '../parsers/drafts.ts';

export type Ranked<Value> = [rank: number, value: Value];

export interface Facts {
  named?: Partial<Record<Exclude<FactName, 'pullRequest'> | 'cwd', Ranked<string>>>;
  pullRequests?: string[];
  firstMs?: number;
  lastMs?: number;
  /** Like `lastMs`, but never in the future, which a wrong clock can put a line in. */
  activeMs?: number;
  endedMs?: number;
}

const MAX_PULL_REQUESTS = 20;

export function addFact(facts: Facts, name: FactName | 'cwd', value: string, rank: number): void {
  if (name === 'pullRequest') {
    facts.pullRequests = [...new Set([...(facts.pullRequests ?? []), value])].sort().slice(-MAX_PULL_REQUESTS);
    return;
  }
  const named = (facts.named ??= {});
  const held = named[name];
  if (!held || rank > held[0] || (rank === held[0] && value > held[1])) named[name] = [rank, value];
}

export function addFacts(facts: Facts, more: Facts): void {
  for (const [name, [rank, value]] of Object.entries(more.named ?? {})) addFact(facts, name as FactName, value, rank);
  for (const url of more.pullRequests ?? []) addFact(facts, 'pullRequest', url, 0);
  if (more.firstMs !== undefined) facts.firstMs = Math.min(facts.firstMs ?? Infinity, more.firstMs);
  for (const name of ['lastMs', 'activeMs', 'endedMs'] as const) {
    if (more[name] !== undefined) facts[name] = Math.max(facts[name] ?? 0, more[name]);
  }
}
