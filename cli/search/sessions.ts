/** `sessions` */
import { storeForSessions } from '../../daemon/first-answer/sources.ts';
import { ago } from '../../machine/quantities.ts';
import { withPlanTitles } from '../../store/reports/brief/plan-titles.ts';
import { sessionsAnswer } from '../../store/reports/named/sessions.ts';
import { costText } from '../../store/reports/pricing/wording.ts';
import type { SessionSummary } from '../../store/reports/sessions.ts';
import { answerTo, fromFlag } from '../reports/answer.ts';
import { statusWord, USER_COLUMN, type ListFlags } from '../reports/describe.ts';
import { footnote, printLines } from '../terminal/layout.ts';
import { table } from '../terminal/table.ts';
import { cyan, printJson, yellow } from '../terminal/text.ts';

export async function sessions(flags: ListFlags): Promise<void> {
  const answer = await answerTo('sessions', flags, async () => {
    const source = await storeForSessions(flags);
    const local = sessionsAnswer(source, flags);
    return { ...local, result: withPlanTitles(source.store, local.result) };
  });
  const { result: found, shortIds, agents } = answer;
  if (flags.json) return printJson(found);
  if (found.length === 0) return printLines(footnote(noSessions(agents, flags)));
  const { lines } = table<SessionSummary>(found, [
    { title: 'Id', cell: (row) => shortIds[row.sessionId]!, minWidth: 13, style: cyan },
    ...(flags.from === undefined ? [] : [USER_COLUMN]),
    { title: 'Active', cell: (row) => ago(row.lastActiveAt), dropOrder: 6 },
    { title: 'Agent', cell: (row) => row.agent, minWidth: 11, dropOrder: 3 },
    { title: 'Project', cell: (row) => row.project ?? '', minWidth: 11, dropOrder: 4 },
    { title: 'Branch', cell: (row) => row.branch ?? '', minWidth: 12, dropOrder: 1 },
    { title: 'Status', cell: statusWord, dropOrder: 2, style: (text) => (text === 'done' ? text : yellow(text)) },
    { title: 'Cost', cell: (row) => costText(row), right: true, dropOrder: 5 },
    { title: 'Title', cell: (row) => row.title?.slice(0, 120) ?? '', minWidth: 22 },
  ]);
  printLines([...lines, '', ...footnote(`\`sessiontail show <id>${fromFlag(flags)}\` opens one.`)]);
}

function noSessions(agents: string[], { agent, from }: ListFlags): string {
  if (agents.length > 0) return `No sessions match.${agent ? ` There are sessions of ${agents.join(', ')}.` : ''}`;
  return from === undefined
    ? 'No sessions found. `sessiontail demo` shows what you would see.'
    : 'The hub has no sessions that you may see.';
}
