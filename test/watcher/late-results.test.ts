// A brief is folded up as records commit. Results that come in a later commit, or out of order, must not change it.
import { expect, test } from 'vitest';
import { Session } from '../support/transcript.ts';
import { comparable, Reader, recordedFiles } from './reader.ts';

/** Makes all the calls at once, gives their results last to first, and commits after each line. */
function briefAfter(...calls) {
  const session = new Session({ startMs: Date.now() - 60_000 });
  const prompt = session.prompt('Fix the basket total');
  const pairs = calls.map((call) => session.tool(...call));
  const lines = [prompt, ...pairs.map(([call]) => call), ...pairs.map(([, result]) => result).reverse()];
  const [stepwise, whole] = [new Reader(), new Reader()];
  for (const line of lines) {
    stepwise.append(session.file, [line]);
    stepwise.read();
  }
  whole.write(session.file, lines);
  expect(comparable(stepwise.records('brief'))).toEqual(comparable(whole.read().records('brief')));
  return stepwise.records('brief')[0];
}

test('a to-do list whose call failed is not open work', () => {
  const list = (content) => ({ todos: [{ content, status: 'pending' }] });
  expect(briefAfter(['TodoWrite', list('Kept')], ['TodoWrite', list('Refused'), 'No', true]).openTodos).toEqual([
    'Kept',
  ]);
});

test('tasks created side by side are all open', () => {
  const create = (id, subject) => ['TaskCreate', { subject }, `Task #${id} created successfully: ${subject}`];
  expect(briefAfter(create(1, 'First'), create(2, 'Second')).openTodos).toEqual(['First', 'Second']);
});

test('a failure is resolved by a later call that finished sooner', () => {
  const command = { command: 'npm test' };
  expect(briefAfter(['Bash', command, '1 failing', true], ['Bash', command]).lastFailure.resolved).toBe(true);
});

test('the recorded sessions give the same briefs with a commit after every line', () => {
  const [stepwise, whole] = [new Reader(), new Reader()];
  for (const { file, bytes } of recordedFiles()) {
    whole.write(file, bytes);
    for (const piece of file.endsWith('.jsonl') ? bytes.toString().split(/(?<=\n)/) : [bytes]) {
      stepwise.append(file, piece);
      stepwise.read();
    }
  }
  const expected = whole.read().records('brief');
  expect(expected.length).toBeGreaterThan(10);
  expect(comparable(stepwise.records('brief'))).toEqual(comparable(expected));
});
