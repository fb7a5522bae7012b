/**
 * Folds the drafts of one record. Owner and content are decided separately, each by a fixed ranking,
 * so neither file order, chunking nor a reread changes the result.
 */
import type { Draft } from './drafts.ts';
import type { UsageFields } from './records.ts';

/** Returns `held` amended by `draft`. Both have the same id. */
export function merge(held: Draft, draft: Draft): Draft {
  const owner = outranks(draft, held) ? draft : held;
  const lead = (draft.progress ?? 0) - (held.progress ?? 0);
  // A reread must not reopen what idleness closed.
  const advances = lead > 0 || (lead === 0 && (held.partial === true || isOpen(held) || !isOpen(draft)));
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
    cwd: owner.cwd,
    claim: owner.claim,
    progress: content.progress,
    lapse: content.lapse ?? held.lapse,
    partial: held.partial && draft.partial,
    fields: mergeFields(held, draft, advances),
  } as Draft;
}

/** True for a turn that has not ended, and a call that has no result. */
export function isOpen(draft: Draft): boolean {
  if (draft.kind === 'turn') return draft.fields.outcome === 'open';
  return draft.kind === 'observation' && draft.fields.status === 'pending';
}

/** What an open record becomes when its session goes quiet. Later lines can still amend it. */
export function lapsed(draft: Draft): Draft {
  if (!isOpen(draft)) return draft;
  const closing = draft.kind === 'turn' ? { outcome: draft.lapse ?? 'interrupted' } : { status: 'unknown' };
  return { ...draft, fields: { ...draft.fields, ...closing } } as Draft;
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
  // A client can say on a later line that a response was a compaction.
  if (draft.purpose === 'compaction') merged['purpose'] = draft.purpose;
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
