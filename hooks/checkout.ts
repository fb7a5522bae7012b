/** The repository and branch of a folder, read from git's files: running git would cost more than the whole hook. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readText } from './files.ts';

export interface Checkout {
  /** The main checkout, also from inside a linked worktree. Outside any repository, the folder itself. */
  root: string;
  /** `owner/name`, only if it is made of characters that are safe to show a model. */
  repo?: string;
  branch?: string;
}

export function findCheckout(cwd: string): Checkout {
  let top = resolve(cwd);
  while (!existsSync(join(top, '.git'))) {
    if (dirname(top) === top) return { root: resolve(cwd) };
    top = dirname(top);
  }
  const link = /^gitdir: (.+)/.exec(readText(join(top, '.git')) ?? '')?.[1];
  const gitFolder = resolve(top, link ?? '.git');
  const common = resolve(gitFolder, readText(join(gitFolder, 'commondir'))?.trim() ?? '.');
  return {
    root: basename(common) === '.git' ? dirname(common) : top,
    repo: originName(readText(join(common, 'config')) ?? ''),
    branch: /^ref: refs\/heads\/(.+)/.exec(readText(join(gitFolder, 'HEAD')) ?? '')?.[1],
  };
}

function originName(config: string): string | undefined {
  const section = config.split('[remote "origin"]')[1]?.split('\n[')[0] ?? '';
  const url = /^[ \t]*url[ \t]*=(.{1,500})$/m.exec(section)?.[1]?.trim() ?? '';
  return /[:/]([\w.-]{1,100}\/[\w.-]{1,100}?)(?:\.git)?\/?"?$/.exec(url)?.[1];
}
