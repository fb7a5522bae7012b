import { expect, onTestFinished, test, vi } from 'vitest';
import { checkServer, oldServerWarning } from '../../uploader/destinations/loom/check.ts';
import { LoomClient } from '../../uploader/destinations/loom/client.ts';
import { briefKeyOf, scopeOf } from '../../uploader/destinations/loom/scope.ts';
import { Network } from '../../uploader/network.ts';
import { startLoom } from '../support/loom/index.ts';
import { REAL_LIMITS } from '../support/loom/server.ts';

const TENANT = { org: 'acme', namespace: 'team' };
const CALL = { ...TENANT, agent: 'codex', tool_name: 'Bash' };

function clientOf(loom, more = {}) {
  const network = new Network({ caFiles: [] });
  onTestFinished(() => network.close());
  return new LoomClient({ url: loom.url, network, token: () => loom.token, ...more });
}

test('the stand-in refuses near-miss fields, long fields and a reused key, and notes ignored fields', async () => {
  const loom = await startLoom();
  const client = clientOf(loom);
  const record = (more, options) => client.call('observe.record', { ...CALL, ...more }, options);
  for (const field of ['agent_id', 'is_error', 'file_path'])
    await expect(record({ [field]: 1 })).rejects.toMatchObject({ code: 'UNKNOWN_ARGUMENT', remedy: 'split' });
  await expect(record({ tool_name: 'x'.repeat(257) })).rejects.toMatchObject({ code: 'VALIDATION_FAILED' });
  await record({ timestamp: 1 }, { idempotencyKey: 'k' });
  expect(loom.invalid.at(-1).ignored).toEqual(['timestamp']);
  await expect(record({}, { idempotencyKey: 'k' })).rejects.toMatchObject({ code: 'IDEMPOTENT_CONFLICT' });
});

test.each([
  [401, { code: 'AUTH_INVALID' }, 'pause'],
  [403, { code: 'AUTH_INSUFFICIENT' }, 'pause'],
  [403, { code: 'POLICY_FORBIDDEN' }, 'split'],
  [403, { code: 'POLICY_FORBIDDEN', retryable: true }, 'retry'],
  [404, { code: 'RESOURCE_NOT_FOUND' }, 'split'],
  [413, { code: 'PAYLOAD_TOO_LARGE' }, 'split'],
  [429, { code: 'RATE_LIMITED' }, 'retry'],
  [503, { code: 'SCHEMA_PENDING' }, 'retry'],
  [500, { code: 'INTERNAL_ERROR' }, 'retry'],
])('%i %o is met with %s', async (status, detail, remedy) => {
  const loom = await startLoom({ intercept: ({ op }) => op !== 'health' && { status, body: { detail } } });
  await expect(clientOf(loom).call('observe.record', CALL)).rejects.toMatchObject({ remedy, code: detail.code });
});

test('a URL that is not Loom pauses uploads, even if it answers 200', async () => {
  const loom = await startLoom();
  const notLoom = { remedy: 'pause', message: expect.stringContaining('base URL') };
  await expect(clientOf(loom, { url: `${loom.url}/mcp` }).call('observe.record', CALL)).rejects.toMatchObject(notLoom);
  loom.intercept = () => ({ body: '<html>Sign in</html>' });
  await expect(clientOf(loom).call('observe.record', CALL)).rejects.toMatchObject(notLoom);
});

test('uploads are never rate-limited, and leave room for a burst of look-ups', async () => {
  const loom = await startLoom({ limits: REAL_LIMITS });
  const client = clientOf(loom);
  for (let sent = 0; sent < 40; sent++) await client.upload('observe.record', CALL);
  await Promise.all(Array.from({ length: 22 }, () => client.call('namespace.get', TENANT)));
  expect(loom.requests.filter(({ status }) => status === 200)).toHaveLength(62);
  const flood = Array.from({ length: 60 }, () => client.call('namespace.get', TENANT));
  await expect(Promise.all(flood)).rejects.toMatchObject({ code: 'RATE_LIMITED', retryAfterMs: 1000 });
  await Promise.allSettled(flood);
});

test('uploads follow a limit that the operator lowered', async () => {
  const loom = await startLoom({ limits: { default: [4, 4] } });
  const client = clientOf(loom);
  for (let sent = 0; sent < 7; sent++) await client.upload('observe.record', CALL);
  expect(loom.requests.map(({ status }) => status)).toEqual(Array(7).fill(200));
});

test('an agent exchanges its token once, renews it in time, and never falls back to a personal one', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const loom = await startLoom();
  const client = clientOf(loom, { workload: { clientId: 'ci-bot', token: () => 'workload-identity' } });
  const exchanges = () => loom.requests.filter(({ op }) => op === '/oauth/token').length;
  const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
  const [tenant] = await Promise.all([client.tenant(), client.token()]);
  expect([tenant, exchanges()]).toEqual([{ org: 'acme', namespace: 'bots' }, 1]);

  loom.grants.clear();
  await client.call('namespace.get', tenant);
  expect(exchanges()).toBe(2);

  loom.workload.token = 'rotated';
  pass(3301);
  await client.call('namespace.get', tenant);
  await client.call('namespace.get', tenant);
  expect(exchanges()).toBe(3);
  pass(300);
  await expect(client.call('namespace.get', tenant)).rejects.toThrow('LOOM_CLIENT_ID');
  expect(loom.requests.filter(({ headers }) => headers.authorization?.includes(loom.token))).toEqual([]);
});

test('the check refuses a read-only token, and warns of an old server and of logging being off', async () => {
  const loom = await startLoom({ health: { status: 'ok', version: '0.9.3' } });
  const viewer = loom.grant({ roles: ['viewer'] });
  await expect(checkServer(clientOf(loom, { token: () => viewer }))).rejects.toThrow('writer role');
  loom.data.logging = false;
  expect((await checkServer(clientOf(loom))).join()).toMatch(/0\.9\.3, older than 1\.0\.0.*logging is off/);
  const warned = ['1.0.0-rc.1', '1.0.0', '1.10.0', 'nightly', undefined].map((version) =>
    oldServerWarning({ version }),
  );
  expect(warned.map(Boolean)).toEqual([true, false, false, false, false]);
});

test.each([
  'git@github.com:ClickHouse/loom.git',
  'https://dev@github.com/ClickHouse/loom/',
  'ssh://git@github.com:22/clickhouse/loom.git/',
])("%s has the plugin's repository id", (remoteUrl) => {
  expect(scopeOf(TENANT, {}, 'codex', { project: 'loom', remoteUrl }).tags).toEqual([
    'project:loom',
    'repo:2b362b4d78',
  ]);
});

test('a project makes a valid namespace and brief key, whatever its name', () => {
  const scope = scopeOf(TENANT, { LOOM_PROJECT_SCOPE: 'namespace' }, 'codex', { project: '_My Shop', remoteUrl: '/a' });
  expect(scope).toMatchObject({ identity: { namespace: 'my-shop' }, tags: [] });
  expect(briefKeyOf(scope, {}, 'feat/größe')).toBe('auto/_My-Shop/feat-gr-e');
  expect(briefKeyOf({ project: '店' }, {}, undefined)).toBe('auto/project/detached');
});
