import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { parse as parseShell } from 'shell-quote';
import { expect, test } from 'vitest';
import { codex } from '../../../parsers/codex/index.ts';
import * as r from './rollouts.ts';

const recorded = r.readRollouts(fileURLToPath(new URL('../../../fixtures/recorded/codex', import.meta.url)));

test('ids are frozen', () => {
  const named = r.parseTurn(
    r.call('call_1', 'x', {}),
    r.response('web_search_call'),
    r.count(5, 5),
    r.usageRecord('resp_1', { input_tokens: 1, output_tokens: 1 }),
  );
  const unnamed = r.parse(r.rollout(r.meta(), r.prompt('go')));
  expect([...named.records, ...unnamed.records].map(({ kind, id }) => `${kind} ${id}`)).toMatchInlineSnapshot(`
    [
      "turn 221a29fa4613af9862aa1de704299c14",
      "message 832ff7b8bbdb31319c2498b0a3ff0b2d",
      "observation c87122585f8697dcdf10921ea60ae82f",
      "observation e7395777246cd2885017087efd7e2d49",
      "usage 29406ae61ee89859c2266340b1cbc49e",
      "usage f31dfab8657567523c5d6021a0b977da",
      "turn e6acf76b647712efd8ce8a45d673efe6",
      "message eec7ed8af3c5a634bff842b484cec48b",
    ]
  `);
});

test('recorded rollouts read with no problem, and a second reading changes nothing', () => {
  const once = r.parse(...recorded);
  expect(once.problems).toEqual([]);
  expect(once.of('message').filter(({ role }) => role === 'user')).toHaveLength(17);
  const halves = recorded.map(({ path, lines }) => ({ path, lines: lines.slice(0, lines.length / 2) }));
  expect(r.parse(...recorded, ...recorded, ...halves).records).toEqual(r.parse(...recorded, ...recorded).records);
  const content = ({ records }) => records.map((record) => ({ ...record, writtenMs: 0, partial: false }));
  expect(content(r.parse(...recorded, ...recorded))).toEqual(content(once));
});

test('the state holds no conversation text and stays small', () => {
  const { records, states } = r.parse(...recorded);
  const saved = states.join('\n');
  const kept = records.flatMap(({ text, input, output }) => [text, input, output]).filter((text) => text?.length > 8);
  expect(kept.length).toBeGreaterThan(50);
  expect(kept.filter((text) => saved.includes(JSON.stringify(text).slice(1, -1)))).toEqual([]);
  const unanswered = Array.from({ length: 400 }, (_, index) => r.custom(`c${index}`, 'exec', 'x'.repeat(1000)));
  expect(r.parseTurn(unanswered).states.at(-1).length).toBeLessThan(25_000);
});

/** What `codex migrate-rollouts` does to an event. */
function migrated(line) {
  const type = { user_message: 'UserMessage', agent_message: 'AgentMessage' }[line.payload.type];
  return type
    ? { ...line, ...r.item(type, { id: 'item-1', content: [{ type: 'text', text: line.payload.message }] }) }
    : line;
}

test('migration keeps every id and place, though it drops undone turns and moves the start of a subagent', () => {
  const parent = r.uuid(-50);
  const header = { forked_from_id: parent, parent_thread_id: parent };
  const turn = (ms, total) => [
    r.started(ms),
    r.prompt(`p${ms}`),
    r.count(total - 5, 0),
    r.answer('a'),
    r.count(total, 5),
    r.completed(ms),
  ];
  const { lines } = r.rollout(r.meta(header), turn(-9, 5), turn(1, 10), turn(2, 15), turn(3, 20));
  const rewritten = [
    { ...lines[0], ...r.meta({ ...header, session_id: r.THREAD, subagent_history_start_ordinal: 19 }) },
    ...[...lines.slice(1, 13), ...lines.slice(19)].map(migrated),
  ].map((line, ordinal) => ({ ...line, ordinal }));
  const before = r.parse({ path: '', lines }).records;
  expect(before).toHaveLength(12);
  expect(r.parse({ path: '', lines: rewritten }).records).toEqual([...before.slice(0, 4), ...before.slice(8)]);
});

