/**
 * Opens the store for `usage`, `sessions`, `recap`, `show` and `brief`. With much history still unread, each reads only
 * what its answer needs, and leaves the rest to the background. The code for that is loaded only then.
 */
import { tuneForShortRun } from '../../machine/heap.ts';
import { overviewAt, type Overview } from '../../store/reports/overview.ts';
import type { PricedStore } from '../../store/reports/pricing/spend.ts';
import type { UsageOptions } from '../../store/reports/usage.ts';
import type { Names } from '../../store/reports/names.ts';
import { freshWorkspace, type Workspace } from '../workspace/workspace.ts';
import type { Backlog } from './backlog.ts';
import type { FirstOptions } from './overview.ts';

export interface SessionChoice extends Names {
  since?: number;
  limit?: number;
}

interface Opened {
  workspace: Workspace;
  /** Only if much is unread. */
  backlog?: Backlog;
}

/** These groupings need sessions' titles, pull requests or files, which a skim does not give. */
const NEEDS_EVERYTHING = new Set<UsageOptions['by']>(['session', 'pr', 'account']);

export async function storeForUsage(options: UsageOptions): Promise<PricedStore> {
  return NEEDS_EVERYTHING.has(options.by) ? freshWorkspace() : usageStoreOf(await open(), options);
}

export async function storeForSessions(choice: SessionChoice): Promise<PricedStore> {
  const { workspace, backlog } = await open();
  return backlog ? (await import('./sessions.ts')).readLatestSessions(backlog, choice) : workspace;
}

/** `source` is the store to answer from. */
export async function workspaceForRecap(choice: SessionChoice): Promise<{ workspace: Workspace; source: PricedStore }> {
  const { workspace, backlog } = await open();
  const source = backlog ? await (await import('./sessions.ts')).readForRecap(backlog, choice) : workspace;
  return { workspace, source };
}

/** `prefix` is the start of a session's id. */
export async function workspaceForSession(prefix: string): Promise<Workspace> {
  const { workspace, backlog } = await open();
  if (backlog) await (await import('./one-session.ts')).readSession(backlog, prefix);
  return workspace;
}

/** Its `storeForUsage` serves a command that also reports usage, without a second look at the sources. */
export async function overviewOf(
  directory: string,
  options: FirstOptions,
): Promise<{ workspace: Workspace; overview: Overview; storeForUsage(options: UsageOptions): Promise<PricedStore> }> {
  const opened = await open();
  const { workspace, backlog } = opened;
  const overview = backlog
    ? await (await import('./overview.ts')).firstOverview(backlog, directory, options)
    : overviewAt(workspace, directory, options);
  return { workspace, overview, storeForUsage: (usage) => usageStoreOf(opened, usage) };
}

async function usageStoreOf({ workspace, backlog }: Opened, options: UsageOptions): Promise<PricedStore> {
  return backlog ? (await import('./usage.ts')).previewUsage(backlog, options) : workspace;
}

async function open(): Promise<Opened> {
  const workspace = freshWorkspace({ leaveLongRead: true });
  if (workspace.unread.length === 0) return { workspace };
  tuneForShortRun();
  const backlog = new (await import('./backlog.ts')).Backlog(workspace, workspace.unread);
  // The answer is printed first, and does not share the machine with the background reader.
  process.once('beforeExit', async () => {
    if (backlog.unread.size > 0) (await import('../workspace/start-reader.ts')).readRestInBackground(workspace);
  });
  return { workspace, backlog };
}
