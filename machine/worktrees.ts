/** What the path of a removed worktree says about its repository. Tools that make worktrees use a few layouts. */
import { existsSync } from 'node:fs';
import { userHome } from './home.ts';
import type { RepositoryNames } from './remotes.ts';

/** `<repo>/.worktrees/x` */
const INSIDE = /^(?:\.?worktrees?|\.trees|\.conductor)$/;
/** `<repo>.worktrees/x` and `<repo>-worktrees/x` */
const BESIDE = /^([^.].*?)(?:[._-]|__)worktrees?$/;
/** `workspaces/<repo>/x`, `worktrees/<repo>/x` and `worktrees/x/<repo>` */
const ELSEWHERE = /^(?:\.?workspaces|(?:\.[\w-]*)?worktrees)$/;

export interface Clues {
  /** Where the main checkout would be. */
  folders: string[];
  /** What it would be called. */
  names: string[];
}

export function cluesIn(path: string): Clues {
  const clues: Clues = { folders: [], names: [] };
  const steps = path.split(/(?=[\\/])/);
  const parts = steps.map((step) => step.replace(/^[\\/]/, ''));
  for (const [at, part] of parts.slice(0, -1).entries()) {
    const parent = steps.slice(0, at).join('');
    const sibling = BESIDE.exec(part)?.[1];
    if (sibling) clues.folders.push(parent + steps[at]!.slice(0, -part.length) + sibling);
    // A home can be a checkout of its owner's settings, and a tool's own folder is no project.
    else if (INSIDE.test(part) && parent && parent !== userHome() && !parts[at - 1]!.startsWith('.'))
      clues.folders.push(parent);
    if (ELSEWHERE.test(part) && at + 2 < parts.length)
      clues.names.push(...parts.slice(at + 1, part.endsWith('worktrees') ? at + 3 : at + 2));
  }
  return clues;
}

export const lastPart = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/**
 * For a folder that is gone, and that may have been a worktree: the names that its main checkout could have. Empty for
 * any other folder.
 */
export function ownerNames(folder: string, { remote }: RepositoryNames): string[] {
  const { folders, names } = cluesIn(folder);
  const all = [...folders.map(lastPart), ...names];
  if (remote && (all.length > 0 || lastPart(remote) !== lastPart(folder))) all.unshift(lastPart(remote));
  return all.length > 0 && !existsSync(folder) ? all : [];
}
