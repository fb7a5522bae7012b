/** The events that frame a Copilot CLI session: its start, each resume and shutdown, and where it works. */
import { endTurn, type Entry } from '../conversation.ts';
import type { FactName } from '../drafts.ts';
import type { FileContext } from '../format.ts';
import { asName, asObject, asString, asTimeMs, type JsonObject } from '../json.ts';
import type { CopilotState, Handler } from './state.ts';
import { noteTotals, readRunUsage } from './usage.ts';

const MAX_PATH = 4096;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

export const SESSION_EVENTS = new Map<string, Handler>([
  ['session.resume', readResume],
  ['session.context_changed', (_entry, data, state) => readContext(data, state)],
  ['session.info', readInfo],
  ['session.shutdown', readShutdown],
]);

export function readStart(data: JsonObject, state: CopilotState): undefined {
  const context = asObject(data.context) ?? {};
  state.sessionId = asName(data.sessionId) ?? state.sessionId;
  state.copiedBeforeMs = asTimeMs(data.startTime);
  readContext(context, state);
  state.cwd ??= state.context.cwd;
  state.waiting.clientVersion = asName(data.copilotVersion);
  state.waiting.remoteUrl = remoteIn((key) => asName(context[key])) ?? state.waiting.remoteUrl;
}

export function remoteIn(valueOf: (key: string) => string | undefined): string | undefined {
  const [host, repository] = [valueOf('repositoryHost'), valueOf('repository')];
  // Azure DevOps is named by another path than its remote has.
  return host && repository && valueOf('hostType') !== 'ado' ? `https://${host}/${repository}` : undefined;
}

/** A fork's totals carry on from the last shutdown that it copied. Its other copied lines belong to the original. */
export function readCopied(type: string, data: JsonObject, state: CopilotState): undefined {
  if (type === 'session.shutdown') noteTotals(data, state);
}

/** Call it before the records of an event that shows work. */
export function announce({ sink, origin: { thread, timeMs } }: Entry, state: CopilotState): void {
  const session = { ...thread, subagentId: undefined };
  // The remote comes first, since it can decide whether the rest is excluded.
  const { remoteUrl, ...others } = state.waiting;
  for (const [name, value] of Object.entries({ remoteUrl, ...others }))
    if (value) sink.fact(session, { name: name as FactName, value, timeMs });
  state.waiting = {};
  state.firstWorkMs ??= timeMs;
  sink.active(thread, timeMs);
}

/**
 * The title is in a side file, which the agent may change at any time. It starts as the first prompt, so it is dated
 * like that, and a pause or a prune that covers the one covers the other.
 */
export function reportTitle({ sink, origin }: Entry, { firstWorkMs }: CopilotState, { title }: FileContext): void {
  if (!title || firstWorkMs === undefined || origin.thread.subagentId) return;
  sink.fact(origin.thread, { name: 'title', value: title, timeMs: firstWorkMs, rank: origin.timeMs });
}

function readContext(context: JsonObject, state: CopilotState): void {
  const cwd = asName(context.cwd, MAX_PATH);
  if (!cwd) return;
  state.context = { cwd, branch: asName(context.branch) };
  state.waiting.commit = asName(context.headCommit);
}

function readResume(entry: Entry, data: JsonObject, state: CopilotState): void {
  endRun(entry, state);
  // The versions whose totals carry on are those that write this key.
  state.run.continuesTotals = 'sessionLimits' in data;
  readContext(asObject(data.context) ?? {}, state);
}

function readInfo(_entry: Entry, { infoType, message }: JsonObject, state: CopilotState): void {
  const text = asString(message);
  if (infoType !== 'fork' || !text?.startsWith('Forked from')) return;
  state.waiting.forkedFrom = text.match(UUID)?.findLast((id) => id !== state.sessionId);
}

function readShutdown(entry: Entry, data: JsonObject, state: CopilotState, file: FileContext): void {
  if (entry.origin.thread.subagentId) return;
  if (state.firstWorkMs !== undefined) {
    readRunUsage(entry, data, state);
    reportTitle(entry, state, file);
    entry.sink.ended(entry.origin.thread, entry.origin.timeMs);
  }
  noteTotals(data, state);
  endRun(entry, state);
}

function endRun({ sink }: Entry, state: CopilotState): void {
  for (const conversation of [state.main, ...state.subagents]) endTurn({ conversation, sink });
  state.subagents = [];
  state.calls = [];
  state.run = { continuesTotals: true, subagentIds: [] };
}
