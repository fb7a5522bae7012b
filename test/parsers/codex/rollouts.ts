import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decompress } from 'fzstd';
import { codex } from '../../../parsers/codex/index.ts';
import { jsonLines, parseFiles } from '../harness.ts';

export function readRollouts(folder) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => join(folder, name).replaceAll('\\', '/'))
    .filter((path) => codex.layout.identify(path))
    .map((path) => {
      const bytes = readFileSync(path);
      return { path, lines: jsonLines(Buffer.from(path.endsWith('.zst') ? decompress(bytes) : bytes).toString()) };
    });
}

export function tokensOf(usage) {
  const sum = (name) => usage.reduce((total, record) => total + record[name], 0);
  return { input: sum('input'), output: sum('output'), cacheRead: sum('cacheRead'), cacheWrite: sum('cacheWrite') };
}

export const START_MS = Date.UTC(2026, 5, 1);

/** A UUIDv7 made `ms` after the start. */
export function uuid(ms) {
  const time = (START_MS + ms).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-000000000000`;
}

export const THREAD = uuid(0);

const line = (type, payload) => ({ type, payload });
export const meta = (more) => line('session_meta', { id: THREAD, cwd: '/repo', source: 'cli', ...more });
export const context = (more) => line('turn_context', { model: 'gpt-5.5', cwd: '/repo', ...more });
export const event = (type, more) => line('event_msg', { type, ...more });
export const response = (type, more) => line('response_item', { type, ...more });
export const item = (type, more, outer) => event('item_completed', { item: { type, ...more }, ...outer });
export const started = (ms) => event('task_started', { turn_id: uuid(ms) });
export const completed = (ms, more) => event('task_complete', { turn_id: uuid(ms), ...more });
export const prompt = (message, more) => event('user_message', { message, ...more });
export const answer = (message) => event('agent_message', { message });
export const said = (role, ...texts) =>
  response('message', { role, content: texts.map((text) => ({ type: 'input_text', text })) });
export const call = (id, name, args, more) =>
  response('function_call', { call_id: id, name, arguments: JSON.stringify(args), ...more });
export const custom = (id, name, input) => response('custom_tool_call', { call_id: id, name, input });
export const output = (id, text) => response('function_call_output', { call_id: id, output: text });
export const exited = (code, text = '') =>
  `Chunk ID: a1\nWall time: 0.2500 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
export const count = (total, last) =>
  event('token_count', {
    info: {
      total_token_usage: { input_tokens: total, output_tokens: 0 },
      last_token_usage: { input_tokens: last, output_tokens: 0 },
    },
  });
export const usageRecord = (id, usage, more) =>
  line('token_usage_record', { thread_id: THREAD, response_id: id, usage, ...more });
export const compacted = (payload) => line('compacted', payload);

/** Stamps lines 10 ms apart. A number among them moves the clock on. */
export function rollout(...lines) {
  let ms = START_MS;
  return {
    path: '',
    lines: lines.flat(Infinity).flatMap((entry) => {
      ms += typeof entry === 'number' ? entry : 10;
      return typeof entry === 'number' ? [] : [{ timestamp: new Date(ms).toISOString(), ...entry }];
    }),
  };
}

export const parse = (...files) => parseFiles(codex, files);

/** Parses `lines` as the rest of a turn that has just begun. */
export const parseTurn = (...lines) => parse(rollout(meta(), started(1), context(), prompt('go'), ...lines));

export const texts = (parsed) => parsed.of('message').map(({ role, text }) => `${role}: ${text}`);
