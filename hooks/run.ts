/** Serves one event: the guards, then one round trip to the daemon, then every other duty. */
import { attempt } from '../machine/errors.ts';
import { askDaemon } from './ask.ts';
import type { Answers, Questions } from './contract/socket.ts';
import { isFirstCopy } from './copies.ts';
import { DIALECTS } from './dialects/all.ts';
import type { Answer } from './dialects/dialect.ts';
import { DEFAULT_DEADLINE_MS, type Context, type Duty, type Trigger } from './duty.ts';
import type { HookEvent } from './event.ts';
import { merge, type Decided } from './merge.ts';
import { writeSignals } from './signals.ts';

interface Firing {
  duty: Duty;
  deadlineMs: number;
}

/** A duty that throws or overruns has decided nothing, and the others still count. */
export async function runDuties(duties: Duty[], event: HookEvent, context: Context): Promise<Answer> {
  const firings = duties.flatMap((duty): Firing[] => {
    const trigger = duty.triggers(context.config, DIALECTS[event.agent]).find((trigger) => fires(trigger, event));
    if (!trigger || attempt(() => duty.applies?.(event, context)) === false) return [];
    return [{ duty, deadlineMs: trigger.deadlineMs ?? DEFAULT_DEADLINE_MS }];
  });
  if (firings.length === 0) return {};
  const guards = firings.filter(({ duty }) => duty.guard);
  const others = firings.filter(({ duty }) => !duty.guard);

  const decisions = await decideAll(guards, event, context, {}, Date.now());
  if (decisions.length === 0 && others.length === 0) return {};
  const first = isFirstCopy(event, context.home);
  if (first && decisions.every((decision) => decision.refuse === undefined)) {
    const startMs = Date.now();
    decisions.push(...(await decideAll(others, event, context, await askAll(others, event, context), startMs)));
  }

  const { answer, signals } = merge(decisions, event, context.config.hooks);
  // A full disk must not turn a refusal into a pass.
  if (first && signals.length > 0) await writeSignals(signals, event, context).catch(() => {});
  return answer;
}

export function fires({ event: kind, actions, tools }: Trigger, { kind: actual, tool, agent }: HookEvent): boolean {
  if (kind !== actual) return false;
  if (!tool || (!actions && !tools)) return true;
  if (tool.action && actions?.includes(tool.action)) return true;
  return (tools ?? [])
    .map((name) => DIALECTS[agent].toolName?.(name) ?? name)
    .some((name) => (name.endsWith('*') ? tool.name.startsWith(name.slice(0, -1)) : tool.name === name));
}

async function askAll(firings: Firing[], event: HookEvent, context: Context): Promise<Answers> {
  const questions: Questions = {};
  let waitMs = 0;
  for (const { duty, deadlineMs } of firings) {
    const asked = attempt(() => duty.ask?.(event, context));
    if (asked) waitMs = Math.max(waitMs, deadlineMs);
    Object.assign(questions, asked);
  }
  return waitMs > 0 ? askDaemon(context.home, event, questions, waitMs) : {};
}

async function decideAll(
  firings: Firing[],
  event: HookEvent,
  context: Context,
  answers: Answers,
  startMs: number,
): Promise<Decided[]> {
  const decisions = firings.map(async ({ duty, deadlineMs }): Promise<Decided[]> => {
    try {
      const pending = duty.decide(event, context, answers);
      const decision = pending instanceof Promise ? await until(startMs + deadlineMs, pending) : pending;
      return decision ? [{ ...decision, duty: duty.name }] : [];
    } catch {
      return [];
    }
  });
  return (await Promise.all(decisions)).flat();
}

function until<Result>(endMs: number, pending: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const settled = pending.then(resolve, reject);
    // A process's first timer costs a millisecond. With a duty that waits for no I/O, the hook exits before the next tick.
    process.nextTick(() => {
      const timer = setTimeout(resolve, Math.max(1, endMs - Date.now()), undefined);
      void settled.finally(() => clearTimeout(timer));
    });
  });
}
