import { describe, expect, test } from 'vitest';
import { claudeCode } from '../../parsers/claude-code/index.ts';
import {
  answer,
  assistant,
  call,
  outcomeOf,
  parse,
  PROJECT,
  result,
  SESSION,
  START_MS,
  transcript,
  user,
} from './claude-code-lines.ts';
import { parseFiles } from './harness.ts';

// Sorts before the original, so that the last tie-break would pick the wrong owner.
const FORK = 'aaaaaaaa-0000-4000-8000-000000000000';
const at = (seconds) => ({ timestamp: new Date(START_MS + seconds * 1000).toISOString() });

describe('copied history', () => {
  const original = transcript([
    user('First'),
    call('c', 'Bash', {}),
    result('c', 'x'),
    assistant('Done'),
    user('Unanswered'),
  ]);
  const forkOf = (change, head = []) => {
    const copied = original.lines.map((line) => ({ ...line, sessionId: FORK, ...change(line) }));
    return transcript([...head, ...copied, user('Second', at(100)), answer('Again', at(101))], {
      sessionId: FORK,
      prefix: 'f',
    });
  };
  const replies = (marks) => (line) => (line.type === 'assistant' ? marks : {});
  const marked = forkOf(replies({ requestSessionId: SESSION }));
  const owners = (files) =>
    parseFiles(claudeCode, files)
      .of('message')
      .map(({ text, sessionId }) => `${text} ${sessionId[0]}`);

  test.each([
    ['names the requesting session', marked],
    [
      'zeroes its usage',
      forkOf((line) => replies({ requestSessionId: SESSION, message: { ...line.message, usage: {} } })(line)),
    ],
    ['marks every line', forkOf(() => ({ forkedFrom: { sessionId: SESSION } }))],
    ['has new times', forkOf(() => at(99))],
    ['has new times on replies only', forkOf((line) => (line.type === 'user' ? { sessionId: SESSION } : at(99)))],
    ['is older than its first line', forkOf(() => ({}), [{ type: 'queue-operation', ...at(99) }])],
  ])('a copy that %s adds only its own work, in either file order', (_, fork) => {
    expect(outcomeOf([fork, original])).toEqual(outcomeOf([original, fork]));
    expect(owners([original, fork])).toEqual(['First b', 'Done b', 'Unanswered b', 'Second a', 'Again a']);
    const { of } = parseFiles(claudeCode, [fork, original]);
    expect(of('usage').map(({ input, sessionId }) => [input, sessionId])).toEqual([
      [10, SESSION],
      [10, SESSION],
      [10, FORK],
    ]);
    expect(of('observation')).toMatchObject([{ sessionId: SESSION, durationMs: 1000 }]);
    expect(of('turn').map(({ sessionId }) => sessionId)).toEqual([SESSION, SESSION, FORK]);
    expect(of('turn')[0]).toMatchObject({ outcome: 'completed', durationMs: 3000, toolCalls: 1 });
  });

  test('a fork read alone gives a copied prompt to the session that answered it, and names that session', () => {
    expect(owners([marked]).slice(0, 2)).toEqual(['First b', 'Done b']);
    expect(parseFiles(claudeCode, [marked]).threads[0]).toMatchObject({
      sessionId: FORK,
      facts: { forkedFrom: SESSION },
    });
  });

  test('the earliest time wins even in a file whose first line is later', () => {
    const late = { ...original, lines: [{ type: 'queue-operation', ...at(50) }, ...original.lines] };
    expect(owners([forkOf(() => at(99)), late])[0]).toBe('First b');
  });

  test('the end of a turn that a fork kept after compaction is no second turn', () => {
    const kept = { ...original.lines[3], sessionId: FORK, requestSessionId: SESSION };
    const fork = transcript([kept], { sessionId: FORK });
    expect(parseFiles(claudeCode, [fork, original]).of('turn')).toHaveLength(2);
  });
});

describe('subagents', () => {
  const side = (parentUuid) => ({ isSidechain: true, parentUuid });

  test('interleaved inline subagents are told apart and linked to their calls', () => {
    const { of, threads } = parse(
      user('Go'),
      call('a', 'Task', { prompt: 'Task A' }),
      call('b', 'Task', { prompt: 'Task B' }),
      user('Task B', side(null)),
      user('Task A', side(null)),
      assistant('Did B', {}, side('u3')),
      assistant('Did A', {}, side('u4')),
      result('a', 'Did A'),
    );
    expect(of('message').map(({ role, text, subagentId }) => [role, text, subagentId])).toEqual([
      ['user', 'Go', undefined],
      ['task', 'Task B', 'u3'],
      ['task', 'Task A', 'u4'],
      ['assistant', 'Did B', 'u3'],
      ['assistant', 'Did A', 'u4'],
    ]);
    expect(threads.slice(1).map(({ facts, endedMs }) => [facts.parentCallId, endedMs])).toEqual([
      ['b', undefined],
      ['a', START_MS + 7000],
    ]);
  });

  test.each([`${PROJECT}/agent-x1.jsonl`, `${PROJECT}/${SESSION}/subagents/workflows/run/agent-x1.jsonl`, ''])(
    'a subagent in the file %j belongs to its session and its call',
    (path) => {
      const marks = { isSidechain: true, agentId: 'x1' };
      const child = transcript([user('Look', marks), answer('Found', marks)], { path, prefix: 's' });
      const parent = transcript([
        call('c', 'Agent', {}),
        result('c', 'Framed', { toolUseResult: { agentId: 'x1', content: 'Found', usage: { input_tokens: 10 } } }),
      ]);
      const { of, threads } = parseFiles(claudeCode, [child, parent]);
      expect(of('usage').map(({ sessionId, subagentId }) => [sessionId, subagentId])).toEqual([
        [SESSION, 'x1'],
        [SESSION, undefined],
      ]);
      expect(of('observation')[0].output).toBe('Found');
      expect(threads[0]).toMatchObject({ subagentId: 'x1', facts: { parentCallId: 'c' }, endedMs: START_MS + 1000 });
    },
  );

  test('a nested subagent names the subagent that started it', () => {
    const lines = [call('c', 'Agent', {}), result('c', '', { toolUseResult: { agentId: 'inner' } })];
    const outer = transcript(lines, { path: `${PROJECT}/${SESSION}/subagents/agent-outer.jsonl` });
    expect(parseFiles(claudeCode, [outer]).threads[1]).toMatchObject({
      subagentId: 'inner',
      facts: { parentSubagentId: 'outer' },
    });
  });

  test('a meta file gives the title and the call', () => {
    const meta = {
      path: `${PROJECT}/${SESSION}/subagents/agent-x1.meta.json`,
      lines: [{ description: 'Look', toolUseId: 'c' }],
    };
    expect(parseFiles(claudeCode, [meta]).threads).toMatchObject([
      { sessionId: SESSION, subagentId: 'x1', facts: { title: 'Look', parentCallId: 'c' } },
    ]);
  });
});
