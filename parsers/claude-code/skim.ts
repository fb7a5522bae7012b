/** Which of Claude Code's lines bear on usage. */
import type { Skim } from '../format.ts';
import { asArray, asObject } from '../json.ts';
import type { ClaudeState } from './state.ts';

const USAGE = Buffer.from('"usage"');

export const skim: Skim<ClaudeState> = {
  select(line, state) {
    // The first lines give the file its directory and its first time, which decides who owns a copy.
    if (state.cwd === undefined || state.firstMs === undefined) return true;
    // A request that the agent makes for itself names its model on an earlier line than its usage.
    if (state.agentId === 'model-calls') return true;
    // The only calls that `trim` leaves are web searches, whose results say how many to charge for.
    return line.includes(USAGE) || state.calls.some(({ callId }) => line.includes(callId));
  },
  trim(line) {
    const message = line.type === 'assistant' ? asObject(line.message) : undefined;
    if (message) message.content = asArray(message.content).filter((block) => asObject(block)?.name === 'WebSearch');
  },
  timeKey: 'timestamp',
  directoryKey: 'cwd',
};
