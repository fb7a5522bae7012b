import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startLoom } from '../support/loom/index.ts';
import { fromLines, Sandbox } from '../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';

const DAY_MS = 86_400_000;
const READS = /\.(get|brief_get|brief_list)$|^(health|whoami)$/;
const writes = (loom) => loom.requests.filter(({ op }) => !READS.test(op)).map(({ op }) => op);
const statusOf = async (box) => (await box.json(['status'])).destinations[0];

/** Writes a finished session with a prompt, an edit, a failed command and a reply. */
function work(box, prompt = 'Fix the basket total', options = {}) {
  const session = new Session({ startMs: LAST_YEAR_MS, ...options });
  const lines = [
    session.prompt(prompt),
    ...session.tool('Edit', { file_path: '/work/shop/basket.js', old_string: 'a', new_string: 'b' }),
    ...session.tool('Bash', { command: 'npm test' }, `${'noise\n'.repeat(400)}1 failing`, true),
    ...session.tool('mcp__loom__memory_get', { key: 'rounding' }, 'round half up'),
    session.reply(`Done: ${prompt}`),
  ];
  box.write(session.file, [...lines, session.exit()]);
  return Object.assign(session, { lines });
}

async function setUp(settings = {}, options = {}) {
  const loom = await startLoom(options);
  const box = new Sandbox({ destinations: [loom.destination(settings)] });
  return { loom, box, flush: () => box.ok(['flush', '--final']) };
}

test("a session goes in order, with the plugin's ids and original times, exactly as previewed", async () => {
  const { loom, box, flush } = await setUp();
  const cwd = box.path('shop');
  box.write('shop/.git/HEAD', 'ref: refs/heads/main\n');
  box.write(
    'shop/.git/config',
    '[remote "origin"]\nurl = git@x.org:me/fork\n[remote "upstream"]\nurl = git@github.com:ClickHouse/loom.git\n',
  );
  const { id, lines } = work(box, undefined, { cwd });
  const preview = fromLines(await box.ok(['export', '--as', 'loom']));
  expect(loom.requests).toEqual([]);
  await flush();

  expect(loom.requests.map(({ op, body }) => ({ op, body }))).toEqual(preview);
  expect(writes(loom).join(' ')).toBe(
    'run.begin conversation.append observe.record observe.record conversation.append cost.record_turns ' +
      'observe.crystallize working_memory.set session.brief_save memory.set_from_messages run.complete',
  );
  expect(loom.invalid).toEqual([]);
  const identity = { org: 'acme', namespace: 'team', agent: 'claude-code', session_id: id, run_id: `cc-${id}` };
  expect(loom.bodies('observe.record')[1]).toMatchObject({
    ...identity,
    tags: ['project:shop', 'repo:2b362b4d78', 'action:error'],
    error: expect.stringMatching(/1 failing$/),
    observed_at: lines[3].timestamp,
  });
  expect(loom.bodies('conversation.append').map((turn) => turn.msg_id)).toEqual([lines[0].uuid, lines.at(-1).uuid]);
  expect(loom.bodies('cost.record_turns')[0].turns[0]).toMatchObject({
    message_id: lines[1].message.id,
    turn_at: lines[1].timestamp,
  });
  expect(loom.bodies('working_memory.set')[0]).not.toHaveProperty('session_id');
  expect(loom.bodies('session.brief_save')[0]).toMatchObject({ brief_key: 'auto/shop/main', trigger: 'session_end' });
  expect(loom.data.extractions[0]).toMatchObject({
    defer: true,
    session_values: expect.arrayContaining(['round half up']),
  });
  expect(loom.bodies('run.complete')[0]).toMatchObject({ outcome: 'none', duration_ms: 7000 });
});

test('a live session begins its run at once, and sends a call only when its turn has closed', async () => {
  const { loom, box } = await setUp();
  await box.daemon();
  const session = new Session();
  const read = () => session.tool('Read', { file_path: '/work/shop/a.js' });
  box.write(session.file, [session.prompt('Look at the basket'), ...read(), ...read()]);
  await expect.poll(() => writes(loom)).toEqual(['run.begin']);
  box.append(session.file, [session.reply('It is fine.')]);
  await expect.poll(() => writes(loom).at(-1)).toBe('working_memory.set');
  expect([loom.bodies('observe.record').length, loom.data.crystallized, loom.data.extractions.length]).toEqual([
    1, 1, 0,
  ]);
  box.append(session.file, [session.exit()]);
  await expect.poll(() => writes(loom).at(-1)).toBe('run.complete');
});

test('a resumed session reopens no run, and only its new turns are extracted', async () => {
  const { loom, box, flush } = await setUp();
  const session = work(box);
  await flush();
  box.append(session.file, [...session.turn('Now the tax', 'Tax is done.'), session.exit()]);
  await flush();
  expect(loom.data.reopened).toEqual([]);
  expect(loom.data.extractions[1].messages.map(({ content }) => content)).toEqual(['Now the tax', 'Tax is done.']);
  expect(loom.bodies('session.brief_save')[1].events).toHaveLength(2);
  expect([...loom.data.runs.values()]).toMatchObject([{ status: 'completed', final_response: 'Tax is done.' }]);
});

