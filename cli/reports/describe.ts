/** Words for costs, sessions and records. What these return can hold stored text, which the caller makes safe. */
import { parseObject } from '../../parsers/json.ts';
import type { AnyRecord, Outcome, RecordOf } from '../../parsers/records.ts';
import type { Store } from '../../watcher/store/database.ts';
import { sessionIds } from '../../watcher/store/sessions.ts';
import { isAnonymous } from '../api/anonymous.ts';
import { shortPath } from '../config/paths.ts';
import type { Spend } from '../pricing/spend.ts';
import { terminalWidth, wrap } from '../terminal/layout.ts';
import { compact, counted, dollars } from '../terminal/quantities.ts';
import { dim, oneLine } from '../terminal/text.ts';
import type { SessionFacts } from './data/sessions.ts';

export function cost({ costUsd, unpricedModels }: Pick<Spend, 'costUsd' | 'unpricedModels'>): string {
  if (costUsd === null) return unpricedModels.length > 0 ? 'unpriced' : 'unknown';
  return unpricedModels.length > 0 ? `${dollars(costUsd < 0.005 ? 0 : costUsd)}+` : dollars(costUsd);
}

/** The cost, for use in a sentence. */
export function costPhrase(spend: Pick<Spend, 'costUsd' | 'unpricedModels'>): string {
  return cost(spend).replace('unknown', 'cost unknown');
}

/** A dim paragraph. */
export function footnote(text: string): string[] {
  return wrap(oneLine(text), terminalWidth()).map(dim);
}

export function joined(...parts: (string | null | undefined | false)[]): string {
  return parts.filter(Boolean).join(' · ');
}

const ID_CHARS = 8;

/** Shortens ids, keeping enough of each to tell it from the rest. Codex's start with the time, so they often need more. */
export function idShortener(store: Store): (id: string | null) => string {
  const known = sessionIds(store);
  const positions = new Map(known.map((id, index) => [id, index]));
  return (id) => {
    if (id === null) return '';
    const at = positions.get(id);
    if (at === undefined) return id;
    let length = ID_CHARS;
    const isShared = (other?: string): boolean => other?.startsWith(id.slice(0, length)) ?? false;
    while (length < id.length && (isShared(known[at - 1]) || isShared(known[at + 1]))) length++;
    return id.slice(0, length);
  };
}

const ENDINGS: Record<Outcome, string> = {
  open: 'working',
  completed: 'done',
  interrupted: 'interrupted',
  failed: 'failed',
};

export function standingOf({ brief, state }: SessionFacts): string {
  if (!brief?.status) return state;
  if (brief.status !== 'completed') return ENDINGS[brief.status];
  return brief.openTodos.length > 0 ? counted(brief.openTodos.length, 'to-do') : ENDINGS.completed;
}

/** Relative to the first of `folders` that holds it. */
export function relativePath(path: string, folders: (string | null)[]): string {
  const folder = folders.find((each) => each && path.startsWith(each) && /[\\/]/.test(path.charAt(each.length)));
  return folder ? path.slice(folder.length + 1) : shortPath(path);
}

/** `tracker.get_issue` for `mcp__tracker__get_issue`. */
export function toolName(tool: string): string {
  return tool.replace(/^mcp__(.+?)__/, '$1.');
}

/** What a failed call printed, without the exit code that its client puts first. */
export function failureText(output: string | null): string {
  return output?.replace(/^Exit code \d+\n/, '').trim() ?? '';
}

/** Who or what speaks in a record. */
export function labelOf(record: AnyRecord): string {
  if (record.kind === 'message')
    return { user: 'you', assistant: 'agent', task: 'task', summary: 'summary' }[record.role];
  if (record.kind === 'observation') return toolName(record.tool);
  return record.kind === 'signal' ? record.signal : record.kind;
}

export function gistOf(record: AnyRecord, folders: (string | null)[] = []): string {
  return (isAnonymous(record) ? '(anonymous) ' : '') + contentOf(record, folders);
}

function contentOf(record: AnyRecord, folders: (string | null)[]): string {
  switch (record.kind) {
    case 'observation':
      return callGist(record, folders);
    case 'signal':
      return signalGist(record.detail);
    case 'note':
      return record.title ? `${record.title}: ${record.text}` : record.text;
    case 'message':
    case 'plan':
      return record.text;
    case 'turn':
      return joined(record.outcome, counted(record.toolCalls, 'tool call'));
    case 'usage':
      return joined(
        record.model,
        `${compact(record.input + record.cacheRead + record.cacheWrite)} in`,
        `${compact(record.output)} out`,
      );
    case 'session':
      return joined(record.state, record.title);
    case 'brief':
      return record.goal ?? '';
  }
}

function callGist(call: RecordOf<'observation'>, folders: (string | null)[]): string {
  const { action, paths, todos, linesAdded, linesRemoved } = call;
  if (todos?.some((todo) => todo.text))
    return todos.map(({ text, done }) => `[${done ? 'x' : ' '}] ${text ?? ''}`).join(' ');
  if ((action !== 'read' && action !== 'edit') || paths.length === 0) return argumentValues(call.input ?? '');
  const files = paths.map((path) => relativePath(path, folders)).join(', ');
  return linesAdded || linesRemoved ? `${files} (+${linesAdded ?? 0} -${linesRemoved ?? 0})` : files;
}

/** Arguments read better without their JSON. */
function argumentValues(input: string): string {
  const values = Object.values((input.startsWith('{') && parseObject(input)) || {});
  const texts = values.filter((value) => typeof value === 'string');
  return texts.length > 0 ? texts.join(' · ') : input;
}

function signalGist(detail: Record<string, unknown>): string {
  const { duty, reason, estimatedTokens, records, callId: _callId, characters: _characters, ...rest } = detail;
  const text = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const facts = [
    reason !== undefined && text(reason),
    typeof estimatedTokens === 'number' && `about ${counted(estimatedTokens, 'token')}`,
    Array.isArray(records) && records.length > 0 && `quoting ${counted(records.length, 'record')}`,
    ...Object.entries(rest).map(([name, value]) => `${name} ${text(value)}`),
  ];
  return `${text(duty ?? 'hook')}: ${facts.filter(Boolean).join(', ')}`;
}
