/**
 * Folds the drafts of one record. Owner and content are decided separately, each by a fixed ranking,
 * so neither file order, chunking nor a reread changes the result.
 */
import type { Draft } from './drafts.ts';
import type { UsageFields } from './records.ts';

/** Returns `held` amended by `draft`. Both have the same id. */
export function merge(held: Draft, draft: Draft): Draft {
  const owner = outranks(draft, held) ? draft : held;
  const advances = (draft.progress ?? 0) >= (held.progress ?? 0);
  const content = advances ? draft : held;
  return {
    id: held.id,
    kind: held.kind,
    thread: owner.thread,
    timeMs: owner.timeMs,
    timeInferred: owner.timeInferred,
    turnId: owner.turnId,
    seq: owner.seq,
    branch: owner.branch ?? (owner.thread.sessionId === held.thread.sessionId ? held.branch : undefined),
    claim: owner.claim,
    progress: content.progress,
    lapse: content.lapse ?? held.lapse,
    partial: held.partial && draft.partial,
    fields: mergeFields(held, draft, advances),
  } as Draft;
}

function mergeFields(held: Draft, draft: Draft, advances: boolean): Draft['fields'] {
  if (held.kind === 'usage' && draft.kind === 'usage') return mergeUsage(held.fields, draft.fields);
  // Sharing is the user's decision, and outlasts revisions of the text.
  if (held.kind === 'plan' && held.fields.shared) return advances ? { ...draft.fields, shared: true } : held.fields;
  if (advances) return { ...held.fields, ...draft.fields } as Draft['fields'];
  return held.partial ? ({ ...draft.fields, ...held.fields } as Draft['fields']) : held.fields;
}

/** Streams repeat a response with growing counts, and forks copy it with zeroed ones: keep each maximum. */
function mergeUsage(held: Partial<UsageFields>, draft: Partial<UsageFields>): Partial<UsageFields> {
  const merged: Record<string, unknown> = { ...held };
  for (const [name, value] of Object.entries(draft)) {
    const known = merged[name];
    merged[name] = typeof known === 'number' && typeof value === 'number' ? Math.max(known, value) : (known ?? value);
  }
  return merged;
}

function outranks(draft: Draft, held: Draft): boolean {
  const order =
    (draft.claim ?? 0) - (held.claim ?? 0) ||
    Number(draft.timeInferred ?? false) - Number(held.timeInferred ?? false) ||
    // A time is inferred once: a later guess never replaces the first.
    (draft.timeInferred ? 0 : draft.timeMs - held.timeMs) ||
    compare(draft.thread.sessionId ?? '', held.thread.sessionId ?? '') ||
    compare(draft.thread.subagentId ?? '', held.thread.subagentId ?? '') ||
    (draft.seq ?? 0) - (held.seq ?? 0);
  return order < 0;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
