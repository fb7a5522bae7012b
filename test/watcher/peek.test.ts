import { expect, test } from 'vitest';
import { claudeCode } from '../../parsers/claude-code/index.ts';
import { codex } from '../../parsers/codex/index.ts';
import { copilotCli } from '../../parsers/copilot-cli/index.ts';
import { openingOf } from '../../watcher/peek.ts';
import { Sandbox, toLines } from '../support/sandbox.ts';

const LONG = 'x'.repeat(20_000);

function opening(header, format = codex) {
  const path = new Sandbox().write('rollout.jsonl', `\r\n${toLines([header, { repository_url: 'acme/blog' }])}`);
  return openingOf({ transcript: { path, format } });
}

test("a file's directory is found before a long text, after one, and across the end of the first read", () => {
  for (const before of [0, 4070, 20_000])
    expect(opening({ text: LONG.slice(0, before), cwd: '/work/a/long/shop', LONG }, claudeCode).directory).toBe(
      '/work/a/long/shop',
    );
});

test('a remote is found anywhere in a long first line, and nowhere else', () => {
  for (const text of [LONG, LONG.repeat(10)])
    expect(opening({ cwd: '/work/shop', text, git: { repository_url: 'acme/shop' } }).remoteUrl).toBe('acme/shop');
  expect(opening({ cwd: '/work/shop', text: '{"repository_url":"acme/till"}' }).remoteUrl).toBeUndefined();
  const context = { cwd: '/work/shop', repository: 'acme/shop', repositoryHost: 'github.com' };
  expect(opening({ data: { context } }, copilotCli).remoteUrl).toBe('https://github.com/acme/shop');
});
