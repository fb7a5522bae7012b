import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeCode } from '../../parsers/claude-code/index.ts';
import { enqueueSources } from '../../watcher/sweep.ts';
import { toLines } from '../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';
import { comparable, Reader, recordedFiles } from './reader.ts';

const old = () => new Session({ startMs: LAST_YEAR_MS });

/** A reader whose `parsed` counts the lines that reach the parser. */
function countingReader() {
  const reader = new Reader();
  reader.parsed = 0;
  const format = { ...claudeCode, parse: (...line) => (reader.parsed++, claudeCode.parse(...line)) };
  reader.sources = [{ format, root: join(reader.folder, '.claude') }];
  return reader;
}

test('a restart at any byte of a line, even inside a character, loses and damages nothing', () => {
  const session = old();
  const reader = new Reader();
  const bytes = Buffer.from(toLines([session.prompt('Zürich 🇨🇭 日本')]));
  for (let at = 0; at < bytes.length; at++) {
    reader.append(session.file, bytes.subarray(at, at + 1));
    if (at % 20 === 0) reader.restart();
    expect(reader.read().texts()).toEqual(at < bytes.length - 2 ? [] : ['Zürich 🇨🇭 日本']);
  }
  expect(reader.totals()).toEqual({
    files: 1,
    bytes: bytes.length,
    bytesRead: bytes.length,
    skippedLines: {},
    unknownTypes: {},
  });
});

test('an append costs only its own lines', () => {
  const session = old();
  const reader = countingReader();
  reader.write(session.file, Array.from({ length: 50 }, (_, n) => session.turn(`Prompt ${n}`)).flat());
  reader.read().append(session.file, session.turn('One more'));
  reader.restart().read().read();
  expect(reader.parsed).toBe(102);
});

test('a moved file carries on from its checkpoint, with its half-written line', () => {
  const session = old();
  const reader = countingReader();
  const rest = toLines(session.turn('Second'));
  const from = reader.write(session.file, toLines(session.turn('First')) + rest.slice(0, 40));
  reader.read();
  const to = session.file.replace('-work-shop', '-work-shop-worktree');
  mkdirSync(dirname(join(reader.folder, to)));
  renameSync(from, join(reader.folder, to));
  reader.append(to, rest.slice(40));
  expect(reader.read().texts().sort()).toEqual(['Done.', 'Done.', 'First', 'Second']);
  expect(reader.parsed).toBe(4);
  expect(reader.totals().files).toBe(1);
});

