// Installs the package outside the checkout, the two ways a user would, and uses what was installed.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { Session } from '../support/transcript.ts';

const exec = promisify(execFile);
const INSTALL_MS = 1_500_000;

/** npm alone gets the developer's environment, for their registry and cache. The product never does. */
async function npm(args, cwd) {
  const env = JSON.parse(process.env.SESSIONTAIL_TEST_NPM_ENV);
  return (await exec('npm', args, { cwd, env: { ...env, JOBS: 'max' }, maxBuffer: 1 << 26 })).stdout;
}

/** A repository with the working tree's files, as a clone would have them: nothing built, nothing installed. */
async function cleanCopy(box) {
  const copy = box.path('source');
  const { stdout } = await exec('git', ['-c', 'safe.directory=*', 'ls-files', '-z', '-co', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const name of stdout.split('\0'))
    if (name && existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(copy, name));
  const git = (...args) => exec('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: copy });
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'Copy');
  return copy;
}

async function installAndUse(box, spec) {
  const prefix = box.path('my tools');
  mkdirSync(prefix);
  await npm(['install', '--prefix', prefix, spec], prefix);
  const folder = join(prefix, 'node_modules/sessiontail');
  expect(
    readdirSync(folder)
      .filter((name) => name !== 'node_modules')
      .sort(),
  ).toEqual(['LICENSE', 'README.md', 'dist', 'docs', 'fixtures', 'hooks', 'package.json']);
  expect(
    readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ts') && !name.startsWith('node_modules')),
  ).toEqual([]);

  const options = { cwd: box.user, env: box.env };
  const bin = join(prefix, 'node_modules/.bin/sessiontail');
  const run = async (...args) => (await exec(bin, args, options)).stdout;
  expect(await run('demo')).toMatch(/\$\d/);

  const session = new Session({ cwd: box.user });
  box.write(session.file, session.turn('Repair the kettle'));
  expect(await run('backfill')).toContain('1 session');

  const watch = exec(bin, ['watch'], options);
  onTestFinished(() => watch.child.kill('SIGKILL'));
  await expect.poll(async () => JSON.parse(await run('status', '--json')).daemon.caughtUp).toBe(true);
  box.append(session.file, session.turn('Descale it too'));
  await expect.poll(() => run('search', 'descale')).toContain('Descale');

  await run('install', '--no-start');
  const { command } = JSON.parse(readFileSync(box.path('.claude/settings.json'), 'utf8')).hooks.SessionStart[0]
    .hooks[0];
  const hook = exec('/bin/sh', ['-c', command], { ...options, env: { ...box.env, PATH: '' } });
  hook.child.stdin.end(JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'next', cwd: box.user }));
  expect((await hook).stdout).toContain('Repair the kettle');
  expect(existsSync(join(folder, 'hooks/plugins/sessiontail/.claude-plugin/plugin.json'))).toBe(true);
  watch.child.kill();
  await watch;
}

test(
  'the packed tarball installs and works',
  async () => {
    const box = new Sandbox();
    // `npm run test:real` has just built dist/, which other tests are using.
    const [{ filename }] = JSON.parse(
      await npm(['pack', '--json', '--ignore-scripts', '--pack-destination', box.user], ROOT),
    );
    await installAndUse(box, box.path(filename));
  },
  INSTALL_MS,
);

test(
  'a git URL installs and works',
  async () => {
    const box = new Sandbox();
    await installAndUse(box, `git+${pathToFileURL(await cleanCopy(box))}`);
  },
  INSTALL_MS,
);