test('an old session overwrites no newer note or brief, whether we or another machine wrote it', async () => {
  const { loom, box, flush } = await setUp();
  work(box, 'The middle one', { startMs: LAST_YEAR_MS + DAY_MS });
  await flush();
  work(box, 'The newest one', { startMs: LAST_YEAR_MS + 2 * DAY_MS });
  await flush();
  work(box, 'The oldest one');
  await flush();
  const laptop = new Sandbox({ destinations: [loom.destination()] });
  work(laptop, 'Old, from elsewhere');
  await laptop.ok(['flush', '--final']);
  expect(loom.data.runs.size).toBe(4);
  expect(loom.bodies('session.brief_save').map(({ events }) => events[0].text)).toEqual([
    'The middle one',
    'The newest one',
  ]);
  expect([...loom.data.notes.values()][0].content).toContain('The newest one');
});

test('lost replies and failed writes are retried, and nothing is extracted twice', async () => {
  const { loom, box, flush } = await setUp();
  const faults = {
    'observe.record': ['run-and-drop'],
    'cost.record_turns': [{ body: { recorded: 0 } }],
    'session.brief_save': [{ status: 503 }],
    'memory.set_from_messages': [{ status: 429 }, 'run-and-drop'],
  };
  loom.intercept = ({ op }) => faults[op]?.shift();
  work(box);
  await flush();
  const { observations, crystallized, usage, briefs, extractions } = loom.data;
  expect([observations.size, crystallized, usage.size, briefs.size, extractions.length]).toEqual([2, 2, 4, 1, 1]);
  expect(writes(loom).at(-1)).toBe('run.complete');
  expect((await statusOf(box)).lastError).toContain('did not confirm the session memory');
});

test('a refused record is parked, and the rest of its session still ends', async () => {
  const { loom, box } = await setUp();
  loom.intercept = ({ body }) =>
    body?.tool_name === 'Bash' && { status: 422, body: { detail: { code: 'VALIDATION_FAILED' } } };
  work(box);
  expect((await box.run(['flush', '--final'])).code).toBe(1);
  expect(await statusOf(box)).toMatchObject({
    queued: 0,
    parked: 1,
    lastError: expect.stringContaining('observe.record'),
  });
  expect(writes(loom).at(-1)).toBe('run.complete');
});

test('status says that logging is off until a turn is stored', async () => {
  const { loom, box, flush } = await setUp();
  loom.data.logging = false;
  work(box);
  await flush();
  expect(await statusOf(box)).toMatchObject({
    queued: 0,
    lastError: expect.stringContaining('conversation.set_logging'),
  });
  loom.data.logging = true;
  work(box);
  await flush();
  expect((await statusOf(box)).lastError).toBeNull();
});

test("summaries obey today's redaction, `since` and `content`", async () => {
  const loom = await startLoom();
  const box = new Sandbox();
  const session = work(box, 'An early secret');
  session.clockMs += 2 * DAY_MS;
  box.append(session.file, [...session.turn(`Refund CUST-123456 with ${loom.token}`), session.exit()]);
  await box.ok(['backfill']);
  const since = new Date(LAST_YEAR_MS + DAY_MS).toISOString();
  const sentWith = async (settings) => {
    box.configure({ redact: ['CUST-\\d{6}'], destinations: [loom.destination(settings)] });
    return box.ok(['export', '--as', settings.name]);
  };
  const full = await sentWith({ name: 'full', since });
  expect(full).toMatch(/memory\.set_from_messages.*Refund/);
  for (const text of ['early secret', 'CUST-123456', loom.token]) expect(full).not.toContain(text);
  const bare = await sentWith({ name: 'bare', content: 'metadata' });
  expect(bare).toMatch(/run\.begin[^]*observe\.record[^]*cost\.record_turns[^]*run\.complete/);
  expect(bare).not.toMatch(/secret|Refund|basket|npm test|\/work|failing/);
});

