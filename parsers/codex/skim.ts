/** Which of Codex's lines bear on usage. Where a response has no id, its turn and its place in that turn make one. */
import type { Skim } from '../format.ts';
import { after, holdsAnotherLine, nameAt, startOfKind, startOfPayloadKind, withoutText } from './bytes.ts';
import type { CodexState } from './state.ts';
import { runningTotalOf } from './usage.ts';

const KINDS = ['response_item', 'event_msg', 'turn_context', 'session_meta', 'world_state'];
/** These events repeat a model's input and output, and are passed over. */
const REPEATS = ['agent_message', 'agent_reasoning', 'exec_command_end', 'patch_apply_end'];
const EVENTS = ['token_count', 'task_complete', ...REPEATS];
const WEB_SEARCH = 'web_search_call';

const INSTRUCTIONS = Buffer.from('instructions":');
const LAST_REPLY = Buffer.from('"last_agent_message":');
const RATE_LIMITS = Buffer.from(',"rate_limits":');
const TOTALS = /^\{"total_token_usage":\{"input_tokens":(\d+),[^{}]*"output_tokens":(\d+)[,}]/;

export const skim: Skim<CodexState> = {
  select(line, state) {
    const kindAt = startOfKind(line);
    const kind = nameAt(line, kindAt, KINDS);
    if (!kind || holdsAnotherLine(line)) return true;
    // These repeat the agent's instructions, which are a fifth of all bytes.
    if (kind === 'session_meta' || kind === 'turn_context') return withoutText(line, INSTRUCTIONS);
    if (!state.threadId || state.totalInherited) return true;
    if (kind === 'world_state') return false;
    const payloadKindAt = startOfPayloadKind(line, kindAt + kind.length);
    // Of a model's input and output, only web searches are charged. Tools that rewrite a file may put the kind last.
    if (kind === 'response_item')
      return payloadKindAt === -1 ? line.includes(WEB_SEARCH) : after(line, payloadKindAt, WEB_SEARCH) !== -1;
    const event = nameAt(line, payloadKindAt, EVENTS);
    if (event === 'task_complete') return withoutText(line, LAST_REPLY);
    if (event === 'token_count') return newCount(line, after(line, payloadKindAt + event.length, '","info":'), state);
    return event === undefined || !REPEATS.includes(event);
  },
  timeKey: 'timestamp',
  directoryKey: 'cwd',
  remoteIn: (valueOf) => valueOf('repository_url'),
};

/** Gives a `token_count` without its rate limits, or false if it has no new total. About half have none. */
function newCount(line: Buffer, infoAt: number, state: CodexState): string | boolean {
  if (after(line, infoAt, 'null') !== -1) return false;
  const isWhole = infoAt !== -1 && after(line, line.length - 2, '}}') !== -1;
  const limitsAt = isWhole ? line.lastIndexOf(RATE_LIMITS) : -1;
  if (limitsAt === -1) return true;
  const text = line.toString('utf8', 0, limitsAt);
  const totals = TOTALS.exec(text.slice(infoAt));
  const total = totals && runningTotalOf({ input_tokens: Number(totals[1]), output_tokens: Number(totals[2]) });
  return total === state.runningTotal ? false : `${text}}}`;
}
