/** A usage record's fields are kept as columns, which SQL can sum. */
import type { Draft } from '../parsers/drafts.ts';
import type { UsageFields } from '../parsers/usage-record.ts';
import type { Store } from './database.ts';

const FIELDS = `'responseId', response_id, 'provider', provider, 'model', model, 'purpose', purpose, 'input', input,
  'output', output, 'cacheRead', cache_read, 'cacheWrite', cache_write, 'cacheWrite1h', cache_write_1h,
  'reasoning', reasoning, 'speed', speed, 'serviceTier', service_tier, 'webSearches', web_searches`;

/** The fields as JSON, given `records r`. */
export const USAGE_BODY = `(SELECT iif(inference_geo IS NULL, json_object(${FIELDS}),
  json_object(${FIELDS}, 'inferenceGeo', inference_geo)) FROM usage WHERE record = r.n)`;

const INSERT = 'INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING';

export function writeUsage(store: Store, record: number, thread: number, draft: Draft, usage: UsageFields): void {
  const values = [
    record,
    thread,
    draft.timeMs,
    draft.branch ?? null,
    usage.responseId,
    usage.provider,
    usage.model,
    usage.purpose,
    usage.speed,
    usage.serviceTier,
    usage.input,
    usage.output,
    usage.cacheRead,
    usage.cacheWrite,
    usage.cacheWrite1h,
    usage.reasoning,
    usage.webSearches,
    usage.inferenceGeo ?? null,
  ];
  // A REPLACE would not run the trigger that takes the old row out of the sums.
  const insert = store.sql(INSERT);
  if (insert.run(...values).changes > 0) return;
  store.sql('DELETE FROM usage WHERE record = ?').run(record);
  insert.run(...values);
}
