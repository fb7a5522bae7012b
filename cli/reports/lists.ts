/** `sessions`, `search` and `events` */
import { isFailure, type AnyRecord, type Kind } from '../../parsers/records.ts';
import type { Store } from '../../watcher/store/database.ts';
import type { Scope } from '../../watcher/store/scope.ts';
import { latestEvents, recordsById, sessionsByAgent } from '../../watcher/store/sessions.ts';
import { isAnonymous } from '../api/anonymous.ts';
import { UsageError } from '../errors.ts';
import { printLines, terminalWidth, truncate, wrap } from '../terminal/layout.ts';
import { ago, localTime } from '../terminal/quantities.ts';
import { table } from '../terminal/table.ts';
import { bold, cyan, dim, oneLine, printJson, red, yellow } from '../terminal/text.ts';
import { freshWorkspace } from '../workspace.ts';
import { projectsNamed } from './data/projects.ts';
import { search as findHits, SEARCHED_KINDS, type Hit } from './data/search.ts';
import { cost, footnote, idShortener, joined, standingOf } from './describe.ts';
import { gistOf, labelOf } from './gist.ts';

interface ListFlags {
  limit: number;
  agent?: string;
  project?: string;
  since?: number;
  kind?: Kind[];
  json?: boolean;
}

function queryOf({ limit, agent, project, since }: ListFlags): Scope & { limit: number; sinceMs?: number } {
  return { limit, agent, projects: projectsNamed(project), sinceMs: since };
}

export async function sessions(flags: ListFlags): Promise<void> {
  // Only this list needs prices, which are slow to load.
  const { listSessions } = await import('./data/sessions.ts');
  const workspace = freshWorkspace();
  const found = listSessions(workspace, queryOf(flags));
  if (flags.json) return printJson(found);
  if (found.length === 0) return printLines(footnote(noSessions(workspace.store)));
  const shorten = idShortener(workspace.store);
  const { lines } = table(found, [
    { title: 'Id', cell: (row) => shorten(row.sessionId), minWidth: 13, style: cyan },
    { title: 'Active', cell: (row) => ago(row.lastActiveAt), dropOrder: 6 },
    { title: 'Agent', cell: (row) => row.agent, minWidth: 11, dropOrder: 3 },
    { title: 'Project', cell: (row) => row.project ?? '', minWidth: 11, dropOrder: 4 },
    { title: 'Branch', cell: (row) => row.branch ?? '', minWidth: 12, dropOrder: 1 },
    { title: 'Status', cell: standingOf, dropOrder: 2, style: (text) => (text === 'done' ? text : yellow(text)) },
    { title: 'Cost', cell: cost, right: true, dropOrder: 5 },
    { title: 'Title', cell: (row) => row.title?.slice(0, 120) ?? '', minWidth: 22 },
  ]);
  printLines([...lines, '', ...footnote('`sessiontail show <id>` opens one.')]);
}

function noSessions(store: Store): string {
  const agents = sessionsByAgent(store).map(({ agent }) => agent);
  return agents.length > 0
    ? `No sessions match. There are sessions of ${agents.join(', ')}.`
    : 'No sessions found. `sessiontail demo` shows what you would see.';
}

export function search(words: string[], flags: ListFlags): void {
  if (flags.kind?.some((kind) => !SEARCHED_KINDS.includes(kind)))
    throw new UsageError(`Only these kinds are searched: ${SEARCHED_KINDS.join(', ')}.`);
  const { store } = freshWorkspace();
  const hits = findHits(store, words.join(' '), { ...queryOf(flags), kinds: flags.kind });
  if (flags.json) return printJson(hits);
  if (hits.length === 0) return console.log('Nothing matches.');
  const shorten = idShortener(store);
  const width = terminalWidth();
  printLines(
    hits.flatMap((hit, index) => {
      const id = hit.kind === 'note' ? 'note' : oneLine(shorten(hit.sessionId));
      const writer = isAnonymous(hit) ? 'anonymous' : hit.kind === 'note' ? hit.writer : hit.agent;
      const about = joined(hit.kind !== 'note' && labelOf(hit), ago(hit.time), hit.project, writer, hit.branch);
      const heading = truncate(`${id}  ${oneLine(about)}`, width);
      const styled = cyan(heading.slice(0, id.length)) + dim(heading.slice(id.length));
      return [...(index > 0 ? [''] : []), styled, ...highlighted(hit, width - 2).map((line) => `  ${line}`)];
    }),
  );
}

function highlighted({ snippet, highlights }: Hit, width: number): string[] {
  let start = 0;
  return wrap(snippet, width, 2).map((line) => {
    while (snippet[start] === ' ') start++;
    let styled = '';
    let at = 0;
    for (const span of highlights) {
      const [from, to] = span.map((offset) => Math.max(at, offset - start));
      styled += line.slice(at, from) + bold(yellow(line.slice(from, to)));
      at = to!;
    }
    start += line.length;
    return styled + line.slice(at);
  });
}

/** The other kinds are summaries of these. */
const EVENT_KINDS: Kind[] = ['message', 'observation', 'note', 'signal'];

export function events(flags: ListFlags & { session?: string }): void {
  const workspace = freshWorkspace();
  const { store } = workspace;
  const session = flags.session === undefined ? undefined : workspace.session(flags.session).n;
  const found = latestEvents(store, { ...queryOf(flags), session, kinds: flags.kind ?? EVENT_KINDS });
  if (flags.json) return printJson(found);
  if (found.length === 0) return console.log('No records found.');
  const shorten = idShortener(store);
  const today = localTime(new Date().toISOString()).slice(0, 11);
  const { lines } = table(found.toReversed(), [
    { title: 'Time', cell: (record) => localTime(record.time).replace(today, ''), dropOrder: 3 },
    { title: 'Session', cell: (record) => shorten(record.sessionId), minWidth: 13, dropOrder: 2, style: cyan },
    { title: 'Project', cell: (record) => record.project ?? '', minWidth: 11, dropOrder: 1 },
    { title: 'What', cell: labelOf, minWidth: 10, style: (text, record) => (wentWrong(record) ? red(text) : text) },
    { title: 'Detail', cell: (record) => detailOf(store, record), minWidth: 34 },
  ]);
  printLines(lines);
}

function wentWrong(record: AnyRecord): boolean {
  return record.kind === 'observation' ? isFailure(record.status) : labelOf(record) === 'blocked';
}

/** A signal keeps no text, so what a hook injected is read from the records that it quoted. */
function detailOf(store: Store, record: AnyRecord): string {
  if (record.kind === 'observation' && isFailure(record.status)) return `${record.status}: ${gistOf(record)}`;
  const ids = record.kind === 'signal' ? record.detail['records'] : undefined;
  if (record.kind !== 'signal' || !Array.isArray(ids) || ids.length === 0) return gistOf(record);
  const quoted = recordsById(store, ids).map((each) => `${each.kind} "${gistOf(each).slice(0, 60)}"`);
  const { duty, estimatedTokens } = record.detail;
  return quoted.length === 0
    ? gistOf(record)
    : `${String(duty)}, ${String(estimatedTokens)} tokens: ${quoted.join(', ')}`;
}
