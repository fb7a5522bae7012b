/** Builders for constructed Claude Code transcripts, and loaders for real ones. */
import { readdirSync, readFileSync } from 'node:fs';
import { claudeCode } from '../../parsers/claude-code/index.ts';
import { jsonLines, parseFiles } from './harness.ts';

export const SESSION = 'bbbbbbbb-0000-4000-8000-000000000000';
export const START_MS = Date.UTC(2026, 2, 1);
export const PROJECT = '/home/dev/.claude/projects/-home-dev-shop';

export const user = (content, extra) => ({ type: 'user', message: { role: 'user', content }, ...extra });

export function assistant(content, message, extra) {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const usage = { input_tokens: 10, output_tokens: 5 };
  return { type: 'assistant', message: { model: 'opus', content: blocks, usage, ...message }, ...extra };
}

export const answer = (text, extra) => assistant(text, { stop_reason: 'end_turn' }, extra);
export const call = (id, name, input, extra) => assistant([{ type: 'tool_use', id, name, input }], {}, extra);
export const result = (id, content, extra) => user([{ type: 'tool_result', tool_use_id: id, content }], extra);
export const failure = (id, content, extra) =>
  user([{ type: 'tool_result', tool_use_id: id, content, is_error: true }], extra);

/** Gives each line the fields that it does not set itself: a uuid, a time one second on, the session and directory. */
export function transcript(lines, { sessionId = SESSION, path = `${PROJECT}/${sessionId}.jsonl`, prefix = 'u' } = {}) {
  const filled = lines.map((line, index) => ({
    uuid: `${prefix}${index}`,
    timestamp: new Date(START_MS + index * 1000).toISOString(),
    sessionId,
    cwd: '/home/dev/shop',
    ...line,
  }));
  return { path, lines: filled };
}

export const parse = (...lines) => parseFiles(claudeCode, [transcript(lines)]);

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => `${folder}/${name}`.replaceAll('\\', '/'))
    .filter((path) => claudeCode.layout.identify(path))
    .sort()
    .map((path) => ({ path, lines: jsonLines(readFileSync(path, 'utf8')) }));
}

export function tokensOf(usage) {
  const names = ['input', 'output', 'cacheRead', 'cacheWrite', 'cacheWrite1h'];
  return Object.fromEntries(names.map((name) => [name, usage.reduce((sum, record) => sum + record[name], 0)]));
}

/** What must not depend on the order of the files. */
export function outcomeOf(files) {
  const { records, threads } = parseFiles(claudeCode, files);
  return {
    records: Object.fromEntries(records.map((record) => [record.id, { ...record, writtenMs: 0, partial: false }])),
    threads: Object.fromEntries(
      threads.map(({ sessionId, subagentId, facts, activeMs, endedMs }) => [
        `${sessionId}/${subagentId}`,
        { facts, activeMs, endedMs },
      ]),
    ),
  };
}
