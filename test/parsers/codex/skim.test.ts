import { describe, expect, test } from 'vitest';
import { rulesOf } from '../../../daemon/config/derived.ts';
import { defaultConfig } from '../../../daemon/config/defaults.ts';
import { codex } from '../../../parsers/codex/index.ts';
import { Exclusions } from '../../../watcher/exclusions.ts';
import { skim } from '../../../watcher/skim.ts';
import { Sandbox } from '../../support/sandbox.ts';
import {
  answer,
  completed,
  context,
  count,
  event,
  meta,
  output,
  parse,
  prompt,
  response,
  rollout,
  said,
  started,
  THREAD,
} from './rollouts.ts';

const LIMITS = { primary: { used_percent: 2, window_minutes: 300 } };
const counted = (total, last) => ({
  type: 'event_msg',
  payload: { ...count(total, last).payload, rate_limits: LIMITS },
});
const INSTRUCTIONS = 'Say "instructions": "none" and end with a backslash \\';

/** Two turns with three responses, among lines that a skim passes over or shortens. */
const { lines: LINES } = rollout(
  meta({ base_instructions: { text: INSTRUCTIONS } }),
  [started(1), context({ user_instructions: INSTRUCTIONS }), said('user', 'go'), prompt('go')],
  event('token_count', { info: null, rate_limits: LIMITS }),
  [response('web_search_call', { action: { type: 'search' } }), counted(10, 10), counted(10, 10)],
  [output('call_aZ', '{"timestamp":"2026-06-01T00:00:00.000Z","type":"event_msg"}'), counted(30, 20)],
  [answer('Done.'), completed(1, { last_agent_message: INSTRUCTIONS })],
  [prompt('again'), context({ model: 'gpt-5.4' }), counted(30, 20), counted(70, 40)],
);

const essentials = ({ id, model, input, webSearches }) => ({ id, model, input, webSearches });
const EXPECTED = parse({ path: '', lines: LINES }).of('usage').map(essentials);

/** Each text is a file's lines. Returns the usage that a skim finds in each. */
function skimmed(...texts) {
  const box = new Sandbox();
  const rules = rulesOf(defaultConfig(), new Exclusions(box.path('exclusions.jsonl')));
  return texts.map((lines) => {
    const path = box.write(`rollout-${THREAD}.jsonl`, `${lines.join('\n')}\n`);
    const parts = [...skim([{ path, format: codex, identity: path }], rules, false)];
    return parts.flatMap(({ usage }) => usage.map(({ id, fields }) => essentials({ id, ...fields })));
  });
}

const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

describe('a skim finds the usage of a full read', () => {
  test.each([
    ['as Codex writes it', (line) => JSON.stringify(line)],
    ['with ordinals', ({ timestamp, ...line }, ordinal) => JSON.stringify({ timestamp, ordinal, ...line })],
    ['with sorted keys', (line) => JSON.stringify(line, sorted)],
    ['with sorted keys in its payloads', (line) => JSON.stringify({ ...line, payload: sorted('', line.payload) })],
    ['with spaces', (line) => JSON.stringify(line).replaceAll('":{', '": {')],
    ['with offsets in its times', (line) => JSON.stringify(line).replace('Z"', '+00:00"')],
    ['with CRLF', (line) => `${JSON.stringify(line)}\r`],
  ])('in a file %s', (_, spell) => {
    expect(EXPECTED).toMatchObject([
      { model: 'gpt-5.5', input: 10, webSearches: 1 },
      { model: 'gpt-5.5', input: 20 },
      { model: 'gpt-5.4', input: 40 },
    ]);
    expect(skimmed(LINES.map(spell))).toEqual([EXPECTED]);
  });

  test('wherever a crash cut the line before a response', () => {
    const texts = LINES.map((line) => JSON.stringify(line));
    const kinds = [
      answer('Done.'),
      output('call_a', 'ok'),
      counted(30, 20),
      context({ user_instructions: 'Be brief.' }),
    ];
    const halves = rollout(kinds).lines.flatMap((line) => {
      const text = JSON.stringify(line);
      return Array.from({ length: text.length - 1 }, (_, at) => text.slice(0, at + 1));
    });
    const found = skimmed(...halves.map((half) => texts.with(-1, half + texts.at(-1))));
    expect(found).toEqual(halves.map(() => EXPECTED));
  });

  test('when a count was cut among its rate limits, and so is damaged', () => {
    const texts = LINES.map((line) => JSON.stringify(line));
    expect(skimmed(texts.with(-1, texts.at(-1).slice(0, -10)))).toEqual([EXPECTED.slice(0, -1)]);
  });
});

test("a skim parses neither the model's input and output, nor instructions, nor a count that repeats", () => {
  const state = { ...codex.start({ modifiedMs: 0 }), threadId: THREAD, runningTotal: 30 };
  const select = (line) => codex.skim.select(Buffer.from(JSON.stringify(rollout(line).lines[0])), state);
  const passed = [said('user', 'go'), output('call_aZ', 'ok'), answer('Done.'), event('token_count', { info: null })];
  for (const line of [...passed, counted(30, 20)]) expect(select(line), JSON.stringify(line)).toBe(false);
  expect(JSON.parse(select(counted(70, 40))).payload).toEqual(count(70, 40).payload);
  expect(JSON.parse(select(context({ user_instructions: INSTRUCTIONS }))).payload.user_instructions).toBe('');
});
