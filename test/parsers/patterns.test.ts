import { expect, test } from 'vitest';
import { cap } from '../../parsers/caps.ts';
import { createRedactor, patternProblem } from '../../parsers/patterns.ts';

test("a user's patterns apply on top of the built-in rules", () => {
  const redact = createRedactor(['CUST-\\d{6}', '(?i)project falcon', '^ref .*$']);
  expect(redact('😀 CUST-123456, CUST-12, Project FALCON\nref 9\nPASSWORD=hunter2')).toBe(
    '😀 [redacted:custom], CUST-12, [redacted:custom]\n[redacted:custom]\nPASSWORD=[redacted:password]',
  );
});

test('overlapping matches leave no part of either', () => {
  expect(createRedactor(['abc', 'bcd'])('xabcdx')).toBe('x[redacted:custom]x');
});

test('a pattern that spans a built-in match still hides the rest of its text', () => {
  const redact = createRedactor(['postgres://\\S+/payroll']);
  expect(redact('at postgres://app:hunter2@db.corp/payroll now')).toBe('at [redacted:custom] now');
});

test.each(['redacted', '[a-z]+', '\\[.*\\]', '\\d+', '.+', '\\bx', '\\b', 'to \\S+', 'S=.*'])(
  '%s neither eats nor grows a marker',
  (pattern) => {
    const redact = createRedactor([pattern]);
    const once = redact('xx 12 to redacted [a] DB_PASS=hunter2');
    expect(redact(once)).toBe(once);
    expect(once.replace(/\[redacted:[a-z]+\]/g, '')).not.toMatch(/:|custom|password/);
    expect(redact('[redacted:jwt]')).toBe('[redacted:jwt]');
  },
);

test('the mark of a cut survives a pattern for digits', () => {
  const cut = cap('x'.repeat(500), 100);
  expect(createRedactor(['\\d+'])(cut)).toBe(cut);
});

test('a pattern that would backtrack for ever finishes', () => {
  const text = `${'a'.repeat(20_000)}!`;
  expect(createRedactor(['(a+)+$'])(text)).toBe(text);
});

test('an unusable pattern is explained', () => {
  expect(patternProblem('CUST-\\d{6}')).toBeNull();
  expect(patternProblem('(open')).toMatch(/missing closing \)/);
  expect(patternProblem('a(?=b)')).toMatch(/lookarounds/);
  expect(patternProblem('\\d*')).toMatch(/empty text/);
});
