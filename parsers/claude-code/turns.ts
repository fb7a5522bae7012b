/** A lane's current turn. No one line marks the end of a turn in every client, so several signs close it. */
import type { Sink } from '../drafts.ts';
import type { Outcome } from '../records.ts';
import { awaitOwner, lineRecordId, nextStamp, Tier, type Entry } from './ownership.ts';
import type { Lane, Turn } from './state.ts';

export function openTurn(entry: Entry): Turn {
  const { lane, sink, timeMs } = entry;
  sealTurn(lane, sink);
  const id = lineRecordId(entry, 'turn');
  const stamp = nextStamp(entry, id);
  lane.turn = {
    id,
    stamp,
    outcome: 'open',
    last: 'prompt',
    lastMs: timeMs,
    steps: 0,
    toolCalls: 0,
    model: null,
    sealed: false,
    copied: entry.tier === Tier.attributed,
  };
  emitTurn(lane.turn, sink);
  awaitOwner(entry, id, 'turn', stamp);
  return lane.turn;
}

export function step(turn: Turn, last: Turn['last'], timeMs: number): void {
  turn.steps++;
  turn.last = last;
  turn.lastMs = Math.max(turn.lastMs, timeMs);
}

/** Ends the turn for good. One that is still open gets `outcome`, by default what its last line suggests. */
export function sealTurn({ turn }: Lane, sink: Sink, outcome?: Outcome, timeMs = 0): void {
  if (!turn) return;
  turn.sealed = true;
  if (turn.outcome !== 'open') return;
  turn.outcome = outcome ?? lapseOf(turn);
  step(turn, turn.last, timeMs);
  emitTurn(turn, sink);
}

function lapseOf(turn: Turn): Outcome {
  return turn.last === 'answer' ? 'completed' : 'interrupted';
}

export function emitTurn(turn: Turn, sink: Sink): void {
  const { id, stamp, outcome, steps, toolCalls, model, lastMs } = turn;
  const elapsedMs = lastMs - stamp.timeMs;
  sink.record({
    ...stamp,
    id,
    kind: 'turn',
    writtenMs: lastMs,
    // A copy can give replies new times. So a known copy's steps count for less than any step of the original,
    // and of two accounts with as many steps the shorter wins.
    progress: (steps + 1 / (2 + elapsedMs)) / (turn.copied ? 2 ** 20 : 1),
    lapse: lapseOf(turn),
    fields: { outcome, durationMs: elapsedMs === 0 || stamp.timeInferred ? null : elapsedMs, toolCalls, model },
  });
}
