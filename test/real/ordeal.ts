import { expect } from 'vitest';

/**
 * Runs a daemon against a server that fails every way it can, kills it during an upload, and flushes what is left.
 * The server's `answer(request)` may return `{status, headers}`, `'drop'` or `'store-and-drop'`.
 */
export async function deliverThroughFaults(machine, server, isUpload) {
  const faults = [{ status: 503 }, 'drop', { status: 429, headers: { 'Retry-After': '1' } }, 'store-and-drop', 'kill'];
  const daemon = machine.spawn(['watch', '--quiet']);
  server.answer = async (request) => {
    const fault = isUpload(request) ? faults.shift() : undefined;
    if (fault !== 'kill') return fault;
    await daemon.stop('SIGKILL');
    return 'store-and-drop';
  };
  await daemon.done;
  expect(faults).toEqual([]);
  faults.push({ status: 502 }, { status: 429 });
  const { destinations } = await machine.json(['flush', '--final', '--timeout', '200']);
  expect(destinations).toMatchObject([{ queued: 0, parked: 0, lastError: null }]);
  expect(faults).toEqual([]);
}
