/** `recap` */
import { workspaceForRecap } from '../../daemon/first-answer/sources.ts';
import { Workspace } from '../../daemon/workspace/workspace.ts';
import { parseTime } from '../../machine/dates.ts';
import { oneLine } from '../../machine/plain.ts';
import { localDay, localTime } from '../../machine/quantities.ts';
import { withPlanTitles } from '../../store/reports/brief/plan-titles.ts';
import { recapAnswer, type RecapAnswer } from '../../store/reports/named/finding.ts';
import type { Names } from '../../store/reports/names.ts';
import { costNotes, costPhrase } from '../../store/reports/pricing/wording.ts';
import { projectHeading, recapSections } from '../../store/reports/recap-wording.ts';
import type { Recap, RecapSession } from '../../store/reports/recap.ts';
import { answerTo, fromFlag, type SourceFlags } from '../reports/answer.ts';
import { joined } from '../reports/describe.ts';
import { footnote, hanging, printLines, terminalWidth, truncate } from '../terminal/layout.ts';
import { inline, labelled, withoutHomes } from '../terminal/markdown.ts';
import { bold, dim, printJson, yellow } from '../terminal/text.ts';

type RecapFlags = Names & SourceFlags & { since?: number; md?: boolean; json?: boolean };

export async function recap(flags: RecapFlags): Promise<void> {
  const input = { ...flags, since: flags.since ?? parseTime('yesterday')! };
  const local = flags.from === undefined ? await workspaceForRecap(input) : undefined;
  const workspace = local?.workspace ?? new Workspace();
  const { redact, isExcluded } = workspace.ingest.rules;
  const answer = await answerTo('recap', input, () =>
    recapAnswer(
      local!.source,
      input,
      // Markdown is for sending on, so today's privacy rules apply and plans stay unnamed.
      flags.md ? { redact, isExcluded } : { retitle: (sessions) => withPlanTitles(workspace.store, sessions) },
    ),
  );
  const found = answer.result;
  if (flags.json) return printJson(found);
  if (found.projects.length === 0) return printLines(footnote(nothingSince(answer, flags)));
  printLines(flags.md ? markdown(found, redact) : lines(answer));
}

function lines({ result: found, shortIds }: RecapAnswer): string[] {
  const fitted = (text: string, indent = 0): string => truncate(oneLine(text), terminalWidth() - indent);
  const nameOf = ({ sessionId, user, branch }: RecapSession): string => joined(shortIds[sessionId], user, branch);
  const blocks = found.projects.flatMap((project) => [
    bold(fitted(projectHeading(project, found.projects))),
    ...recapSections(project, nameOf).flatMap(({ label, items }) =>
      label === 'Open'
        ? [yellow(`  ${label}`), ...items.flatMap((item) => hanging('    ', 4, oneLine(item), 3))]
        : [dim(`  ${label}`), ...items.map((item) => `    ${fitted(item, 4)}`)],
    ),
    '',
  ]);
  return [
    ...blocks,
    ...[`Since ${sinceText(found)}: ${costPhrase(found.totals)} in all.`, ...costNotes(found.totals)].flatMap(footnote),
  ];
}

function markdown(found: Recap, redact: (text: string) => string): string[] {
  const blocks = found.projects.flatMap((project) => {
    const safe = (text: string, folders = [project.projectDir]): string => inline(withoutHomes(redact(text), folders));
    const sections = recapSections(project, ({ user, branch, agent }) => joined(user, branch ?? agent));
    return [
      `## ${safe(projectHeading(project, found.projects), [])}`,
      ...sections.map(({ label, items }) =>
        labelled(
          label,
          items.map((item) => safe(item)),
        ),
      ),
    ];
  });
  const total = [`In all: ${costPhrase(found.totals)}.`, ...costNotes(found.totals)].join(' ');
  return [[`# Since ${sinceText(found)}`, ...blocks, inline(total)].join('\n\n')];
}

function sinceText({ since }: Recap): string {
  return localTime(since).replace(' 00:00', '');
}

function nothingSince({ result, lastActiveMs }: RecapAnswer, flags: RecapFlags): string {
  const day = lastActiveMs && localDay(new Date(lastActiveMs).toISOString());
  const hint = day ? ` The latest work is in \`sessiontail recap${fromFlag(flags)} --since ${day}\`.` : '';
  return `No sessions since ${sinceText(result)}.${hint}`;
}
