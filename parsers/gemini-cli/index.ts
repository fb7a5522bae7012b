/** Gemini CLI's sessions, as lines or as one document. docs/formats/gemini-cli.md gives the rules and their evidence. */
import { endTurn } from '../conversation.ts';
import type { Sink } from '../drafts.ts';
import type { FileContext, Format, LineProblem } from '../format.ts';
import { asArray, asName, asObject, asString, asTimeMs, isObject, type JsonObject } from '../json.ts';
import { shellWord } from '../spelling.ts';
import { pathsIn } from './calls.ts';
import { directoryAmong, layout, parentAt } from './layout.ts';
import { readMessage, threadOf } from './messages.ts';
import { workspacesIn } from './prompts.ts';
import { AGENT, type GeminiState } from './state.ts';

const isHeader = (line: JsonObject): boolean => 'sessionId' in line && 'projectHash' in line;

export const geminiCli: Format<GeminiState> = {
  name: AGENT,
  layout,
  recordsUsage: true,
  shellVariable: 'GEMINI_CLI',
  recognises: (line) =>
    isHeader(line) ||
    ['$set', '$patch', '$rewindTo'].some((key) => key in line) ||
    ((line.type === 'gemini' || line.type === 'user') && 'id' in line && 'timestamp' in line && 'content' in line),
  start: () => ({ conversation: { seq: 0 }, responses: [], prompts: [], titles: 0 }),
  parse,
  skim: {
    select: () => true,
    trim: (line) => void delete line.toolCalls,
    timeKey: 'timestamp',
  },
  resumeCommand: (sessionId) => `gemini --resume${sessionId.startsWith('-') ? '=' : ' '}${shellWord(sessionId)}`,
};

function parse(line: JsonObject, state: GeminiState, sink: Sink, file: FileContext): LineProblem | undefined {
  state.cwd ??= file.cwd;
  if (isHeader(line)) return readHeader(line, state, sink, file);
  if (!state.header) return { skipped: 'no session header' };
  const changes = asObject(line.$set);
  if (changes) {
    locate(state, asArray(changes.messages).slice(0, 1).filter(isObject));
    readTitle(changes.summary, state, sink);
  } else if ('$rewindTo' in line) readRewind(line.$rewindTo, state, sink);
  else if ('$patch' in line) state.compactedMs = undefined;
  else {
    if (state.lastMs === undefined) locate(state, [line]);
    return readMessage(line, state, sink);
  }
  return undefined;
}

/** A document is a header with all the messages in it. */
function readHeader(line: JsonObject, state: GeminiState, sink: Sink, file: FileContext): LineProblem | undefined {
  const id = asName(line.sessionId);
  if (!id) return { skipped: 'no session header' };
  state.header = { id, sessionId: id, projectHash: asName(line.projectHash) };
  if (line.kind === 'subagent') {
    const parent = asName(parentAt(file.path));
    state.header.sessionId = parent ?? id;
    state.header.subagentId = parent ? id : `subagent-${asTimeMs(line.startTime) ?? 0}`;
  }
  const messages = asArray(line.messages).filter(isObject);
  const directories = asArray(line.directories).flatMap((directory) => asString(directory) ?? []);
  locate(state, messages, directories);
  const problems = messages.map((message) => readMessage(message, state, sink));
  readTitle(line.summary, state, sink);
  return problems.find(Boolean);
}

/** Without a side file, the header's hash tells which of the paths that the session mentions is its directory. */
function locate(state: GeminiState, messages: JsonObject[], directories: string[] = []): void {
  if (state.cwd !== undefined) return;
  const paths = messages.flatMap((message) => [...workspacesIn(message), ...pathsIn(message)]);
  state.cwd = directoryAmong([...directories, ...paths], state.header?.projectHash);
}

/** A subagent's summary is its result, and no title. */
function readTitle(summary: unknown, state: GeminiState, sink: Sink): void {
  const value = asString(summary);
  if (!value || state.lastMs === undefined || state.header?.subagentId) return;
  sink.fact(threadOf(state), { name: 'title', value, timeMs: state.lastMs, rank: state.lastMs + state.titles++ });
}

/** Gemini takes back a prompt whose request failed. The user can also take back any number of turns. */
function readRewind(messageId: unknown, state: GeminiState, sink: Sink): void {
  const { conversation, prompts, lastMs = 0 } = state;
  const { turn } = conversation;
  const prompt = prompts.find(({ id }) => id === messageId);
  if (!prompt || !turn) return;
  const hasFailed = prompt.turnId === turn.id && !turn.isAnswered;
  endTurn({ conversation, sink }, hasFailed && turn.outcome === 'open' ? 'failed' : undefined);
  const rewind = { name: 'rewind', value: String(prompt.seqs[0]), timeMs: lastMs, rank: conversation.seq + 1 } as const;
  if (!hasFailed) sink.fact(threadOf(state), rewind);
}
