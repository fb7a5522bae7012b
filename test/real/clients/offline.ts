import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const BRIDGE = fileURLToPath(new URL('bridge.mjs', import.meta.url));
const LOOPBACK_ONLY = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
/** Flags that give this user a network namespace, if any do. */
const UNSHARE = ['-n', '-rn'].find((flags) => spawnSync('unshare', [flags, ...LOOPBACK_ONLY, 'true']).status === 0);

/**
 * Starts a program that can reach only these loopback ports of the test. Where there are no network namespaces, it is
 * given a proxy that drops every connection instead. It is killed, with its children, when the test ends.
 */
export async function spawnOffline(command, { cwd, env, ports }) {
  const serve = async (onConnection, ...address) => {
    const server = createServer(onConnection);
    await once(server.listen(...address), 'listening');
    onTestFinished(() => void server.close());
    return server;
  };
  let line = command;
  let proxies = {};
  if (UNSHARE) {
    const prefix = join(mkdtempSync(join(process.env.HOME, 'n')), 'p');
    for (const port of ports)
      await serve((socket) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}), prefix + port);
    line = ['unshare', UNSHARE, ...LOOPBACK_ONLY, process.execPath, BRIDGE, prefix, ports.join(','), ...command];
  } else {
    const proxy = `http://127.0.0.1:${(await serve((socket) => socket.destroy(), 0, '127.0.0.1')).address().port}`;
    proxies = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: '127.0.0.1' };
  }
  const child = spawn(line[0], line.slice(1), { cwd, env: { ...env, ...proxies }, detached: true });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  });
  return { child, output, done };
}
