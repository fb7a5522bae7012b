/** The first `brief` skims its project for the totals, and reads in full only the sessions that it shows. */
import { groupBy } from '../../machine/groups.ts';
import type { Preview } from '../../store/preview.ts';
import { standingIn, type Standing } from '../../store/reports/brief/leading.ts';
import {
  candidatesAt,
  DEFAULT_LIMIT,
  describeOverview,
  overviewTotals,
  planOverview,
  type Overview,
  type OverviewOptions,
  type OverviewPlan,
} from '../../store/reports/overview.ts';
import { projectsAt } from '../../store/reports/projects.ts';
import { factsOf } from '../../store/reports/sessions.ts';
import { sessionRows, type SessionRow } from '../../store/sessions.ts';
import { sessionIdsByRow } from '../../store/threads.ts';
import { placeWidener } from '../../watcher/worktrees.ts';
import type { Backlog, Unread } from './backlog.ts';
import { readRelated } from './related.ts';

/** A round reads at most this many sessions that may turn out not to be needed. */
const MAX_SPARE = 32;
/** The first round outlines this much of the newest files. Each round starts afresh, so the next takes far more. */
const LOOK = { firstBytes: 1 << 20, growth: 6 };

export interface FirstOptions extends OverviewOptions {
  /** Only JSON shows the totals of all projects. Without it they are left incomplete, which spares most of the skim. */
  json?: boolean;
  /** For a caller that shows nothing outside a project. There, the latest projects are not looked for. */
  isProjectOnly?: boolean;
}

interface Choice {
  preview: Preview;
  /** Its `covered` rows are the preview's. The others are the real store's. */
  plan: OverviewPlan;
}

export async function firstOverview(backlog: Backlog, directory: string, options: FirstOptions): Promise<Overview> {
  const chooseIn = async (preview: Preview): Promise<Choice> => ({
    preview,
    plan: await choose(backlog, preview, directory, options),
  });
  const project = await outlineProject(backlog, directory);
  let choice: Choice;
  if (options.isProjectOnly || sessionRows(project.store, { projects: projectsAt(directory), limit: 1 }).length > 0)
    choice = await chooseIn(project);
  else if (options.json) choice = await chooseIn(await backlog.preview([...backlog.unread], true));
  else choice = await amongLatestProjects(backlog, options.limit ?? DEFAULT_LIMIT, chooseIn);
  const totals = overviewTotals(backlog.pricedBy(choice.preview), choice.plan);
  return describeOverview(backlog.workspace, directory, choice.plan, totals);
}

/**
 * Makes the choice among the outlined sessions, guessing that an unread one did work. It then reads those that it had
 * to guess at, and chooses again, until no guess is left.
 */
async function choose(
  backlog: Backlog,
  preview: Preview,
  directory: string,
  options: OverviewOptions,
): Promise<OverviewPlan> {
  const { store } = backlog.workspace;
  const ids = sessionIdsByRow(preview.store);
  const candidates = candidatesAt(preview.store, directory, options);
  for (let spare = 0; ;) {
    const unread = new Set([...backlog.unread].flatMap(({ outline }) => outline?.sessionIds ?? []));
    const storedIds = sessionIdsByRow(store);
    const rows = new Map(sessionRows(store, {}).map((row) => [storedIds.get(row.n), row]));
    const guesses = new Map<string | null, Standing>();
    const plan = planOverview(candidates, options, ({ n }) => {
      const id = ids.get(n)!;
      if (!unread.has(id)) return standingIn(store, rows.get(id)?.brief ?? null);
      // Each round looks further ahead, so that a long run of sessions without work takes few rounds.
      if (!guesses.has(id)) guesses.set(id, guesses.size < spare ? 'empty' : 'work');
      return guesses.get(id)!;
    });
    if (guesses.size > 0) {
      backlog.read(backlog.filesOf(guesses.keys()));
      spare = Math.min(MAX_SPARE, spare * 2 + 1);
      continue;
    }
    const stored = (outlined: SessionRow[]): SessionRow[] => outlined.map(({ n }) => rows.get(ids.get(n))!);
    const [shown, otherBranches] = [stored(plan.shown), stored(plan.otherBranches)];
    if (!(await readRelated(backlog, factsOf(store, [...shown, ...otherBranches]))))
      return { ...plan, shown, otherBranches };
  }
}

async function outlineProject(backlog: Backlog, directory: string): Promise<Preview> {
  const { store } = backlog.workspace;
  const projects = projectsAt(directory);
  const ids = sessionIdsByRow(store);
  const files = new Set([
    ...backlog.filter((file) => backlog.mayBeIn(file, projects)),
    ...backlog.filesOf(sessionRows(store, { projects }).map(({ n }) => ids.get(n)!)),
  ]);
  const preview = await backlog.preview([...files], true);
  const wider = placeWidener(preview.store)(projects);
  if (wider.length === projects.length) return preview;
  const more = backlog.filter((file) => !files.has(file) && backlog.mayBeIn(file, wider));
  return more.length > 0 ? backlog.preview([...files, ...more], true) : preview;
}

/** Outlines the newest files, and then those that could change which projects are shown, or which of their sessions. */
async function amongLatestProjects(
  backlog: Backlog,
  limit: number,
  chooseIn: (preview: Preview) => Promise<Choice>,
): Promise<Choice> {
  const newest = backlog.newestFirst();
  const outlined = new Set<Unread>();
  for (let rivals = newest, bytes = LOOK.firstBytes; ; bytes *= LOOK.growth) {
    let taken = 0;
    for (const file of rivals) {
      outlined.add(file);
      if ((taken += file.size) >= bytes) break;
    }
    const files = backlog.filter((file) => outlined.has(file));
    // Listed before the choice, because a file that the choice reads is still missing from this round's preview.
    const unseen = newest.filter((file) => backlog.unread.has(file) && !outlined.has(file));
    const choice = await chooseIn(await backlog.preview(files, true));
    rivals = unseen.filter(rivalsOf(backlog, choice, limit));
    if (rivals.length === 0) return choice;
  }
}

/**
 * Returns a test for the files that could still change the plan. Projects are ordered by their latest session, but each
 * shows its latest session that did work, which can be much older.
 */
function rivalsOf(backlog: Backlog, { preview, plan }: Choice, limit: number): (file: Unread) => boolean {
  const { covered, shown } = plan;
  const latest = [...groupBy(covered, (row) => row.projectDir).values()].map(([row]) => row!);
  const last = shown.length < limit ? undefined : latest.find((row) => row.projectDir === shown.at(-1)!.projectDir);
  const leaders = shown.filter(({ brief }) => standingIn(backlog.workspace.store, brief) === 'work');
  const widen = placeWidener(preview.store);
  const ahead = latest.slice(0, last && latest.indexOf(last) + 1).map(({ projectDir }) => ({
    projectDir,
    places: widen([projectDir]),
    sinceMs: leaders.find((row) => row.projectDir === projectDir)?.activeMs ?? 0,
  }));
  return (file) => {
    const latestMs = backlog.latestMs(file);
    // Any file can make a session with no project: a subagent's does, when its parent's is missing.
    const mayBeIn = (places: (string | null)[]): boolean => places.includes(null) || backlog.mayBeIn(file, places);
    if (ahead.some(({ places, sinceMs }) => latestMs >= sinceMs && mayBeIn(places))) return true;
    if (latestMs < (last?.activeMs ?? 0)) return false;
    return !ahead.some(({ projectDir }) => projectDir === backlog.placeOf(file)?.projectDir);
  };
}
