/** The first `sessions` and `recap` read the newest files, until no other file could change the list. */
import { storedNames } from '../../store/reports/names.ts';
import type { PricedStore } from '../../store/reports/pricing/spend.ts';
import { projectsNamed } from '../../store/reports/projects.ts';
import { factsOf } from '../../store/reports/sessions.ts';
import { sessionRows } from '../../store/sessions.ts';
import { sessionIdsByRow } from '../../store/threads.ts';
import { mayJoin } from '../../watcher/worktrees.ts';
import type { Backlog } from './backlog.ts';
import { readRelated } from './related.ts';
import type { SessionChoice } from './sources.ts';

/** Returns the store to answer from. */
export async function readLatestSessions(backlog: Backlog, choice: SessionChoice): Promise<PricedStore> {
  const { workspace } = backlog;
  const { since: sinceMs, limit } = choice;
  if ((choice.agent ?? choice.project ?? choice.branch) !== undefined) return readMatching(backlog, choice);
  const newest = backlog.newestFirst();
  for (let step = limit ?? Infinity; ; step *= 2) {
    const rows = sessionRows(workspace.store, { sinceMs, limit });
    const oldestMs = rows.length === limit ? rows.at(-1)!.activeMs : (sinceMs ?? 0);
    const newer = newest.filter((file) => backlog.unread.has(file) && backlog.latestMs(file) >= oldestMs);
    if (newer.length > 0) backlog.read(newer.slice(0, step));
    // The notice of an empty period says whether there is older work, and when.
    else if (rows.length === 0 && sinceMs !== undefined) return readLatestSessions(backlog, { limit: 1 });
    else if (!(await readRelated(backlog, factsOf(workspace.store, rows)))) return workspace;
  }
}

/** If a session names no repository, a recap goes by the other sessions in its folder. So some of those are read too. */
export async function readForRecap(backlog: Backlog, choice: SessionChoice): Promise<PricedStore> {
  const source = await readLatestSessions(backlog, choice);
  const { store } = backlog.workspace;
  const sessions = factsOf(store, sessionRows(store, { sinceMs: choice.since }));
  const folders = sessions.filter(({ remote }) => remote === null).map(({ projectDir }) => projectDir);
  if (folders.length > 0) backlog.read(backlog.samplesOf((place) => place.repo !== null && mayJoin(place, folders)));
  return source;
}

/** With a filter the list can reach back any distance, so a skim of everything finds its sessions. */
async function readMatching(backlog: Backlog, choice: SessionChoice): Promise<PricedStore> {
  const preview = await backlog.preview([...backlog.unread], true);
  const { agent, project, branch } = storedNames(preview.store, choice).names;
  const query = { agent, projects: projectsNamed(project), branch, sinceMs: choice.since, limit: choice.limit };
  const matching = sessionRows(preview.store, query);
  // The notice of an empty list names what exists, and the preview knows that.
  if (matching.length === 0) return backlog.pricedBy(preview);
  const ids = sessionIdsByRow(preview.store);
  backlog.read(backlog.filesOf(matching.map(({ n }) => ids.get(n)!)));
  const { store } = backlog.workspace;
  while (await readRelated(backlog, factsOf(store, sessionRows(store, query))));
  return backlog.workspace;
}
