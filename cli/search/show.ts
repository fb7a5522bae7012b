/** `show` */
import { workspaceForSession } from '../../daemon/first-answer/sources.ts';
import { Workspace } from '../../daemon/workspace/workspace.ts';
import { oneLine, plain } from '../../machine/plain.ts';
import { counted, duration, localTime } from '../../machine/quantities.ts';
import { isFailure, type AnyRecord } from '../../parsers/records.ts';
import { withPlanTitles } from '../../store/reports/brief/plan-titles.ts';
import { showAnswer } from '../../store/reports/named/sessions.ts';
import { costNotes, costPhrase } from '../../store/reports/pricing/wording.ts';
import type { SessionSummary } from '../../store/reports/sessions.ts';
import type { Subagent, Timeline, TimelineTurn } from '../../store/reports/timeline.ts';
import { card, field, listField } from '../briefs/card.ts';
import { answerTo, type SourceFlags } from '../reports/answer.ts';
import { joined, SUBAGENT_ID_CHARS } from '../reports/describe.ts';
import { failureText, gistOf, labelOf, toolName } from '../reports/gist.ts';
import { footnote, hanging, printLines, terminalWidth, truncate, widthOf } from '../terminal/layout.ts';
import { bold, cyan, dim, printJson, red } from '../terminal/text.ts';
import { sessionMarkdown } from './show-markdown.ts';

interface ShowFlags extends SourceFlags {
  limit?: number;
  turn?: number;
  subagent?: string;
  full?: boolean;
  md?: boolean;
  json?: boolean;
}

const TURNS_SHOWN = 20;
const LABEL_WIDTH = 16;

export async function show(id: string, flags: ShowFlags): Promise<void> {
  const workspace = flags.from === undefined ? await workspaceForSession(id) : new Workspace();
  const input = { ...flags, id, limit: flags.limit ?? (flags.json || flags.md ? undefined : TURNS_SHOWN) };
  const { result: timeline, subagentId } = await answerTo('show', input, () => showAnswer(workspace, input));
  if (flags.json) return printJson(timeline);
  if (flags.md) return console.log(sessionMarkdown(timeline, workspace.ingest.rules.redact, flags.full ?? false));
  const { subagents, turns, turnCount, offset } = timeline;
  const session =
    flags.from === undefined
      ? withPlanTitles(workspace.store, [timeline.session])[0]!
      : withoutResume(timeline.session);
  const mcpCalls = Object.entries(session.brief?.mcpCalls ?? {});
  const shown = turns.length === 1 ? `Turn ${offset + 1}` : `Turns ${offset + 1} to ${offset + turns.length}`;
  const range = turns.length > 0 ? `${shown} of ${turnCount}` : `It has ${counted(turnCount, 'turn')}`;
  printLines([
    ...card(session, session.sessionId, joined(session.user, session.project, session.branch)),
    ...field('Model', session.model),
    ...field('MCP', mcpCalls.map(([tool, count]) => `${toolName(tool)} ×${count}`).join(', ')),
    ...listField('Agents', subagents.map(subagentGist)),
    ...costNotes(session).flatMap((note) => field('Cost', note)),
    ...turns.flatMap((turn) => ['', ...turnLines(turn, timeline, subagentId, flags.full ?? false)]),
    ...(turns.length < turnCount ? ['', ...footnote(`${range}. Use --turn and --limit for others.`)] : []),
  ]);
}

/** The transcript is on another machine. */
function withoutResume(session: SessionSummary): SessionSummary {
  return { ...session, brief: session.brief && { ...session.brief, resumeCommand: null } };
}

function subagentGist(subagent: Subagent): string {
  return joined(subagent.subagentId.slice(0, SUBAGENT_ID_CHARS), costPhrase(subagent), subagent.title, subagent.model);
}

function turnLines(turn: TimelineTurn, { session }: Timeline, subagentId: string | undefined, full: boolean): string[] {
  const { number, time, outcome, durationMs, input } = turn;
  const about = joined(
    subagentId ? `Turn ${number} of subagent ${subagentId.slice(0, SUBAGENT_ID_CHARS)}` : `Turn ${number}`,
    localTime(time),
    outcome !== 'completed' && outcome,
    durationMs ? duration(durationMs) : null,
    input !== null && costPhrase(turn),
  );
  const folders = [session.cwd, session.projectDir];
  return [
    cyan(truncate(oneLine(about), terminalWidth())),
    ...(full ? turn.records : withoutScripts(turn.records)).flatMap((record) => recordLines(record, folders, full)),
  ];
}

/** A script that did not fail is shown as the calls that it made. */
function withoutScripts(records: AnyRecord[]): AnyRecord[] {
  const scripts = new Set(records.flatMap((record) => (record.kind === 'observation' && record.parentCallId) || []));
  return records.filter(
    (record) => record.kind !== 'observation' || !scripts.has(record.callId ?? '') || isFailure(record.status),
  );
}

function recordLines(record: AnyRecord, folders: (string | null)[], full: boolean): string[] {
  const indent = Math.min(LABEL_WIDTH, Math.floor(terminalWidth() / 5));
  const name = `  ${truncate(oneLine(labelOf(record)), indent - 3)}`;
  const label = name + ' '.repeat(Math.max(0, indent - widthOf(name)));
  const block = (first: string, text: string, maxLines: number): string[] => {
    const parts = full ? plain(text).replaceAll('\t', '  ').trimEnd().split('\n') : [oneLine(text)];
    return parts.flatMap((part, at) =>
      hanging(at ? ' '.repeat(indent) : first, indent, part, full ? Infinity : maxLines),
    );
  };
  const gist = gistOf(record, folders);
  if (record.kind === 'message') return block(record.role === 'user' ? bold(label) : label, gist, 4);
  if (record.kind !== 'observation') return block(dim(label), gist, 1);
  const { status, output } = record;
  const failed = isFailure(status);
  const result = failed ? `${status}: ${failureText(output)}` : full && output;
  return [
    ...block(failed ? red(label) : dim(label), gist, 1),
    ...(result ? block(' '.repeat(indent), result, 2).map(failed ? red : dim) : []),
  ];
}