test("`destination add loom` alone follows the plugin's file and switches, and copies no token", async () => {
  const loom = await startLoom();
  const box = new Sandbox();
  const token = loom.grant({ namespaces: ['*'] });
  box.write('.loom/config.json', JSON.stringify({ url: loom.url, token, namespace: 'mine', agent: 'me' }, null, 2));
  const switches = [
    'RUN_LEDGER',
    'USAGE',
    'WORKING_MEMORY',
    'SESSION_BRIEF',
    'SESSION_MEMORY',
    'CAPTURE_CONVERSATIONS',
  ];
  const env = {
    ...Object.fromEntries(switches.map((name) => [`LOOM_${name}`, 'off'])),
    LOOM_PROJECT_SCOPE: 'namespace',
  };
  work(box);
  await box.ok(['destination', 'add', 'loom', '--history'], { env: { ...env, LOOM_JWT_SECRET: 'server-side' } });
  await box.ok(['flush']);
  expect(writes(loom)).toEqual(['observe.record', 'observe.record', 'observe.crystallize']);
  expect(loom.bodies('observe.record')[0]).toMatchObject({ org: 'acme', namespace: 'shop', agent: 'me' });
  expect([...box.filesHolding(token), ...box.filesHolding('server-side')]).toEqual([]);

  const other = await startLoom();
  expect((await box.run(['destination', 'add', 'loom', other.url, '--name', 'other'])).code).toBe(1);
  expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("an agent's saved variables sign it in, and a person's file is ignored", async () => {
  const loom = await startLoom();
  const box = new Sandbox();
  box.write('.loom/config.json', JSON.stringify({ url: loom.url, token: loom.token, namespace: 'team' }));
  const env = { LOOM_CLIENT_ID: 'ci-bot', LOOM_WORKLOAD_TOKEN_FILE: box.write('identity', 'workload-identity\n') };
  work(box);
  await box.ok(['destination', 'add', 'loom', '--history'], { env });
  await box.ok(['flush']);
  expect(loom.bodies('run.complete')).toMatchObject([{ namespace: 'bots' }]);
});

test('sign-up happens only when asked for, and once', async () => {
  const loom = await startLoom({ signup: true });
  const box = new Sandbox();
  const add = (...flags) => box.run(['destination', 'add', 'loom', loom.url, ...flags]);
  expect(await add()).toMatchObject({ code: 1, stderr: expect.stringContaining('--signup') });
  expect(await add('--signup')).toMatchObject({ code: 0, stdout: expect.stringContaining('/oauth/agent-claim') });
  await box.ok(['destination', 'remove', 'loom']);
  expect((await add('--signup')).code).toBe(0);
  expect(loom.bodies('auth/agent-signup')).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(box.home, 'config.json'))).destinations[0].namespace).toMatch(/^agent-/);
});

test('an enabled plugin keeps its client, and the cut-over pays nothing for what it captured', async () => {
  const loom = await startLoom();
  const box = new Sandbox();
  const [captured, missed] = [work(box, 'The plugin saw this'), work(box, 'From before the plugin')];
  const run = { org: 'acme', namespace: 'team', run_id: `cc-${captured.id}` };
  loom.handlers['run.begin'](run, loom.data);
  loom.handlers['run.complete']({ ...run, status: 'completed' }, loom.data);
  const enable = (on) => box.write('.claude/settings.json', JSON.stringify({ enabledPlugins: { 'loom@loom': on } }));
  const env = { LOOM_BASE_URL: loom.url, LOOM_API_KEY: loom.token };
  enable(true);
  expect(await box.ok(['destination', 'add', 'loom', '--history'], { env })).toContain('claude plugin disable');
  expect(await box.ok(['flush'])).toContain('left to the plugin');
  expect(writes(loom)).toEqual([]);

  enable(false);
  await box.ok(['destination', 'add', 'loom'], { env });
  expect(await box.ok(['flush'])).not.toContain('left to the plugin');
  const paidFor = [...loom.data.extractions, ...loom.data.observations.values(), ...loom.bodies('session.brief_save')];
  expect(new Set(paidFor.map((body) => body.session_id))).toEqual(new Set([missed.id]));
  expect([loom.data.reopened, loom.data.usage.size]).toEqual([[], 8]);
});

test("Codex's plugin is noticed too", async () => {
  const loom = await startLoom();
  const box = new Sandbox();
  box.write('.codex/config.toml', '[plugins."loom@loom"]\nenabled = true\n');
  expect(await box.ok(['destination', 'add', 'loom', loom.url, '--token', loom.token])).toContain('enabled in Codex');
});

test('a wrong URL or token gets one line with the fix, and loses nothing', async () => {
  const { loom, box, flush } = await setUp();
  work(box);
  for (const [wrong, line] of [
    [{ token: 'stale' }, /^loom: 0 delivered.*refused the token.*--token.*\n$/],
    [{ url: `${loom.url}/mcp` }, /^loom: 0 delivered.*not answer like Loom.*base URL.*\n$/],
  ]) {
    box.configure({ destinations: [loom.destination(wrong)] });
    expect(await box.run(['flush', '--final'])).toMatchObject({ code: 1, stdout: expect.stringMatching(line) });
  }
  box.configure({ destinations: [loom.destination()] });
  await flush();
  expect([loom.data.turns.size, loom.data.observations.size, loom.data.extractions.length]).toEqual([2, 2, 1]);
});

test('a response that moves to another session is counted once', async () => {
  const { loom, box, flush } = await setUp();
  const [original, copy] = [new Session({ startMs: LAST_YEAR_MS }), new Session()];
  const lines = original.turn('Where is the basket?');
  const later = new Date(LAST_YEAR_MS + 40 * DAY_MS).toISOString();
  box.write(
    copy.file,
    lines.map((line) => ({ ...line, sessionId: copy.id, timestamp: later })),
  );
  await flush();
  box.write(original.file, lines);
  await flush();
  const rows = [...loom.data.usage.values()].map((row) => [row.session_id, row.output_tokens ?? 0]);
  expect(rows).toEqual([
    [copy.id, 0],
    [original.id, 20],
  ]);
});
