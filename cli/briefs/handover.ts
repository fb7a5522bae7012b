/** `brief <id>`: one session's brief as plain, unwrapped text, to paste into another agent. */
import { workspaceForSession } from '../../daemon/first-answer/sources.ts';
import { shortPath } from '../../machine/paths.ts';
import { oneLine } from '../../machine/plain.ts';
import { localTime } from '../../machine/quantities.ts';
import { clip } from '../../parsers/caps.ts';
import { withPlanTitles } from '../../store/reports/brief/plan-titles.ts';
import { BRIEF_CHARS, briefSections, resumeLine, sectionsText } from '../../store/reports/brief/sections.ts';
import { sessionWithBrief } from '../../store/reports/brief/session.ts';
import { joined } from '../reports/describe.ts';
import { printJson } from '../terminal/text.ts';

export async function handover(id: string, { json }: { json?: boolean }): Promise<void> {
  const workspace = await workspaceForSession(id);
  const session = withPlanTitles(workspace.store, [sessionWithBrief(workspace, id)])[0]!;
  const { title, brief, agent, sessionId, repo, project, branch, cwd, lastActiveAt } = session;
  const place = [repo ?? project, branch].filter(Boolean).join(' on ');
  const heading = [
    ...(title && title !== brief?.goal ? [clip(title, 120)] : []),
    joined(`Brief of ${agent} session ${sessionId}`, place, cwd && shortPath(cwd), `as of ${localTime(lastActiveAt)}`),
  ].map(oneLine);
  const resume = resumeLine(session, process.cwd());
  const footer = resume ? ['', `Resume: ${resume}`] : [];
  const sections = briefSections(session, {
    maxChars: BRIEF_CHARS - [...heading, '', '', ...footer, ''].join('\n').length,
  });
  const text = [...heading, '', sectionsText(sections) || 'Nothing was asked or done.', ...footer].join('\n');
  if (json) printJson({ ...session, text });
  else console.log(text);
}
