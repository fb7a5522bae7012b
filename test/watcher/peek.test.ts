import { expect, test } from 'vitest';
import { codex } from '../../parsers/codex/index.ts';
import { openingOf } from '../../watcher/peek.ts';
import { Sandbox } from '../support/sandbox.ts';

const LONG = 'x'.repeat(20_000);

function opening(header, text) {
  const path = new Sandbox().write('rollout.jsonl', [header, { note: 'acme/blog' }]);
  return openingOf({ transcript: { path, format: codex } }, text);
}

test("a file's directory is found before a long text, after one, and across the end of the first read", () => {
  for (const before of [0, 4070, 20_000])
    expect(opening({ text: LONG.slice(0, before), cwd: '/work/a/long/shop', LONG }).directory).toBe(
      '/work/a/long/shop',
    );
});

test('a repository counts as mentioned anywhere in a long first line, and nowhere else', () => {
  const header = { cwd: '/work/shop', LONG, git: 'acme/shop' };
  expect(opening(header, 'acme/shop').mayMention).toBe(true);
  expect(opening(header, 'acme/blog').mayMention).toBe(false);
});
