/** Builds a made-up user's home from the bundled fixtures. */
import { mkdirSync, readdirSync, readFileSync, realpathSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { PACKAGE_FOLDER } from '../../machine/package.ts';

const FIXTURES = join(PACKAGE_FOLDER, 'fixtures/constructed/demo');
const STORY_END_MS = Date.parse('2026-12-01T17:00:00Z');
/** Cursor's lines have no time, so its file's is used. */
const FILE_AGE_MS = 5 * 3_600_000;
const BRANCHES = { shop: 'refunds', 'billing-api': 'webhook-retries', 'docs-site': 'main' };
/** Nothing else is inherited, so no variable can point the demo at real sources, config or destinations. */
const KEPT_VARIABLES = ['PATH', 'SystemRoot', 'TZ', 'LANG', 'TERM', 'NO_COLOR', 'FORCE_COLOR'];

export interface Demo {
  /** The whole environment for a sessiontail process. Its first command reads the transcripts. */
  env: NodeJS.ProcessEnv;
  /** A checkout with work in progress. */
  cwd: string;
}

/**
 * Fills the empty folder `root`, which the caller removes, with the transcripts whose paths are `wanted`. The story's
 * times are shifted to end now.
 */
export function buildDemo(root: string, wanted = /./): Demo {
  const user = realpathSync(root);
  const nowMs = Date.now();
  const shift = (time: string): string => new Date(Date.parse(time) - STORY_END_MS + nowMs).toISOString();
  const slug = user.replace(/[^a-z0-9]+/gi, '-').replace(/^-/, '');
  const codeFolder = JSON.stringify(join(user, 'code') + sep).slice(1, -1);
  for (const name of readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' })) {
    if (!/\.jsonl?$/.test(name) || !wanted.test(name)) continue;
    const text = readFileSync(join(FIXTURES, name), 'utf8')
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, shift)
      .replaceAll('/home/dev/code/', () => codeFolder);
    const path = join(user, `.${name.replace('home-dev', slug)}`);
    write(path, text);
    utimesSync(path, new Date(nowMs), new Date(nowMs - FILE_AGE_MS));
  }
  for (const [project, branch] of Object.entries(BRANCHES)) {
    const git = join(user, 'code', project, '.git');
    write(join(git, 'HEAD'), `ref: refs/heads/${branch}\n`);
    write(join(git, 'config'), `[remote "origin"]\n\turl = https://git.example.com/acme/${project}.git\n`);
  }
  const kept = KEPT_VARIABLES.flatMap((name) => (name in process.env ? [[name, process.env[name]] as const] : []));
  return { env: { ...Object.fromEntries(kept), HOME: user, USERPROFILE: user }, cwd: join(user, 'code', 'shop') };
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
