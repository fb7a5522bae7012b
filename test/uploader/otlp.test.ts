import { expect, test } from 'vitest';
import { otlpFailureOf } from '../../uploader/destinations/otlp/replies.ts';
import { startCollector } from '../support/collector.ts';
import { Sandbox } from '../support/sandbox.ts';
import { Session } from '../support/transcript.ts';

const START_MS = Date.UTC(2025, 5, 1);
const nanos = (seconds) => `${START_MS + seconds * 1000}000000`;

async function withTurn(more = {}, answer = undefined) {
  const collector = await startCollector(answer);
  const box = new Sandbox({ destinations: [collector.destination(more)] });
  const session = new Session({ startMs: START_MS });
  const prompt = session.prompt('private question CUST-123456');
  box.write(session.file, [
    prompt,
    ...session.tool('Bash', { command: 'ls private' }, 'no', true),
    session.reply('private answer'),
  ]);
  const flush = async () => JSON.parse((await box.run(['flush', '--final', '--json'])).stdout).destinations[0];
  return { collector, box, session, flush };
}

test('a turn is a trace with its own times and tokens, no content, and just what export --as shows', async () => {
  const { collector, box, flush } = await withTurn({ token: 'sesame' });
  await flush();
  const spans = collector.spans();
  const named = (name) => spans.filter((span) => span.name === name);
  const [root] = named('invoke_agent claude-code');
  const child = { traceId: root.traceId, parentSpanId: root.spanId };
  expect(spans).toHaveLength(4);
  expect(root).toMatchObject({ startTimeUnixNano: nanos(1), endTimeUnixNano: nanos(4) });
  expect(named('execute_tool Bash')).toMatchObject([
    { ...child, startTimeUnixNano: nanos(2), endTimeUnixNano: nanos(3), status: { code: 2 } },
  ]);
  const usage = { 'gen_ai.usage.input_tokens': 350, 'gen_ai.usage.cache_read.input_tokens': 300 };
  const chat = { ...child, kind: 3, attributes: { ...usage, 'gen_ai.provider.name': 'anthropic' } };
  expect(named('chat claude-sonnet-4-5')).toMatchObject([chat, chat]);
  expect(collector.requests).toMatchObject([{ url: '/v1/traces', headers: { authorization: 'Bearer sesame' } }]);
  expect(collector.requests[0].text).not.toMatch(/private|\/work/);
  expect(await box.records('--as', 'traces')).toEqual(collector.accepted);
});

test("content is opt-in, and today's redaction applies to it", async () => {
  const { collector, box, flush } = await withTurn();
  await box.ok(['backfill']);
  box.configure({ redact: ['CUST-\\d{6}'], destinations: [collector.destination({ content: 'full' })] });
  await flush();
  const attributes = Object.assign({}, ...collector.spans().map((span) => span.attributes));
  expect(attributes['gen_ai.tool.call.arguments']).toBe('ls private');
  expect(JSON.parse(attributes['gen_ai.input.messages'])[0].parts[0].content).toMatch(/^private question \[redacted/);
  expect(JSON.parse(attributes['gen_ai.output.messages'])[0].parts[0].content).toBe('private answer');
});

test('a span waits for its turn to close, and a later revision is not sent', async () => {
  const collector = await startCollector();
  const box = new Sandbox({ destinations: [collector.destination()] });
  const session = new Session();
  const step = async (lines, flags = []) => {
    box.append(session.file, lines);
    await box.ok(['backfill']);
    await box.run(['flush', ...flags]);
    return collector.spans().length;
  };
  expect(await step([session.prompt('go'), ...session.tool('Bash', { command: 'ls' })])).toBe(0);
  expect(await step([], ['--final'])).toBe(3);
  expect(await step([session.reply('after all')], ['--final'])).toBe(4);
  expect(await box.records('--kind', 'turn')).toMatchObject([{ outcome: 'completed' }]);
});

test.each([
  ['retry', [429, 502, 503, 504]],
  ['park', [400, 408, 409, 422, 500, 501]],
  ['pause', [301, 401, 403, 404, 415]],
  ['split', [413]],
])('the remedy is %s for %j', (remedy, statuses) => {
  for (const status of statuses) expect(otlpFailureOf({ status, headers: {}, body: '' }).remedy).toBe(remedy);
});

test('a 500 parks the spans until someone asks for a resend', async () => {
  const { collector, box, flush } = await withTurn({}, () => ({ status: 500, body: '{"message":"disk full"}' }));
  expect(await flush()).toMatchObject({ queued: 0, parked: 4, lastError: expect.stringContaining('disk full') });
  expect(collector.requests).toHaveLength(1);
  collector.answer = () => undefined;
  await box.ok(['destination', 'retry']);
  expect(await flush()).toMatchObject({ queued: 0, parked: 0 });
  expect(collector.spans()).toHaveLength(4);
});

test('a partial success is not sent again, and stays in status after later batches', async () => {
  const body = JSON.stringify({ partialSuccess: { rejectedSpans: '2', errorMessage: 'too old' } });
  const { collector, box, session, flush } = await withTurn({}, () => ({ body }));
  expect(await flush()).toMatchObject({ queued: 0, lastError: expect.stringMatching(/rejected 2 .* too old/) });
  collector.answer = () => undefined;
  box.append(session.file, session.turn('more'));
  expect((await flush()).lastError).toContain('rejected 2');
  expect(collector.spans()).toHaveLength(6);
});

test('a wrong token or a web page gets one line and loses nothing', async () => {
  const { collector, flush } = await withTurn({}, () => ({ status: 401 }));
  expect(await flush()).toMatchObject({ queued: 4, lastError: 'The token was refused (401). Replace it.' });
  collector.answer = () => ({ headers: { 'Content-Type': 'text/html' }, body: '<html>Sign in</html>' });
  expect(await flush()).toMatchObject({ queued: 4, lastError: expect.stringContaining('not an OTLP receiver') });
});

test("a vendor's header can carry the token, and its own path is kept", async () => {
  const collector = await startCollector();
  const add = ['destination', 'add', 'otlp', `${collector.url}/v2/trace/otlp`, '--token', 'k$&y', '--header'];
  expect(await new Sandbox().ok([...add, 'X-Key=Basic {token}'])).toContain('no text');
  expect(collector.requests).toMatchObject([{ url: '/v2/trace/otlp', headers: { 'x-key': 'Basic k$&y' } }]);
  expect(collector.requests[0].headers.authorization).toBeUndefined();
  expect((await new Sandbox().run([...add, 'X-Key=a\r\nHost: b'])).code).toBe(2);
});
