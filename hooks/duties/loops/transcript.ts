/** A subagent's tokens and last words, read from its own transcript, since the daemon may be down. */
import { readFileSync, statSync } from 'node:fs';
import { asArray, asCount, asObject, asString, parseObject, type JsonObject } from '../../../parsers/json.ts';

/** Four disjoint counts, as in a usage record. */
export type Tokens = Record<'input' | 'output' | 'cacheRead' | 'cacheWrite', number>;

const MAX_TRANSCRIPT_BYTES = 64 << 20;

/** Null when the transcript is missing, too large, or holds no counts. */
export function tokensOf(path: string | undefined, agentId: string): Tokens | null {
  const responses = new Map<unknown, Tokens>();
  for (const line of linesHolding('"usage"', path)) {
    const [id, tokens] = claudeCodeResponse(line) ?? codexResponse(line, agentId) ?? [];
    // Claude Code repeats a response's counts on each of its blocks, and the early ones may be short.
    if (tokens) responses.set(id, combine(tokens, responses.get(id) ?? tokens, Math.max));
  }
  if (responses.size === 0) return null;
  return [...responses.values()].reduce((total, tokens) => combine(total, tokens, (a, b) => a + b));
}

/** For a Claude Code whose payload lacks the agent's last message. */
export function lastWordsOf(path: string | undefined): string | undefined {
  let last;
  for (const line of linesHolding('"assistant"', path)) if (line['type'] === 'assistant') last = line;
  const blocks = asArray(asObject(last?.['message'])?.['content']);
  return last && blocks.flatMap((block) => asString(asObject(block)?.['text']) ?? []).join('\n');
}

export function countToolCalls(path: string | undefined): number {
  let count = 0;
  for (const line of linesHolding('"type":"tool_use"', path)) if (line['type'] === 'assistant') count++;
  return count;
}

function* linesHolding(text: string, path = ''): Generator<JsonObject> {
  let bytes;
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_TRANSCRIPT_BYTES) return;
    bytes = readFileSync(path);
  } catch {
    return;
  }
  for (let at = bytes.indexOf(text); at !== -1; at = bytes.indexOf(text, at)) {
    const start = bytes.lastIndexOf('\n', at) + 1;
    const newline = bytes.indexOf('\n', at);
    at = newline === -1 ? bytes.length : newline;
    yield parseObject(bytes.toString('utf8', start, at)) ?? {};
  }
}

function claudeCodeResponse(line: JsonObject): [unknown, Tokens] | undefined {
  const message = line['type'] === 'assistant' ? asObject(line['message']) : undefined;
  const usage = asObject(message?.['usage']);
  if (!usage) return undefined;
  const count = (name: string): number => asCount(usage[`${name}_tokens`]) ?? 0;
  const cached = { cacheRead: count('cache_read_input'), cacheWrite: count('cache_creation_input') };
  return [message?.['id'] ?? line['uuid'], { input: count('input'), output: count('output'), ...cached }];
}

/** Codex counts cached tokens as part of its input. */
function codexResponse(line: JsonObject, threadId: string): [unknown, Tokens] | undefined {
  const record = line['type'] === 'token_usage_record' ? asObject(line['payload']) : undefined;
  const usage = asObject(record?.['usage']);
  if (!usage || record?.['thread_id'] !== threadId) return undefined;
  const count = (name: string): number => asCount(usage[`${name}_tokens`]) ?? 0;
  const cached = { cacheRead: count('cached_input'), cacheWrite: count('cache_write_input') };
  const input = Math.max(0, count('input') - cached.cacheRead - cached.cacheWrite);
  return [record['response_id'], { input, output: count('output'), ...cached }];
}

function combine(a: Tokens, b: Tokens, pair: (a: number, b: number) => number): Tokens {
  return {
    input: pair(a.input, b.input),
    output: pair(a.output, b.output),
    cacheRead: pair(a.cacheRead, b.cacheRead),
    cacheWrite: pair(a.cacheWrite, b.cacheWrite),
  };
}
