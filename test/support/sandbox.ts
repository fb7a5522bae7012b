import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/sessiontail.js');
export const FIXTURES = join(ROOT, 'fixtures');

/** A user's machine: a scratch home, and the built executables run in it with an empty environment. */
export class Sandbox {
  /** The user's home. It lies in the test file's own scratch home, which is removed afterwards. */
  user = mkdtempSync(join(process.env.HOME, 'u'));
  /** sessiontail's home. */
  home = join(this.user, '.sessiontail');
  env = {
    PATH: process.env.PATH,
    HOME: this.user,
    USERPROFILE: this.user,
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    SESSIONTAIL_MANAGED_DIR: join(this.user, 'managed'),
  };

  constructor(config = undefined) {
    if (config) this.configure(config);
  }

  path(...parts) {
    return join(this.user, ...parts);
  }

  /** Takes text, bytes, or objects to write as lines of JSON. Returns the file's path. */
  write(file, content, write = writeFileSync) {
    const path = file.startsWith(this.user) ? file : this.path(file);
    mkdirSync(dirname(path), { recursive: true });
    write(path, Array.isArray(content) ? toLines(content) : content);
    return path;
  }

  append(file, content) {
    return this.write(file, content, appendFileSync);
  }

  configure(config) {
    this.write(join(this.home, 'config.json'), JSON.stringify(config, null, 2));
  }

  /** Starts the CLI. The process is killed when the test ends. */
  spawn(args, { env = {}, cwd = this.user, input = undefined } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    child.stdin.on('error', () => {}).end(input);
    const done = once(child, 'close').then(([code]) => ({ code, ...output }));
    const stop = (signal = 'SIGTERM') => (child.kill(signal), done);
    onTestFinished(() => stop('SIGKILL'));
    return { child, output, done, stop };
  }

  run(args, options = {}) {
    return this.spawn(args, options).done;
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async ok(args, options = {}) {
    const { code, stdout, stderr } = await this.run(args, options);
    expect(code, `sessiontail ${args.join(' ')}: ${stderr}`).toBe(0);
    return stdout;
  }

  async json(args, options = {}) {
    return JSON.parse(await this.ok([...args, '--json'], options));
  }

  async records(...flags) {
    return fromLines(await this.ok(['export', ...flags]));
  }

  /** Starts `watch`, and resolves once it has caught up. */
  async daemon(options = {}) {
    const daemon = this.spawn(['watch', '--quiet'], options);
    const presence = () => JSON.parse(readFileSync(join(this.home, 'daemon.json'), 'utf8'));
    await expect.poll(presence).toMatchObject({ pid: daemon.child.pid, caughtUp: true });
    return daemon;
  }

  /** The files in sessiontail's home that hold this text. */
  filesHolding(text) {
    const paths = readdirSync(this.home, { recursive: true }).map((name) => join(this.home, name));
    return paths.filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text),
    );
  }
}

export const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
export const fromLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