test('migration keeps the ids of a file that had no turn ids', () => {
  const { lines } = r.rollout(r.meta(), r.prompt('a'), r.count(5, 5), r.answer('b'), r.prompt('c'), r.count(9, 4));
  const invented = (type, at) => ({ ...lines[at], ...r.event(type, { turn_id: `rollout-${at}` }) });
  const rewritten = lines
    .map(migrated)
    .toSpliced(4, 0, invented('task_complete', 3), invented('task_started', 4))
    .toSpliced(1, 0, invented('task_started', 1));
  expect(r.parse({ path: '', lines: rewritten }).records).toEqual(r.parse({ path: '', lines }).records);
});

test('an unknown type is named, and the lines after it are read', () => {
  const unknown = [{ type: 'novel', payload: {} }, r.event('novel'), r.response('constructor'), r.item('Novel')];
  const parsed = r.parseTurn(unknown, r.answer('still here'));
  expect(parsed.problems.map(({ unknownType }) => unknownType)).toEqual([
    'novel',
    'event_msg/novel',
    'response_item/constructor',
    'item_completed/Novel',
  ]);
  expect(r.texts(parsed)).toContain('assistant: still here');
});

function fieldsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])]);
}

test('wrongly typed fields never throw or give a malformed record', () => {
  const odd = fc.constantFrom(null, -1, 1.5, 1e300, '', 'x', '__proto__', true, [], [null], {}, { toString: 1 });
  const changes = fc.array(fc.tuple(fc.nat(), odd), { minLength: 20, maxLength: 80, size: 'max' });
  const property = fc.property(fc.nat(recorded.length - 1), changes, (index, picks) => {
    const file = structuredClone(recorded[index]);
    const fields = file.lines.flatMap(fieldsOf);
    for (const [at, value] of picks) {
      const [holder, key] = fields[at % fields.length];
      holder[key] = value;
    }
    for (const line of file.lines) codex.recognises(line);
    for (const record of r.parse(file).records) {
      const counts = record.kind === 'usage' ? [record.input, record.output, record.cacheRead] : [];
      expect([record.timeMs, record.seq, ...counts].every((n) => Number.isSafeInteger(n) && n >= 0)).toBe(true);
      expect(typeof (record.text ?? record.tool ?? record.sessionId)).toBe('string');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("it recognises every line of its own, and none of another format's", () => {
  expect(recorded.flatMap(({ lines }) => lines).filter((line) => !codex.recognises(line))).toEqual([]);
  const timestamp = '2026-06-01T00:00:00Z';
  const bare = [{ id: r.THREAD, timestamp, instructions: null }, { record_type: 'state' }, r.said('user', 'x').payload];
  expect(bare.every(codex.recognises)).toBe(true);
  const foreign = [
    { type: 'user', uuid: r.THREAD, sessionId: r.THREAD, timestamp, message: { role: 'user', content: 'x' } },
    { role: 'user', message: { content: [{ type: 'text', text: 'x' }] } },
    { id: r.THREAD, type: 'message', timestamp, payload: {} },
    { session_id: r.THREAD, ts: 1, text: 'x' },
    {},
  ];
  expect(foreign.filter(codex.recognises)).toEqual([]);
});

test("a rollout keeps its key when archived or compressed, and a revert's file has another", () => {
  const { identify } = codex.layout;
  const name = `rollout-2026-06-01T00-00-00-${r.THREAD}`;
  const key = identify(`/h/sessions/2026/06/01/${name}.jsonl`);
  expect(key).toContain(r.THREAD);
  expect(identify(`/h/archived_sessions/${name}.jsonl.zst`)).toBe(key);
  expect([null, key]).not.toContain(identify(`/h/sessions/${name}_${r.uuid(1)}.jsonl`));
  expect(identify('/a/session_index.jsonl')).not.toBe(identify('/b/session_index.jsonl'));
  expect(['/h/history.jsonl', `/h/sessions/${name}.jsonl.tmp`].map(identify)).toEqual([null, null]);
});

test('a session id stays one argument of the resume command', () => {
  expect(codex.resumeCommand(r.THREAD)).toBe(`codex resume ${r.THREAD}`);
  expect(parseShell(codex.resumeCommand("a'; $(b)"))).toEqual(['codex', 'resume', "a'; $(b)"]);
  expect(codex.resumeCommand('--last')).toBe('codex resume -- --last');
});
