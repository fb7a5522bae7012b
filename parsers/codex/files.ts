/** Where Codex keeps its files, and the lines in them that have no envelope. */
import type { Layout } from '../format.ts';
import { asArray, asName, asObject, type JsonObject } from '../json.ts';

const INDEX = 'session_index.jsonl';
const ROLLOUT = /(?:^|\/)(rollout-[^/]+)\.jsonl(?:\.zst)?$/;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const BARE_HEADER_KEYS = new Set(['id', 'timestamp', 'instructions', 'git']);

export const layout: Layout = {
  rootVariable: { name: 'CODEX_HOME', commaList: false },
  defaultRoots: ['.codex'],
  places: ['sessions', 'archived_sessions', INDEX],
  // Archiving and compression keep a rollout's name. Every home has an index of its own, which never moves.
  identify: (path) => ROLLOUT.exec(path)?.[1] ?? (path.endsWith(`/${INDEX}`) ? path : null),
};

export function threadIdInName(path: string): string | undefined {
  return UUID.exec(ROLLOUT.exec(path)?.[1] ?? '')?.[0];
}

export function isIndexEntry(line: JsonObject): line is JsonObject & { id: string } {
  return typeof line.thread_name === 'string' && asName(line.id) !== undefined && 'updated_at' in line;
}

export function isBareHeader(line: JsonObject): line is JsonObject & { id: string } {
  return (
    UUID.test(asName(line.id) ?? '') &&
    typeof line.timestamp === 'string' &&
    Object.keys(line).every((key) => BARE_HEADER_KEYS.has(key))
  );
}

export function isBareItem(line: JsonObject): boolean {
  if (line.type === 'reasoning') return Array.isArray(line.summary);
  if (line.type === 'function_call' || line.type === 'function_call_output') return typeof line.call_id === 'string';
  const part = line.type === 'message' ? asObject(asArray(line.content)[0])?.type : undefined;
  return part === 'input_text' || part === 'output_text' || line.record_type === 'state';
}
