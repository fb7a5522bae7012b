import { expect, onTestFinished, test, vi } from 'vitest';
import { isOutdated } from '../../daemon/control/background.ts';
import { Polling } from '../../watcher/polling.ts';
import { Session } from '../support/transcript.ts';
import { Reader } from './reader.ts';

const YEAR_MS = 365 * 86_400_000;
const NOW_MS = Date.now();

vi.mock('../../machine/package.ts', async (original) => ({
  ...(await original()),
  scriptPath: () => process.execPath,
}));

function setClock(offsetMs) {
  vi.setSystemTime(NOW_MS + offsetMs);
  onTestFinished(() => void vi.useRealTimers());
}

const states = (reader) =>
  reader
    .read()
    .records('session')
    .map(({ state }) => state);

test('a session that ran under a clock a year ahead goes idle and ends after the correction', () => {
  const [reader, session] = [new Reader(), new Session()];
  setClock(YEAR_MS);
  reader.write(session.file, session.turn('Ahead'));
  expect(states(reader)).toEqual(['live']);
  for (const [minutes, state] of [
    [0, 'live'],
    [11, 'idle'],
    [121, 'ended'],
  ]) {
    setClock(minutes * 60_000);
    expect(states(reader)).toEqual([state]);
  }
});

test.each([YEAR_MS, -YEAR_MS])('work after a clock that was wrong by %d ms is stored, and live', (offsetMs) => {
  const [reader, session] = [new Reader(), new Session()];
  reader.write(session.file, [session.prompt('Before')]);
  reader.read();
  setClock(offsetMs);
  reader.append(session.file, [session.prompt('During')]);
  reader.read();
  setClock(60_000);
  reader.append(session.file, [session.prompt('After')]);
  expect(states(reader)).toEqual(['live']);
  expect(reader.texts().sort()).toEqual(['After', 'Before', 'During']);
});

test('polling slows down again after a change that was seen under a clock a year ahead', () => {
  const polling = new Polling();
  setClock(YEAR_MS);
  polling.noteChange();
  setClock(0);
  const laterMs = performance.now() + 61_000;
  const now = vi.spyOn(performance, 'now').mockReturnValue(laterMs);
  polling.poll(new Map());
  now.mockRestore();
  expect(polling.dueMs - laterMs).toBeCloseTo(2000);
});

test('a daemon that started under a clock in the past is not taken for an earlier install', async () => {
  const { mtimeMs } = (await import('node:fs')).statSync(process.execPath);
  const daemon = { version: VERSION, script: process.execPath, startedAt: new Date(0).toISOString() };
  expect(isOutdated({ ...daemon, scriptModifiedMs: mtimeMs })).toBe(false);
  expect(isOutdated({ ...daemon, scriptModifiedMs: mtimeMs - 1 })).toBe(true);
});
