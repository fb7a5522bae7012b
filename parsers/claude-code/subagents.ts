/** Tells a file's conversations apart, and links each subagent to the call that started it. */
import { hash } from 'node:crypto';
import type { Sink } from '../drafts.ts';
import { asName, asString, type JsonObject } from '../json.ts';
import { threadOf, type Entry } from './ownership.ts';
import { newLane, remember, type Call, type Lane, type State } from './state.ts';

const MAX_SIDECHAINS = 32;
const MAX_TIPS = 6;

/** Agents that the client runs for itself. They cost tokens, but are no part of the conversation. */
export function isHousekeeping(agentId: string | undefined): boolean {
  return agentId !== undefined && /^(?:model-calls$|acompact-|aprompt_suggestion-)/.test(agentId);
}

export function laneOf(line: JsonObject, state: State): Lane {
  const agentId = state.agentId ?? (line.isSidechain === true ? asName(line.agentId) : undefined);
  const inMain = agentId ? isHousekeeping(agentId) : line.isSidechain !== true;
  const lane = inMain ? state.main : sidechainOf(line, state.sidechains, agentId);
  const uuid = asName(line.uuid);
  if (uuid) remember(lane.tips, uuid, MAX_TIPS);
  return lane;
}

/** Client 1.0 interleaves subagents in the main file, with no id. Each is a chain, named after its first line. */
function sidechainOf(line: JsonObject, lanes: Lane[], agentId: string | undefined): Lane {
  const parentUuid = asName(line.parentUuid);
  let lane: Lane | undefined;
  if (agentId) lane = lanes.find(({ subagentId }) => subagentId === agentId);
  else if (parentUuid) lane = lanes.find(({ tips }) => tips.includes(parentUuid)) ?? lanes.at(-1);
  if (lane) return lane;
  lane = newLane(agentId ?? asName(line.uuid) ?? 'sidechain');
  if (lanes.push(lane) > MAX_SIDECHAINS) {
    const finished = lanes.findIndex(({ turn }) => turn?.outcome !== 'open');
    lanes.splice(Math.max(finished, 0), 1);
  }
  return lane;
}

export function taskHash(task: string): string {
  return hash('sha256', task.trim()).slice(0, 16);
}

/** Links an inline subagent to the waiting call that has the same task. */
export function linkByTask({ state, sink, lane }: Entry, task: string): void {
  if (!lane.subagentId || !state.calls.some((call) => call.taskHash)) return;
  const wanted = taskHash(task);
  const call = state.calls.find((waiting) => waiting.taskHash === wanted && !waiting.subagentId);
  if (call) link(call, lane.subagentId, sink);
}

export function link(call: Call, subagentId: string, sink: Sink): void {
  if (call.subagentId === subagentId) return;
  call.subagentId = subagentId;
  const { thread: parent, timeMs } = call.stamp;
  const thread = { ...parent, subagentId };
  // A later call can resume the subagent. The earliest is its parent.
  const rank = -timeMs;
  sink.fact(thread, { name: 'parentCallId', value: call.callId, timeMs, rank });
  if (parent.subagentId) sink.fact(thread, { name: 'parentSubagentId', value: parent.subagentId, timeMs, rank });
}

/** Reads `agent-<id>.meta.json`, which names no session or agent: the path does. */
export function readAgentMeta(meta: JsonObject, state: State, sink: Sink, timeMs: number): void {
  if (!state.sessionId) return;
  const thread = threadOf(state, state.sessionId, state.agentId);
  const facts = [
    ['title', asString(meta.description) ?? asString(meta.agentType)],
    ['parentCallId', asName(meta.toolUseId)],
    ['parentSubagentId', asName(meta.parentAgentId)],
  ] as const;
  for (const [name, value] of facts) if (value) sink.fact(thread, { name, value, timeMs, rank: 0 });
}