test('an archived rollout, and one that is compressed and restored, count once', () => {
  const reader = new Reader();
  const files = recordedFiles().filter(({ file }) => file.includes('rollout-'));
  const paths = files.map(({ file, bytes }) => reader.write(file, bytes));
  const before = reader.read().records();
  const moved = paths.find((path) => path.includes('/sessions/'));
  renameSync(moved, moved.replace(/sessions\/.*\//, 'archived_sessions/'));
  expect(reader.read().records()).toEqual(before);
  expect(reader.totals().files).toBe(files.length);
  const compressed = paths.find((path) => path.endsWith('.zst'));
  expect(before.some(({ sessionId }) => compressed.includes(sessionId))).toBe(true);
});

test('a file that shrinks is read afresh, and no old fragment joins the new data', () => {
  const session = old();
  const reader = new Reader();
  const path = reader.write(
    session.file,
    `${toLines(session.turn('A long first prompt, to outlast the next'))}{"type":"us`,
  );
  reader.read();
  truncateSync(path);
  reader.append(session.file, [session.prompt('Short')]);
  expect(reader.read().texts()).toEqual(['A long first prompt, to outlast the next', 'Done.', 'Short']);
  expect(reader.totals().skippedLines).toEqual({});
});

test.each(['to the same size', 'and grown', 'as a new file with the same time'])(
  'a file rewritten %s is reread',
  (how) => {
    const session = old();
    const reader = new Reader();
    const [first, middle, other, last] = ['First', 'Middle A', 'Middle B', 'Last'].map((text) => session.turn(text));
    const path = reader.write(session.file, [...first, ...middle, ...last]);
    const { mtime } = statSync(path);
    reader.read();
    if (how === 'to the same size') {
      reader.write(session.file, [...first, ...other, ...last]);
      utimesSync(path, mtime, new Date(mtime.getTime() + 1000));
    } else if (how === 'and grown') reader.write(session.file, [...first, ...other, ...middle, ...last]);
    else {
      renameSync(reader.write('new', [...first, ...other, ...last, session.exit()]), path);
      utimesSync(path, mtime, mtime);
    }
    const prompts = reader
      .read()
      .texts()
      .filter((text) => text !== 'Done.');
    expect(prompts.sort()).toEqual(['First', 'Last', 'Middle A', 'Middle B']);
    expect(reader.records('usage')).toHaveLength(4);
  },
);

test('a file that grows under a frozen mtime is read', () => {
  const session = old();
  const reader = new Reader();
  const path = reader.write(session.file, session.turn('First'));
  utimesSync(path, 1000, 1000);
  reader.read().append(session.file, session.turn('Second'));
  utimesSync(path, 1000, 1000);
  expect(reader.read().texts()).toContain('Second');
});

test('the store keeps what the client deletes', () => {
  const session = old();
  const reader = new Reader();
  const path = reader.write(session.file, session.turn('Keep me'));
  const before = reader.read().records();
  rmSync(path);
  expect(reader.read().records()).toEqual(before);
  expect(reader.totals().files).toBe(0);
});

test('the oldest files are read before the rest of a backlog, since they expire first', () => {
  const reader = new Reader();
  for (const ageDays of [5, 29, 0, 12]) {
    const session = old();
    const time = new Date(Date.now() - ageDays * 86_400_000);
    utimesSync(reader.write(session.file, [session.prompt(`${ageDays} days`)]), time, time);
  }
  expect(reader.read().texts()).toEqual(['0 days', '29 days', '12 days', '5 days']);
});

test('a second copy of a transcript, and a link loop, change nothing', () => {
  const session = old();
  const reader = new Reader();
  const path = reader.write(session.file, session.turn('Once'));
  const before = reader.read().records();
  mkdirSync(`${dirname(path)}-backup`);
  copyFileSync(path, path.replace('-work-shop', '-work-shop-backup'));
  symlinkSync(dirname(dirname(path)), join(dirname(path), 'loop'));
  expect(reader.read().records()).toEqual(before);
});

test('two readers that interleave on one store give the result of one', () => {
  const single = new Reader({ idleMs: 0, endMs: 0 });
  const first = new Reader(single.rules);
  const second = new Reader(single.rules, first.folder);
  for (const { file, bytes } of recordedFiles()) for (const reader of [single, first]) reader.write(file, bytes);
  for (const { ingest, sources } of [first, second]) enqueueSources(ingest, sources);
  while (!first.ingest.idle || !second.ingest.idle) for (const { ingest } of [first, second]) ingest.slice(0);
  expect(comparable(first.records())).toEqual(comparable(single.read().records()));
});

test("Cursor's rewritten last line is never read as half a record", () => {
  const reader = new Reader();
  const file = '.cursor/projects/work-shop/agent-transcripts/c1/c1.jsonl';
  const say = (role, text) => ({ role, message: { content: [{ type: 'text', text }] } });
  const first = [say('user', '<user_query>one</user_query>'), say('assistant', 'First reply')];
  const path = reader.write(file, [...first, { type: 'turn_ended', status: 'error' }]);
  expect(reader.read().totals().bytesRead).toBe(readFileSync(path).length);
  const second = [say('user', '<user_query>two</user_query>'), say('assistant', 'Second reply')];
  renameSync(reader.write('new', [...first, ...second, { type: 'turn_ended', status: 'success' }]), path);
  expect(reader.read().texts()).toEqual(['one', 'First reply', 'two', 'Second reply']);
  expect(reader.records('turn').map(({ outcome }) => outcome)).toEqual(['failed', 'completed']);
  expect(reader.totals().skippedLines).toEqual({});
});

test('a commit that finds the disk full loses nothing, and succeeds later', () => {
  const session = old();
  const reader = new Reader();
  reader.write(
    session.file,
    Array.from({ length: 200 }, (_, n) => session.turn(`Prompt ${n} ${'x'.repeat(500)}`)).flat(),
  );
  reader.store.db.pragma(`max_page_count = ${reader.store.db.pragma('page_count', { simple: true })}`);
  expect(() => reader.read()).toThrow(/disk is full/);
  expect(reader.records()).toEqual([]);
  reader.store.db.pragma('max_page_count = 100000');
  while (!reader.ingest.idle) reader.ingest.slice(10);
  expect(reader.records('usage')).toHaveLength(200);
});
