/** Reading the payload and writing the answer without Node's streams, which take longer to load than a hook to run. */
import { fstatSync, readSync, writeSync } from 'node:fs';
import { parseObject, type JsonObject } from '../parsers/json.ts';

export const STDIN_DEADLINE_MS = 1000;
const MAX_PAYLOAD_BYTES = 32 << 20;

/** Cursor may never close stdin, so a payload ends when it parses. Undefined if none has by the deadline. */
export function readPayload(): JsonObject | undefined | Promise<JsonObject | undefined> {
  const stats = fstatSync(0);
  if (stats.isCharacterDevice()) return undefined;
  return stats.isFile() || stopBlocking() ? pollStdin() : streamStdin();
}

export function writeOutput(text: string): void {
  const bytes = Buffer.from(text);
  const endMs = Date.now() + STDIN_DEADLINE_MS;
  for (let written = 0; written < bytes.length && Date.now() < endMs;)
    written += unlessBusy(() => writeSync(1, bytes, written)) ?? 0;
}

class Payload {
  #chunks: Buffer[] = [];
  #bytes = 0;

  /** Past the limit, input is still taken and dropped, so that the client's write does not fail. */
  add(chunk: Buffer): JsonObject | undefined {
    this.#bytes += chunk.length;
    if (this.#bytes > MAX_PAYLOAD_BYTES) return undefined;
    this.#chunks.push(chunk);
    if (
      !chunk
        .toString('latin1', Math.max(0, chunk.length - 64))
        .trimEnd()
        .endsWith('}')
    )
      return undefined;
    // Trimming also removes the byte order marks that Cursor sends on Windows.
    return parseObject(Buffer.concat(this.#chunks).toString().trimStart());
  }
}

/**
 * A blocking read cannot be given up, and one on the thread pool keeps the process from exiting. Opening a pipe
 * handle on stdin makes it non-blocking. The handle is internal to Node, so streams remain as the fallback.
 */
function stopBlocking(): boolean {
  if (process.platform === 'win32') return false;
  try {
    type Binding = (name: string) => { Pipe: new (type: number) => { open(fd: number): number } };
    process.noDeprecation = true;
    const { Pipe } = (process as unknown as { binding: Binding }).binding('pipe_wrap');
    return new Pipe(0).open(0) === 0;
  } catch {
    return false;
  }
}

function pollStdin(): JsonObject | undefined {
  const payload = new Payload();
  const endMs = Date.now() + STDIN_DEADLINE_MS;
  do {
    const buffer = Buffer.allocUnsafe(1 << 18);
    const count = unlessBusy(() => readSync(0, buffer));
    if (count === 0) break;
    const parsed = count && payload.add(buffer.subarray(0, count));
    if (parsed) return parsed;
  } while (Date.now() < endMs);
  return undefined;
}

function streamStdin(): Promise<JsonObject | undefined> {
  const payload = new Payload();
  return new Promise((resolve) => {
    const giveUp = (): void => resolve(undefined);
    setTimeout(giveUp, STDIN_DEADLINE_MS);
    process.stdin.on('end', giveUp).on('error', giveUp);
    process.stdin.on('data', (chunk: Buffer) => {
      const parsed = payload.add(chunk);
      if (parsed) resolve(parsed);
    });
  });
}

/** Undefined, after a millisecond's sleep, if the descriptor is not ready. */
function unlessBusy(transfer: () => number): number | undefined {
  try {
    return transfer();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    return undefined;
  }
}
