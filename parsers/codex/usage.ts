/** One usage record per response, from `token_usage_record` where a file has them and else from `token_count`. */
import { remember } from '../calls.ts';
import type { Sink } from '../drafts.ts';
import type { LineProblem } from '../format.ts';
import { asCount, asName, asObject, asString, type JsonObject } from '../json.ts';
import { codexLimits } from '../limit-readings.ts';
import { amendmentAt, draftAt, idFromKey, idFromPosition, type CodexState } from './state.ts';
import { placeRecord } from './turns.ts';

const MAX_WITHOUT_MODEL = 128;

export function readUsageRecord(record: JsonObject, state: CodexState, sink: Sink): LineProblem | undefined {
  if ((asName(record.thread_id) ?? state.threadId) !== state.threadId) return;
  const usage = asObject(record.usage);
  if (!usage) return { skipped: 'usage record without counts' };
  state.hasUsageRecords = true;
  // After a model switch, 0.177 names the new model for the compaction that it sent to the old one.
  const model = state.awaitsContext ? undefined : asName(record.model);
  const responseId = asName(record.response_id);
  return report(usage, responseId, model, state, sink, isReused(responseId, record, state));
}

/** A relay can give every response one id. The thread's total then shows that a record is no repeat of the last. */
function isReused(responseId: string | undefined, record: JsonObject, state: CodexState): boolean {
  const total = runningTotalOf(asObject(record.thread_token_usage ?? record.usage) ?? {});
  const [lastId, lastTotal] = state.lastResponse ?? [];
  state.lastResponse = responseId === undefined ? undefined : [responseId, total];
  return responseId !== undefined && responseId === lastId && total !== lastTotal;
}

export function runningTotalOf(totals: JsonObject): number {
  return (asCount(totals.input_tokens) ?? 0) + (asCount(totals.output_tokens) ?? 0);
}

/** Codex repeats `token_count`, so only a line whose running total has changed stands for a new response. */
export function readTokenCount(event: JsonObject, state: CodexState, sink: Sink): LineProblem | undefined {
  reportLimits(event, state, sink);
  const info = state.hasUsageRecords ? undefined : asObject(event.info);
  const totals = asObject(info?.total_token_usage);
  if (!totals) return;
  const total = runningTotalOf(totals);
  if (total === state.runningTotal) return;
  state.runningTotal = total;
  const last = asObject(info?.last_token_usage);
  // A count with neither input nor output is an estimate of the context's size.
  if (!last || state.inheriting || state.totalInherited || (!last.input_tokens && !last.output_tokens)) return;
  return report(last, undefined, undefined, state, sink);
}

/** A fork's copy of its parent's lines has new times, which would make old readings look fresh. */
function reportLimits(event: JsonObject, { thread, timeMs, timeInferred, inheriting }: CodexState, sink: Sink): void {
  const limits = asObject(event.rate_limits);
  const readings = limits && !inheriting && !timeInferred ? codexLimits(limits, timeMs) : [];
  if (readings.length > 0) sink.fact(thread, { name: 'rateLimits', value: JSON.stringify(readings), timeMs });
}

/** Takes a `web_search_call`, which comes before its response's usage. Opening a page and finding in it are free. */
export function countWebSearch(call: JsonObject, state: CodexState): void {
  if (call.status !== 'failed' && asObject(call.action)?.type === 'search')
    state.webSearches = (state.webSearches ?? 0) + 1;
}

/** Codex says that a response was a compaction only afterwards. */
export function markCompaction(compacted: JsonObject, state: CodexState, sink: Sink): void {
  const responseId = asName(compacted.compaction_response_id);
  // A summary with text was written by the latest response. One made on the server has no usage line to mark.
  const isLatest = responseId ? responseId === state.lastResponse?.[0] : asString(compacted.message);
  const id = (isLatest && state.lastUsageId) || (responseId && idFromKey(state, 'usage', responseId));
  if (!id) return;
  const place = { id, timeMs: state.timeMs, turnId: state.turn?.id, seq: state.seq };
  // In a fork that begins with a compaction, only this line names the model that did it.
  const model = asName(asObject(asObject(compacted.resume_metadata)?.previous_turn_settings)?.model) ?? null;
  sink.record(amendmentAt(state, place, 'usage', { purpose: 'compaction', model }, 1));
}

function report(
  usage: JsonObject,
  responseId: string | undefined,
  model: string | undefined,
  state: CodexState,
  sink: Sink,
  hasReusedId = false,
): LineProblem | undefined {
  const input = asCount(usage.input_tokens);
  const output = asCount(usage.output_tokens);
  if (input === undefined || output === undefined) return { skipped: 'invalid token counts' };
  const cacheRead = asCount(usage.cached_input_tokens) ?? 0;
  const cacheWrite = asCount(usage.cache_write_input_tokens) ?? 0;
  state.lastUsageId =
    responseId && !hasReusedId ? idFromKey(state, 'usage', responseId) : idFromPosition(state, 'usage');
  if (!model && !state.model) remember((state.withoutModel ??= []), state.lastUsageId, MAX_WITHOUT_MODEL);
  sink.record(
    draftAt(state, placeRecord(state.lastUsageId, state, sink), 'usage', {
      responseId: responseId ?? null,
      provider: state.provider ?? null,
      model: model ?? state.model ?? null,
      purpose: 'response',
      input: Math.max(0, input - cacheRead - cacheWrite),
      output,
      cacheRead,
      cacheWrite,
      cacheWrite1h: null,
      reasoning: asCount(usage.reasoning_output_tokens) ?? null,
      speed: null,
      serviceTier: state.serviceTier ?? null,
      webSearches: state.webSearches ?? null,
    }),
  );
  state.webSearches = undefined;
}
