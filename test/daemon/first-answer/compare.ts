// Compares a first answer with the answer of a store that has read everything.
import { join } from 'node:path';
import { expect } from 'vitest';
import { Backlog } from '../../../daemon/first-answer/backlog.ts';
import { firstOverview } from '../../../daemon/first-answer/overview.ts';
import { readSession } from '../../../daemon/first-answer/one-session.ts';
import { readForRecap, readLatestSessions } from '../../../daemon/first-answer/sessions.ts';
import { previewUsage } from '../../../daemon/first-answer/usage.ts';
import { Workspace } from '../../../daemon/workspace/workspace.ts';
import { recapAnswer } from '../../../store/reports/named/finding.ts';
import { sessionsAnswer, showAnswer } from '../../../store/reports/named/sessions.ts';
import { usageAnswer } from '../../../store/reports/named/usage.ts';
import { overviewAt } from '../../../store/reports/overview.ts';
import { idShortener } from '../../../store/reports/short-ids.ts';
import { enqueueSources } from '../../../watcher/sweep.ts';
import { Sandbox } from '../../support/sandbox.ts';

/** A line that makes a Claude Code transcript larger, and says nothing. */
export const padding = (bytes) => ({ type: 'file-history-snapshot', messageId: 'm', snapshot: 'x'.repeat(bytes) });

export const work = (session, prompt) => [
  session.prompt(prompt),
  ...session.tool('Edit', { file_path: `${session.cwd}/a.js`, old_string: 'a', new_string: 'b' }),
  session.reply('Done.'),
];

/**
 * One machine's transcripts. `full` has read them all. Each call of `backlog` makes a new store, which has read only
 * the files that pass `isStored`.
 */
export function history(root, { isStored = () => false, ...config } = {}) {
  const types = { claude: 'claude-code', codex: 'codex', gemini: 'gemini-cli', copilot: 'copilot-cli' };
  const sources = Object.entries(types).map(([name, type]) => ({ type, path: join(root, name) }));
  const open = () => new Workspace({ home: new Sandbox({ sources, ...config }).home });
  const full = open();
  full.catchUp();
  const backlog = (workspace = open()) => {
    const { ingest, sources } = workspace;
    for (const { transcript } of enqueueSources(ingest, sources))
      if (!isStored(transcript)) ingest.leave(transcript.path);
    while (!ingest.idle) ingest.slice(1000);
    return new Backlog(workspace, enqueueSources(ingest, sources));
  };
  return { full, open, backlog };
}

export async function expectUsage({ full, backlog }, options, first = backlog()) {
  const input = { ...options, forTable: true };
  const expected = usageAnswer(full, input);
  expect(expected.result.rows).not.toEqual([]);
  expect(usageAnswer(await previewUsage(first, input), input), JSON.stringify(options)).toEqual(expected);
}

export async function expectSessions({ full, backlog }, choice) {
  const first = backlog();
  const expected = sessionsAnswer(full, choice);
  // Only with `--agent` are the other agents named.
  if (!choice.agent && expected.agents.length > 0) expected.agents = expect.arrayContaining([expect.any(String)]);
  expect(sessionsAnswer(await readLatestSessions(first, choice), choice), JSON.stringify(choice)).toEqual(expected);
  return first;
}

export async function expectRecap({ full, backlog }, choice) {
  const first = backlog();
  const answer = recapAnswer(await readForRecap(first, choice), choice);
  expect(answer, JSON.stringify(choice)).toEqual(recapAnswer(full, choice));
  return first;
}

export async function expectShow({ full, backlog }, id) {
  const first = backlog();
  await readSession(first, id);
  // A record's `rev` is the time at which it was stored.
  const shown = (source) =>
    JSON.parse(JSON.stringify(showAnswer(source, { id }), (key, value) => (key === 'rev' ? undefined : value)));
  expect(shown(first.workspace), id).toEqual(shown(full));
  return first;
}

export async function expectBrief({ full, backlog }, directory, options = {}) {
  const first = backlog();
  const expected = overviewAt(full, directory, options);
  if (expected.scope === 'all' && !options.json) expected.totals = expect.anything();
  expect(await firstOverview(first, directory, options), directory).toEqual(expected);
  const ids = [...expected.sessions, ...expected.otherBranches].map(({ sessionId }) => sessionId);
  expect(ids.map(idShortener(first.workspace.store))).toEqual(ids.map(idShortener(full.store)));
  return first;
}
