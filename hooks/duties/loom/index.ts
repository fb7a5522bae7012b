/** When to ask the daemon about Loom. Every hook pays for each byte here, so the duties live in cli/steering/. */
import { asArray, isObject } from '../../../parsers/json.ts';
import { isSteering, type LoomDuty } from '../../contract/loom.ts';
import type { Duty, Trigger } from '../../duty.ts';
import type { HookEvent } from '../../event.ts';

const USUAL_WAIT_MS = 2000;
const MAX_WAIT_MS = 25_000;
/** Ten times what is sent on, so that the daemon redacts a secret whole before it cuts. */
const PROMPT_CHARS = 20_000;

function relayed(
  name: LoomDuty,
  trigger: Trigger,
  inCursor: Trigger | false,
  applies?: (event: HookEvent) => boolean,
): Duty {
  const waitMs = (file: Record<string, unknown>): number | undefined => {
    const loom = asArray(file['destinations']).find((entry) => isObject(entry) && isSteering(entry, name));
    const chosenMs = Number(Object(loom).variables?.LOOM_HOOK_TIMEOUT_MS);
    return loom ? Math.min(chosenMs > 0 ? chosenMs : USUAL_WAIT_MS, MAX_WAIT_MS) : undefined;
  };
  return {
    name,
    applies,
    triggers({ file }, client) {
      const deadlineMs = waitMs(file);
      const own = client === 'cursor' ? inCursor : trigger;
      return deadlineMs && own ? [{ ...own, deadlineMs }] : [];
    },
    ask({ source, prompt, tool }, { config }) {
      const names = Object.keys(process.env).filter((variable) => /^LOOM_(?!.*(KEY|TOKEN)$)/.test(variable));
      return {
        [name]: {
          untilMs: Date.now() + waitMs(config.file)!,
          env: Object.fromEntries(names.map((variable) => [variable, process.env[variable]])),
          source,
          prompt: prompt?.slice(0, PROMPT_CHARS),
          // An edit's input and result hold whole files.
          tool: tool?.action === 'edit' ? { name: tool.name, paths: tool.paths } : tool,
        },
      };
    },
    decide: (_event, _context, answers) => answers[name],
  };
}

const START: Trigger = { event: 'sessionStart' };
const PROMPT: Trigger = { event: 'prompt' };
const EDITED: Trigger = { event: 'postTool', actions: ['edit'] };
const STOP: Trigger = { event: 'stop' };

const isTyped = ({ prompt }: HookEvent): boolean => prompt !== undefined;
const mayRead = ({ tool }: HookEvent): boolean =>
  !tool?.command || /\b(cat|rg|e?grep|sed|head|tail|awk|gh)\s/.test(tool.command);
/** Codex has no cap on blocked stops, so a stop that follows a block always passes. */
const isDone = ({ continued, unfinished }: HookEvent): boolean => !continued && !unfinished;

export const loomDuties: Duty[] = [
  relayed('loomPrimer', START, START),
  relayed('loomRecall', PROMPT, false, isTyped),
  relayed('loomPointers', PROMPT, false, isTyped),
  relayed('loomShunt', { event: 'preTool', actions: ['read', 'search', 'command'] }, false, mayRead),
  // Cursor takes context only after a call, and a file is usually read before it is edited.
  relayed('loomFileRules', { event: 'preTool', actions: ['edit'] }, { event: 'postTool', actions: ['read', 'edit'] }),
  relayed('loomBlastRadius', EDITED, EDITED),
  relayed('loomHints', { event: 'postTool', tools: ['mcp__loom__*'] }, false),
  relayed('loomTestGate', STOP, STOP, isDone),
  relayed('loomValidateGate', STOP, STOP, isDone),
  relayed('loomHealth', STOP, false, isDone),
];
