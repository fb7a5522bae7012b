/** Where work stands in a directory: its branch's latest sessions, and the rest in outline. */
import { findCheckout, headOf } from '../../machine/git.ts';
import { groupBy } from '../../machine/groups.ts';
import { projectOf } from '../../machine/project.ts';
import type { RecordOf } from '../../parsers/records.ts';
import type { Store } from '../database.ts';
import { latestEvents, sessionRows, type SessionRow } from '../sessions.ts';
import { leadingSessions, standingIn, type Standing } from './brief/leading.ts';
import { readSpend, type PricedStore, type Spend } from './pricing/spend.ts';
import { projectsAt } from './projects.ts';
import { factsOf, summarise, type SessionFacts, type SessionSummary } from './sessions.ts';

export interface Overview {
  /**
   * What `sessions` covers. It is the branch if that has sessions, else the project if that has any, and else all
   * projects. A branch that was not asked for by name gives way to the project if all the work was done elsewhere.
   */
  scope: 'branch' | 'project' | 'all';
  project: string;
  repo: string | null;
  branch: string | null;
  /** The latest that did work, then the others with the latest first. Across projects, one for each. */
  sessions: SessionSummary[];
  /** How many sessions the scope has, and what they cost together. */
  totals: Spend & { sessions: number };
  /** The leading session of each other branch. */
  otherBranches: SessionFacts[];
  notes: RecordOf<'note'>[];
}

export interface OverviewOptions {
  branch?: string;
  limit?: number;
}

/** The sessions that an overview counts and shows. */
export interface OverviewPlan extends Pick<Overview, 'scope' | 'branch'> {
  covered: SessionRow[];
  shown: SessionRow[];
  otherBranches: SessionRow[];
}

/** The sessions that an overview chooses among. */
interface Candidates {
  branch: string | null;
  inProject: SessionRow[];
  /** Only if the project has no session. */
  all: SessionRow[] | undefined;
}

export const DEFAULT_LIMIT = 3;
const OTHER_BRANCHES = 5;
const NOTES = 3;

export function overviewAt(source: PricedStore, directory: string, options: OverviewOptions = {}): Overview {
  const candidates = candidatesAt(source.store, directory, options);
  const plan = planOverview(candidates, options, ({ brief }) => standingIn(source.store, brief));
  return describeOverview(source, directory, plan, overviewTotals(source, plan));
}

export function candidatesAt(store: Store, directory: string, options: OverviewOptions): Candidates {
  const checkout = findCheckout(directory);
  const branch = options.branch ?? (checkout && headOf(checkout).branch) ?? null;
  const inProject = sessionRows(store, { projects: projectsAt(directory) });
  return { branch, inProject, all: inProject.length === 0 ? sessionRows(store, {}) : undefined };
}

/** Asks `standingOf` only about the sessions that decide the choice, since a first answer has to read those in full. */
export function planOverview(
  { branch, inProject, all }: Candidates,
  options: OverviewOptions,
  standingOf: (row: SessionRow) => Standing,
): OverviewPlan {
  const limit = options.limit ?? DEFAULT_LIMIT;
  const leadersBy = (rows: SessionRow[], key: 'branch' | 'projectDir', count: number): SessionRow[] => {
    const leaders: SessionRow[] = [];
    for (const group of groupBy(rows, (row) => row[key]).values())
      if (leaders.push(...leadingSessions(group, 1, standingOf)) === count) break;
    return leaders;
  };
  if (all) return { scope: 'all', branch, covered: all, shown: leadersBy(all, 'projectDir', limit), otherBranches: [] };
  // Some agents record no branch. Their sessions are shown here rather than nowhere.
  const here = inProject.filter((row) => row.branch === branch || row.branch === null);
  const didWork = (row: SessionRow): boolean => standingOf(row) === 'work';
  const isBranch =
    here.some((row) => row.branch !== null) &&
    (options.branch !== undefined || here.some(didWork) || !inProject.some(didWork));
  const covered = isBranch ? here : inProject;
  const shown = leadingSessions(covered, limit, standingOf);
  const seen = new Set([null, branch, ...shown.map((row) => row.branch)]);
  const elsewhere = inProject.filter((row) => !seen.has(row.branch));
  const otherBranches = leadersBy(elsewhere, 'branch', OTHER_BRANCHES);
  return { scope: isBranch ? 'branch' : 'project', branch, covered, shown, otherBranches };
}

export function overviewTotals(source: PricedStore, { scope, covered }: OverviewPlan): Overview['totals'] {
  const sessions = scope === 'all' ? undefined : covered.map((row) => row.n);
  return { sessions: covered.length, ...readSpend(source, { sessions })() };
}

export function describeOverview(
  source: PricedStore,
  directory: string,
  { scope, branch, shown, otherBranches }: Omit<OverviewPlan, 'covered'>,
  totals: Overview['totals'],
): Overview {
  const { store } = source;
  const { project, repo } = projectOf(directory);
  const notes = latestEvents(store, { projects: projectsAt(directory), kinds: ['note'], limit: NOTES });
  return {
    scope,
    project,
    repo,
    branch,
    sessions: summarise(source, shown),
    totals,
    otherBranches: factsOf(store, otherBranches),
    notes: notes as RecordOf<'note'>[],
  };
}
