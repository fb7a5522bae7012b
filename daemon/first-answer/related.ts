/** A session is known in full only once its subagents, its title and any copy of its history have been read too. */
import { groupBy } from '../../machine/groups.ts';
import type { SessionFacts } from '../../store/reports/sessions.ts';
import { ID_CHARS, idShortener } from '../../store/reports/short-ids.ts';
import { placeWidener } from '../../watcher/worktrees.ts';
import { idsSeenIn, type Backlog, type Unread } from './backlog.ts';

/** Reads the files that could change these sessions. Returns false if there were none. */
export async function readRelated(backlog: Backlog, sessions: SessionFacts[]): Promise<boolean> {
  const ids = sessions.flatMap(({ sessionId, forkedFrom }) => [sessionId, forkedFrom ?? sessionId]);
  // The files that bear a session's name come first, because they can move its start.
  let related = backlog.filesOf(ids);
  if (related.length === 0) related = await overlapping(backlog, sessions, ids);
  if (related.length === 0) related = withClosestIds(backlog, sessions);
  if (related.length > 0) backlog.read(related);
  return related.length > 0;
}

/**
 * Reports shorten an id to what tells it from the others, so the unread session whose id starts most alike matters.
 * This goes by the ids that `overlapping` has seen at the start of each file.
 */
function withClosestIds(backlog: Backlog, sessions: SessionFacts[]): Unread[] {
  const shorten = idShortener(backlog.workspace.store);
  const starts = new Set(sessions.map(({ sessionId }) => sessionId.slice(0, ID_CHARS)));
  const similar = backlog.filter((file) => idsSeenIn(file).some((id) => id && starts.has(id.slice(0, ID_CHARS))));
  return sessions.flatMap(({ sessionId }) => {
    let alike = similar;
    let closest: Unread | undefined;
    for (let { length } = shorten(sessionId); length < sessionId.length && alike.length > 0; length++) {
      const start = sessionId.slice(0, length);
      alike = alike.filter((file) => idsSeenIn(file).some((id) => id?.startsWith(start)));
      closest = alike[0] ?? closest;
    }
    return closest ?? [];
  });
}

/** A copy need not say where it came from. It overlaps the original in time, though, and shares its responses. */
async function overlapping(backlog: Backlog, sessions: SessionFacts[], ids: string[]): Promise<Unread[]> {
  const widen = placeWidener(backlog.workspace.store);
  const starts = [...groupBy(sessions, ({ projectDir }) => projectDir)].map(([projectDir, own]) => ({
    ms: own.reduce((first, { startedAt }) => Math.min(first, Date.parse(startedAt)), Infinity),
    places: widen([projectDir]),
  }));
  const mayOverlap = (file: Unread): boolean => starts.some(({ ms, places }) => backlog.mayHold(file, places, ms));
  // Where a session's own file is missing, its start is not known, so any file that shows no id may be a subagent's.
  const lacksOwnFile = sessions.some(({ projectDir }) => projectDir === null);
  await backlog.skim(
    backlog.filter((file) => !file.outline && (mayOverlap(file) || (lacksOwnFile && idsSeenIn(file).length === 0))),
    true,
  );
  const usageOf = (file: Unread): string[] => file.outline?.usageIds ?? [];
  const stored = backlog.workspace.store.ids.rowsOf([...backlog.unread].flatMap(usageOf));
  return [...backlog.filesOf(ids), ...backlog.filter((file) => usageOf(file).some((id) => stored.has(id)))];
}
