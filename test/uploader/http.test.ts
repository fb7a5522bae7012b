import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { Sandbox } from '../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';
import { comparable } from '../watcher/reader.ts';

/** A sandbox whose store holds one old session with these prompts, queued for the destinations. */
async function queued(destinations, prompts = ['Hello'], config = {}) {
  const box = new Sandbox({ destinations, ...config });
  const session = new Session({ startMs: LAST_YEAR_MS });
  box.write(
    session.file,
    prompts.flatMap((prompt) => session.turn(prompt)),
  );
  await box.ok(['backfill']);
  return box;
}

const statusOf = async (box, index = 0) => (await box.json(['status'])).destinations[index];

test('a receiver gets exactly what export prints, with the token and who sent it', async () => {
  const receiver = await startReceiver();
  const box = await queued([receiver.destination({ token: 't0ken' })], ['Hello'], { user: 'zoë\r\n@example.com' });
  await box.ok(['flush']);
  const records = await box.records();
  expect(receiver.accepted).toEqual(records);
  expect(await box.ok(['export', '--as', 'team'])).toBe(receiver.requests.map(({ text }) => text).join(''));
  expect(receiver.requests[0].headers).toMatchObject({
    authorization: 'Bearer t0ken',
    'content-encoding': 'gzip',
    'x-sessiontail-user': 'zo%C3%AB%0D%0A@example.com',
    'x-sessiontail-device': expect.stringMatching(/^[\w-]{36}$/),
  });
  expect(await statusOf(box)).toMatchObject({ queued: 0, delivered: records.length, parked: 0, lastError: null });
  await box.ok(['flush']);
  expect(receiver.accepted).toHaveLength(records.length);
});

test('outages are retried until they end, and Retry-After is obeyed', async () => {
  const replies = ['drop', { status: 503 }, { status: 429, headers: { 'retry-after': '2' } }];
  const receiver = await startReceiver(() => replies.shift());
  const box = await queued([receiver.destination()]);
  await box.ok(['flush']);
  expect(receiver.texts()).toEqual(['Hello', 'Done.']);
  expect(receiver.requests[3].atMs - receiver.requests[2].atMs).toBeGreaterThanOrEqual(2000);
});

test('flush exits 1 while anything remains, and loses nothing', async () => {
  const receiver = await startReceiver(() => ({ status: 500 }));
  const box = await queued([receiver.destination()]);
  expect(await box.run(['flush', '--timeout', '3'])).toMatchObject({ code: 1, stdout: expect.stringContaining('500') });
  receiver.answer = () => undefined;
  await box.ok(['flush']);
  expect(comparable(receiver.records())).toEqual(comparable(await box.records()));
});

test.each([401, 403, 404])('a %i pauses and says why, without the token', async (status) => {
  const receiver = await startReceiver(({ headers }) => ({ status, body: `bad ${headers.authorization.slice(7)}` }));
  const box = await queued([receiver.destination({ token: 'hunter2' })]);
  expect((await box.run(['flush'])).code).toBe(1);
  expect(receiver.requests).toHaveLength(1);
  const destination = await statusOf(box);
  expect(destination).toMatchObject({
    paused: true,
    parked: 0,
    delivered: 0,
    lastError: expect.stringContaining(`(${status})`),
  });
  expect(destination.lastError).not.toContain('hunter2');
});

test('a replaced token resumes uploads, from a token file or from config', async () => {
  const receiver = await startReceiver(({ headers }) =>
    headers.authorization === 'Bearer new' ? undefined : { status: 401 },
  );
  const fromFile = receiver.destination({ name: 'file', tokenFile: '~/token' });
  const box = await queued([fromFile, receiver.destination({ token: 'old' })]);
  box.write('token', 'old\n');
  await box.daemon();
  await expect.poll(() => statusOf(box)).toMatchObject({ paused: true });
  box.write('token', 'new\n');
  await expect.poll(() => statusOf(box)).toMatchObject({ paused: false, queued: 0 });
  expect(await statusOf(box, 1)).toMatchObject({ paused: true, delivered: 0 });
  box.configure({ destinations: [fromFile, receiver.destination({ token: 'new' })] });
  await expect.poll(() => statusOf(box, 1)).toMatchObject({ paused: false, queued: 0 });
});

test('a token never follows a redirect', async () => {
  const elsewhere = await startReceiver();
  const receiver = await startReceiver(() => ({ status: 307, headers: { location: elsewhere.url } }));
  const box = await queued([receiver.destination({ token: 'secret' })]);
  expect(await box.run(['flush'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`redirects to ${elsewhere.url}`),
  });
  expect(elsewhere.requests).toEqual([]);
});

