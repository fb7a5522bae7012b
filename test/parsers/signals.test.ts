import { expect, test } from 'vitest';
import { signals } from '../../parsers/signals/index.ts';
import { parseFiles } from './harness.ts';
import { withWrongTypes } from './wrong-types.ts';

const line = {
  id: 'r1',
  timeMs: 5,
  agent: 'codex',
  sessionId: 's',
  cwd: '/shop',
  signal: 'blocked',
  detail: { duty: 'guard' },
};
const read = (...lines) => parseFiles(signals, [{ path: '/home/signals/a.jsonl', lines }]);

test('a signal is kept once under its own id, and is not activity', () => {
  const { records, threads } = read(line, line, { ...line, id: 'r2', sessionId: null });
  expect(records).toMatchObject([{ ...line, id: expect.any(String), kind: 'signal' }, { sessionId: null }]);
  expect(threads).toEqual([]);
});

test('ids are frozen', () => {
  expect(read(line).records[0].id).toMatchInlineSnapshot(`"9ce36de4947bf57daadb10735f6e993a"`);
});

test('no file is ever detected as a signal log', () => {
  expect(signals.recognises(line)).toBe(false);
});

test('bad lines are counted and never throw', () => {
  expect(read({ ...line, id: 7 }, { ...line, signal: 'newer' }).problems).toEqual([
    { skipped: 'bad signal' },
    { unknownType: 'newer' },
  ]);
  expect(read(...withWrongTypes(line)).records.every(({ detail }) => typeof detail === 'object')).toBe(true);
});
