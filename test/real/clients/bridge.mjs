// bridge.mjs <socket prefix> <port,port...> <program> [argument...]
// Runs inside a network namespace. It carries each loopback port out through a Unix socket, and runs the program.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [prefix, ports, program, ...args] = process.argv.slice(2);
for (const port of ports.split(',').filter(Boolean)) {
  const server = createServer((socket) => pipeline(socket, connect(prefix + port), socket, () => {}));
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
}
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);