test('a rejected batch is halved until the one bad record is parked, and retry queues it again', async () => {
  const isPoison = ({ text }) => text === 'poison';
  const receiver = await startReceiver(({ records }) =>
    records.some(isPoison) ? { status: 400, body: 'no thanks' } : undefined,
  );
  const box = await queued([receiver.destination()], ['one', 'two', 'poison', 'three', 'four']);
  expect((await box.run(['flush'])).code).toBe(1);
  expect(receiver.accepted).toEqual((await box.records()).filter((record) => !isPoison(record)));
  expect(await statusOf(box)).toMatchObject({ queued: 0, parked: 1, lastError: expect.stringContaining('no thanks') });
  receiver.answer = () => undefined;
  await box.ok(['destination', 'retry', 'team']);
  await box.ok(['flush']);
  expect(receiver.texts()).toContain('poison');
});

test('batches are capped by bytes, and shrink for a server with a lower limit', async () => {
  const receiver = await startReceiver(({ text }) => (Buffer.byteLength(text) > 300_000 ? { status: 413 } : undefined));
  const box = await queued(
    [receiver.destination()],
    Array.from({ length: 60 }, (_, n) => `${n} ${'é '.repeat(20_000)}`),
  );
  await box.ok(['flush']);
  const sizes = receiver.requests.map(({ text }) => Buffer.byteLength(text));
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1_000_000);
  expect(sizes.filter((size) => size > 300_000).length).toBeLessThan(5);
  expect(receiver.records()).toHaveLength((await box.records()).length);
});

test('a hung destination holds up neither the others nor reading', async () => {
  const [hung, healthy] = [await startReceiver(() => 'hang'), await startReceiver()];
  const box = await queued([hung.destination({ name: 'hung' }), healthy.destination()]);
  const daemon = await box.daemon();
  await expect.poll(() => hung.requests.length).toBeGreaterThan(0);
  const session = new Session();
  box.write(session.file, session.turn('Live'));
  await expect.poll(healthy.texts).toContain('Live');
  expect((await daemon.stop()).code).toBe(0);
  expect(await statusOf(box)).toMatchObject({ delivered: 0, parked: 0 });
});

test('a live session goes ahead of a backlog, and each keeps its order', async () => {
  const receiver = await startReceiver();
  const box = await queued(
    [receiver.destination()],
    Array.from({ length: 40 }, (_, n) => `${n} ${'x '.repeat(20_000)}`),
  );
  const live = new Session();
  box.write(live.file, live.turn('Live'));
  await box.ok(['backfill']);
  await box.ok(['flush']);
  const records = await box.records();
  const isLive = ({ sessionId }) => sessionId === live.id;
  expect(receiver.accepted).toEqual([...records.filter(isLive), ...records.filter((record) => !isLive(record))]);
});

test('a record that is revised while it is being sent is sent again', async () => {
  const session = new Session();
  const [call, result] = session.tool('Bash', { command: 'make' });
  const receiver = await startReceiver(async ({ records }) => {
    if (!records.some(({ status }) => status === 'pending')) return;
    box.append(session.file, [result]);
    await expect.poll(() => box.records('--kind', 'observation')).toMatchObject([{ status: 'ok' }]);
  });
  const box = new Sandbox({ destinations: [receiver.destination()] });
  box.write(session.file, [session.prompt('Build'), call]);
  await box.daemon();
  await expect
    .poll(() => receiver.accepted.flatMap(({ kind, status }) => (kind === 'observation' ? status : [])))
    .toEqual(['pending', 'ok']);
});

test('flush beside a daemon lets the daemon send, and waits for it', async () => {
  const receiver = await startReceiver(() => ({ status: 401 }));
  const box = await queued([receiver.destination()]);
  await box.daemon();
  await expect.poll(() => statusOf(box)).toMatchObject({ paused: true });
  receiver.answer = () => undefined;
  await box.ok(['flush']);
  expect(receiver.accepted.filter(({ text }) => text === 'Hello')).toHaveLength(1);
});

test('flush --final reads, ends and sends a running session, with the config in a variable', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox();
  const session = new Session();
  box.write(session.file, [session.prompt('In CI')]);
  await box.ok(['flush', '--final'], {
    env: { SESSIONTAIL_CONFIG_JSON: JSON.stringify({ destinations: [receiver.destination()] }) },
  });
  expect(receiver.records().find(({ kind }) => kind === 'session')).toMatchObject({ state: 'ended' });
  expect(receiver.texts()).toEqual(['In CI']);
});
