/** `sessiontail` with no arguments: where work stands here, and what today has cost. */
import { overviewOf } from '../../daemon/first-answer/sources.ts';
import { withPlanTitles } from '../../store/reports/brief/plan-titles.ts';
import { costNotes, costPhrase } from '../../store/reports/pricing/wording.ts';
import { idShortener } from '../../store/reports/short-ids.ts';
import { usageReport } from '../../store/reports/usage.ts';
import { footnote, printLines } from '../terminal/layout.ts';
import { introduction } from './brief.ts';
import { card } from './card.ts';

/** Returns false, having printed nothing, in a folder whose project has no history. */
export async function printStanding(): Promise<boolean> {
  const { workspace, overview, storeForUsage } = await overviewOf(process.cwd(), { limit: 1, isProjectOnly: true });
  const [session] = withPlanTitles(workspace.store, overview.sessions);
  if (overview.scope === 'all' || !session) return false;
  const today = { since: 'today' };
  const { totals, rows, unpricedModels } = usageReport(await storeForUsage(today), today);
  const spend = { ...totals, unpricedModels };
  printLines([
    ...footnote(introduction(overview)),
    '',
    ...card(
      session,
      idShortener(workspace.store)(session.sessionId),
      overview.scope === 'branch' ? null : session.branch,
    ),
    '',
    `Today, in all projects: ${rows.length > 0 ? `${costPhrase(spend)} at API prices` : 'no usage yet'}.`,
    ...costNotes(spend, session).flatMap(footnote),
    ...footnote('`sessiontail --help` lists the commands.'),
  ]);
  return true;
}
