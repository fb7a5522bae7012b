import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { isFailure } from '../../../parsers/records.ts';
import { corpus, corpusTest } from '../../support/corpus.ts';
import { parse, readRollouts, tokensOf } from './rollouts.ts';

const readJson = (path) => JSON.parse(readFileSync(`${corpus}/${path}`, 'utf8'));

function countByTool(calls) {
  const counts = {};
  for (const { tool } of calls) counts[tool] = (counts[tool] ?? 0) + 1;
  return counts;
}

corpusTest('every recorded thread has the prompts, calls, failures and tokens that were scripted', () => {
  const parsed = parse(...readRollouts(`${corpus}/recorded/codex`));
  const { scenarios, totals } = readJson('recorded/codex/expected.json');
  expect(parsed.problems).toEqual([]);
  expect(tokensOf(parsed.of('usage'))).toEqual(totals.tokensInRollouts);
  for (const session of scenarios.flatMap(({ sessions }) => sessions)) {
    const own = (kind) => parsed.of(kind).filter((r) => (r.subagentId ?? r.sessionId) === session.sessionId);
    const calls = own('observation').filter(({ parentCallId }) => !parentCallId);
    const nested = own('observation').filter(({ parentCallId }) => parentCallId);
    const unrecorded = session.notInRollouts.find(({ what }) => what.startsWith('nested calls'))?.count ?? 0;
    expect(
      {
        prompts: own('message').flatMap(({ role, text }) => (role === 'user' ? [text] : [])),
        toolCalls: countByTool(calls),
        turnCalls: own('turn').reduce((sum, turn) => sum + turn.toolCalls, 0),
        failed: calls.flatMap(({ status, callId }) => (isFailure(status) ? [callId] : [])).sort(),
        unfinished: calls.filter(({ status }) => status !== 'ok' && !isFailure(status)),
        nested: nested.length + unrecorded,
        failedNested: nested.filter(({ status }) => isFailure(status)).length + unrecorded,
        tokens: tokensOf(own('usage')),
      },
      session.sessionId,
    ).toEqual({
      prompts: session.prompts,
      toolCalls: session.toolCalls,
      turnCalls: calls.length,
      failed: session.failures.flatMap(({ callId }) => callId ?? []).sort(),
      unfinished: [],
      nested: Object.values(session.nestedToolCalls).reduce((sum, calls) => sum + calls, 0),
      failedNested: session.failedNestedCalls,
      tokens: session.tokensInRollouts,
    });
    if (session.kind === 'no-rollout') continue;
    for (const [model, tokens] of Object.entries(session.tokensByModel))
      expect(tokensOf(own('usage').filter((usage) => usage.model === model))).toEqual(tokens);
    expect(own('usage')[0].sessionId).toBe(session.kind === 'subagent' ? session.parentId : session.sessionId);
  }
});

corpusTest('published rollouts give the expected tokens and calls, with no line skipped or unknown', () => {
  const parsed = parse(...readRollouts(`${corpus}/public/codex`));
  const { tokens, toolCalls, toolCallsWithoutId } = readJson('public/expected.json').totals.codex;
  expect(parsed.problems).toEqual([]);
  expect(tokensOf(parsed.of('usage'))).toEqual(tokens);
  expect(parsed.of('observation').filter(({ callId }) => callId)).toHaveLength(toolCalls);
  expect(parsed.of('observation').filter(({ callId }) => !callId)).toHaveLength(toolCallsWithoutId);
  expect(parsed.of('message').filter(({ role, text }) => role === 'user' && /^(?:<|# AGENTS)/.test(text))).toEqual([]);
});
