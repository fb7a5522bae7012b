/** Copilot CLI's event logs. docs/formats/copilot-cli.md gives the rules and their evidence. */
import { remember } from '../calls.ts';
import type { Entry } from '../conversation.ts';
import type { Sink } from '../drafts.ts';
import type { FileContext, Format, LineProblem } from '../format.ts';
import { asName, asObject, asString, asTimeMs, isObject, type JsonObject } from '../json.ts';
import { shellWord } from '../spelling.ts';
import { completeCall, startCall, startUserCommand } from './calls.ts';
import { layout, sessionAt } from './layout.ts';
import { CONVERSATION_EVENTS } from './messages.ts';
import { announce, readCopied, readStart, remoteIn, SESSION_EVENTS } from './session.ts';
import { AGENT, type CopilotState, type Handler } from './state.ts';
import { readResponseUsage } from './usage.ts';

/** Events that show work. The others neither make a session nor keep it live. */
const WORK_EVENTS = new Map<string, Handler>([
  ...Object.entries(CONVERSATION_EVENTS),
  ['tool.execution_start', startCall],
  ['tool.user_requested', startUserCommand],
  ['tool.execution_complete', completeCall],
  ['session.usage_record', readResponseUsage],
]);

/** Whole families of events that repeat content or report on the agent itself, and the members of other families that do. */
const IGNORED = new RegExp(
  `^(?:(?:hook|model|system|skill|permission|mcp|external_tool|human_response|tool_search)\\.|
    assistant\\.(?:turn_start|reasoning|fusion_)|subagent\\.(?:configured|selected|deselected)|
    session\\.(?:auto|binary_asset|canvas|compaction_start|completion_receipt|context_cleared|fusion_|handoff|mode|
      permission|plan_changed|remote_|request_body|schedule_|session_limits|truncation|usage_checkpoint|warning|
      workspace_file))`.replace(/\s/g, ''),
);
/** Lines that are long, and bear on no usage. */
const UNSKIMMED = /^\{"type":"(?:tool\.execution|system|hook|model)/;
const MAX_SUBAGENTS = 32;

export const copilotCli: Format<CopilotState> = {
  name: AGENT,
  layout,
  recordsUsage: true,
  shellVariable: 'COPILOT_CLI',
  recognises: (line) => isObject(line.data) && 'parentId' in line && 'id' in line && typeof line.type === 'string',
  start: ({ path }) => ({
    sessionId: asName(sessionAt(path)),
    context: {},
    waiting: {},
    main: { seq: 0 },
    subagents: [],
    calls: [],
    run: { continuesTotals: false, subagentIds: [] },
    totals: [],
  }),
  parse,
  skim: {
    select: (line, { copiedBeforeMs }) =>
      copiedBeforeMs !== undefined || !UNSKIMMED.test(line.toString('latin1', 0, 24)),
    timeKey: 'timestamp',
    directoryKey: 'cwd',
    remoteIn,
  },
  resumeCommand: (sessionId) => `copilot --resume=${shellWord(sessionId)}`,
};

function parse(line: JsonObject, state: CopilotState, sink: Sink, file: FileContext): LineProblem | undefined {
  const type = asString(line.type);
  if (!type) return { skipped: 'no type' };
  const [id, timeMs, data] = [asName(line.id), asTimeMs(line.timestamp), asObject(line.data) ?? {}];
  if (!id || timeMs === undefined) return { skipped: 'no id or time' };
  if (type === 'session.start') return readStart(data, state);
  if (timeMs < (state.copiedBeforeMs ?? 0)) return readCopied(type, data, state);
  state.copiedBeforeMs = undefined;
  const work = WORK_EVENTS.get(type);
  const handler = work ?? SESSION_EVENTS.get(type);
  if (!handler) return IGNORED.test(type) ? undefined : { unknownType: type };
  if (!state.sessionId) return { skipped: 'no session header' };

  state.cwd ??= file.cwd;
  // Before subagents had ids, their events named the call that started them.
  const subagentId = asName(line.agentId ?? (type.startsWith('subagent.') ? data.toolCallId : data.parentToolCallId));
  const { cwd, branch } = state.context;
  const thread = { agent: AGENT, sessionId: state.sessionId, subagentId, cwd: state.cwd };
  const origin = { thread, timeMs, branch, cwd: cwd === state.cwd ? undefined : cwd };
  const entry = { conversation: conversationOf(subagentId, state), sink, origin, key: `${state.sessionId}\0${id}` };
  if (work) announce(entry, state);
  handler(entry, data, state, file);
  return undefined;
}

function conversationOf(id: string | undefined, { main, subagents }: CopilotState): Entry['conversation'] {
  if (id === undefined) return main;
  let subagent = subagents.find((each) => each.id === id);
  if (!subagent) remember(subagents, (subagent = { id, seq: 0 }), MAX_SUBAGENTS);
  return subagent;
}
