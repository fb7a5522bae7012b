import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { backoffMs } from '../../uploader/backoff.ts';
import { proxyFor } from '../../uploader/proxy.ts';
import { retryAfterMs } from '../../uploader/replies.ts';
import { listen, startReceiver } from '../support/receiver.ts';
import { Sandbox } from '../support/sandbox.ts';

async function startProxy() {
  const seen = [];
  const server = createServer((incoming, response) => {
    seen.push({ target: incoming.url, credentials: incoming.headers['proxy-authorization'] });
    const { method, headers } = incoming;
    incoming.pipe(
      request(incoming.url, { method, headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode))),
    );
  }).on('connect', (incoming, socket) => {
    seen.push({ target: incoming.url, authorization: incoming.headers.authorization });
    const upstream = connect(new URL(`tcp://${incoming.url}`).port, '127.0.0.1', () =>
      socket.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  return { seen, host: `127.0.0.1:${await listen(server)}` };
}

async function startTlsReceiver(box) {
  const [key, cert] = [box.path('key.pem'), box.path('ca.pem')];
  const how =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...how.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const receiver = await startReceiver(undefined, (handle) =>
    createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, handle),
  );
  return { receiver, url: receiver.url.replace('http:', 'https:'), cert };
}

test('HTTP_PROXY carries a request with its credentials, and NO_PROXY bypasses it', async () => {
  const [proxy, receiver] = [await startProxy(), await startReceiver()];
  const env = { HTTP_PROXY: `http://me:pw@${proxy.host}` };
  await new Sandbox().ok(['destination', 'add', 'http', receiver.url], { env });
  await new Sandbox().ok(['destination', 'add', 'http', receiver.url], {
    env: { ...env, no_proxy: 'localhost, 127.0.0.1' },
  });
  expect(proxy.seen).toEqual([{ target: receiver.url, credentials: `Basic ${btoa('me:pw')}` }]);
  expect(receiver.requests).toHaveLength(2);
});

test('a private CA is refused until it is named, and then holds through a tunnel and without the shell', async () => {
  const box = new Sandbox();
  const [proxy, { receiver, url, cert }] = [await startProxy(), await startTlsReceiver(box)];
  const add = ['destination', 'add', 'http', url, '--token', 'secret'];
  expect(await box.run(add)).toMatchObject({ code: 1, stderr: expect.stringContaining('caFile') });
  await box.ok(add, { env: { https_proxy: proxy.host, NODE_EXTRA_CA_CERTS: cert } });
  await box.ok(add);
  expect(proxy.seen).toEqual(Array(2).fill({ target: `127.0.0.1:${receiver.port}`, authorization: undefined }));
  expect(receiver.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer secret', 'Bearer secret']);
  await new Sandbox({ caFile: cert }).ok(add);
});

test.each([
  ['example.com', 'https://api.example.com', false],
  ['.example.com', 'https://example.com', false],
  ['example.com', 'https://notexample.com', true],
  ['example.com:8443', 'https://example.com', true],
  ['example.com:443', 'https://example.com', false],
  ['192.0.2.0/24', 'https://192.0.2.7', false],
  ['::1', 'https://[::1]:8123', false],
  ['10.0.0.0/33, 10.0.0.0/x', 'https://10.0.0.1', true],
  ['*', 'https://example.com', false],
  ['', 'https://example.com', true],
])('with NO_PROXY=%s, %s is proxied: %s', (noProxy, url, proxied) => {
  expect(proxyFor(new URL(url), { httpsProxy: 'proxy.example:3128', noProxy }) !== null).toBe(proxied);
});

test('backoff grows to a ceiling, with jitter, and never undercuts Retry-After', () => {
  const delays = (failures, askedMs) => Array.from({ length: 50 }, () => backoffMs(failures, askedMs));
  expect(Math.max(...delays(1))).toBeLessThan(Math.min(...delays(3)));
  expect(Math.max(...delays(5000))).toBeLessThanOrEqual(60_000);
  expect(new Set(delays(5000)).size).toBeGreaterThan(40);
  expect(Math.min(...delays(1, 300_000))).toBeGreaterThanOrEqual(300_000);
  expect(retryAfterMs(new Date(Date.now() + 600_000).toUTCString())).toBeGreaterThan(500_000);
  expect(retryAfterMs('soon')).toBeUndefined();
});
