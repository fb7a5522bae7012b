import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { fromLines, ROOT, Sandbox } from '../../support/sandbox.ts';
import { startApi } from './api.ts';
import { spawnOffline } from './offline.ts';

export const CLIENT_BIN = join(ROOT, 'test/real/node_modules/.bin');

/**
 * A sandbox with the real Claude Code and Codex, a scripted model (`api`), and a git repository (`project`).
 *
 *     const machine = await Machine.create(config);
 *     await machine.install();
 *     machine.api.script({ command: 'ls' }, 'All there.');
 *     const { requests } = await machine.claude('List the files');
 */
export class Machine extends Sandbox {
  project = this.path('work', 'shop');
  /** Loopback ports of the test that the clients may reach, besides the model's. */
  ports = [];

  static async create(config = undefined) {
    const machine = new Machine(config);
    machine.api = await startApi();
    for (const folder of [machine.project, machine.path('.claude'), machine.path('tmp')])
      mkdirSync(folder, { recursive: true });
    machine.git('init', '-q', '-b', 'main');
    machine.git('remote', 'add', 'origin', 'https://example.com/acme/shop.git');
    machine.write('.codex/config.toml', codexConfig(machine.api.port));
    return machine;
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.project, env: this.env, encoding: 'utf8' });
  }

  /** Installs, approves the hooks in Codex as its user would, and starts a daemon that ends with the test. */
  async install() {
    await this.ok(['install', '--no-start', 'claude-code', 'codex']);
    await this.approveCodexHooks();
    return this.daemon();
  }

  /** One prompt in print mode. `args` are more flags, such as `--allowedTools`. */
  async claude(prompt, { args = [], ...options } = {}) {
    const flags = ['-p', prompt, '--output-format', 'json', '--allowedTools', 'Bash,Read,Write,Edit', ...args];
    const run = await this.client('claude', flags, options);
    return { ...run, sessionId: JSON.parse(run.stdout).session_id };
  }

  /** One prompt through `codex exec`. Its model calls tools directly; `-m` with a later one selects code mode. */
  async codex(prompt, { args = [], ...options } = {}) {
    const run = await this.client('codex', ['exec', '--json', ...args, prompt], options);
    return { ...run, sessionId: fromLines(run.stdout).find((event) => event.thread_id)?.thread_id };
  }

  /** Runs a client's command, which must succeed. `requests` are those that the model got meanwhile. */
  async client(name, args, options = {}) {
    const from = this.api.requests.length;
    const { child, done } = await this.startClient(name, args, options);
    child.stdin.end();
    const result = await done;
    expect(result.code, `${name} ${args.join(' ')}: ${result.stderr}${result.stdout}`).toBe(0);
    return { ...result, requests: this.api.requests.slice(from) };
  }

  startClient(name, args, { cwd = this.project, env = {} } = {}) {
    const variables = {
      ...this.env,
      TMPDIR: this.path('tmp'),
      CLAUDE_CODE_TMPDIR: this.path('tmp'),
      ANTHROPIC_API_KEY: 'dummy',
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${this.api.port}`,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      MOCK_API_KEY: 'dummy',
      ...env,
    };
    const command = [...(name === 'codex' ? [process.execPath] : []), join(CLIENT_BIN, name), ...args];
    return spawnOffline(command, { cwd, env: variables, ports: [this.api.port, ...this.ports] });
  }

  /** One call to `codex app-server`. */
  async askCodex(method, params) {
    const { child, output, done } = await this.startClient('codex', ['app-server']);
    const call = async (message) => {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      const reply = () => fromLines(output.stdout.replace(/.*$/, '')).find(({ id }) => id === message.id);
      await expect.poll(reply).toBeDefined();
      expect(reply().error).toBeUndefined();
      return reply().result;
    };
    await call({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
    const result = await call({ id: 2, method, params });
    child.stdin.end();
    await done;
    return result;
  }

  /** Each hook as Codex itself sees it, with its `trustStatus`. */
  async codexHooks() {
    return (await this.askCodex('hooks/list', { cwds: [this.project] })).data[0].hooks;
  }

  /** Saves what `/hooks` saves, with the hashes that Codex reports. */
  async approveCodexHooks() {
    const pending = (await this.codexHooks()).filter((hook) => hook.trustStatus !== 'trusted');
    const value = Object.fromEntries(pending.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await this.askCodex('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
  }

  read(file) {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), 'utf8') : null;
  }
}

/** Codex's own sandbox needs namespaces that a container may not allow. The commands it runs are the test's. */
const codexConfig = (port) => `model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:${port}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
`;
