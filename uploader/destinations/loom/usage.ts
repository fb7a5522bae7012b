/** Token counts. Loom keeps the last row for each session and message id, so they can be corrected. */
import { clip } from '../../../parsers/caps.ts';
import type { JsonObject } from '../../../parsers/json.ts';
import { DeliveryError } from '../../destination.ts';
import { fitted } from './scope.ts';
import type { LoomSession, Of, Steps } from './session.ts';

const MAX_TOKENS = 1e8;

/** Where a response's row is. Loom partitions rows by `turnAt`, so that must not change. */
type Filed = [namespace: string, sessionId: string, turnAt: string];

export function* recordUsage(session: LoomSession, records: Of<'usage'>[]): Steps {
  const { id: sessionId, tenant } = session;
  if (sessionId === undefined || records.length === 0 || !session.isOn('LOOM_USAGE')) return;
  const turns = [];
  for (const usage of records) {
    const [namespace, owner, turnAt] = session.recall<Filed>(['usage', usage.id]) ?? [];
    const isHere = namespace === tenant.namespace && owner === sessionId;
    // A response can move to the session that it was copied from. Its old row is zeroed, or it would count twice.
    if (owner && !isHere)
      yield* post(session, { namespace, session_id: owner, turns: [{ ...names(usage), turn_at: turnAt }] });
    if (!isHere) session.remember(['usage', usage.id], [tenant.namespace, sessionId, usage.time] satisfies Filed);
    turns.push({ ...names(usage), turn_at: isHere ? turnAt : usage.time, ...counts(usage) });
  }
  yield* post(session, { session_id: sessionId, turns });
}

function* post(session: LoomSession, fields: JsonObject): Steps {
  const { recorded } = yield { op: 'cost.record_turns', body: { ...session.scope.identity, ...fields } };
  if (recorded === 0) throw new DeliveryError('retry', 'Loom took usage rows, but could not write them.');
}

/** An advisor's tokens come in another response's envelope, and must not replace its row. */
function names({ id, responseId, purpose, model }: Of<'usage'>): JsonObject {
  return { message_id: fitted((purpose !== 'advisor' && responseId) || id), model: clip(model || 'unknown', 128) };
}

function counts({ input, output, cacheRead, cacheWrite, cacheWrite1h }: Of<'usage'>): JsonObject {
  const all = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_creation_5m_tokens: cacheWrite - (cacheWrite1h ?? 0),
    cache_creation_1h_tokens: cacheWrite1h ?? 0,
  };
  return Object.fromEntries(Object.entries(all).map(([name, count]) => [name, Math.min(count, MAX_TOKENS)]));
}
