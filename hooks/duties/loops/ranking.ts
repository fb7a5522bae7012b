/** Which learnings an agent is shown when it starts, and in what order. */
import type { Agent } from './agent.ts';
import type { Learning } from './patterns.ts';
import { RunFolder } from './run-files.ts';
import type { Run } from './run.ts';

const CATEGORIES = ['mistake', 'convention', 'pattern', 'insight'];
const CONFIDENCES = ['high', 'medium'];

export function rankFor({ type, name }: Agent, learnings: Learning[], run: Run): Learning[] {
  const goalOrder = goalPriority(run);
  const categories = goalOrder.length > 0 ? goalOrder : CATEGORIES;
  const place = (order: string[], value: string): number =>
    order.includes(value) ? order.indexOf(value) : order.length;
  return learnings
    .filter(({ appliesTo }) => appliesTo.some((listed) => ['', '*', type, name].includes(listed)))
    .sort(
      (a, b) =>
        place(categories, a.category) - place(categories, b.category) ||
        place(CONFIDENCES, a.confidence) - place(CONFIDENCES, b.confidence),
    );
}

/** `goals.<active goal>.pattern_priority` of `goal.yaml`. A YAML library would be larger than the whole hook. */
function goalPriority({ workdir, settings }: Run): string[] {
  const text = new RunFolder(workdir, '.learnings').read('goal.yaml') ?? '';
  const lines = text.split('\n').map((line) => line.replace(/(?:^|\s)#.*|["']/gs, '').trimEnd());
  const top = lines.filter(Boolean);
  const goal = settings['CLOSEDLOOP_ACTIVE_GOAL'] || valueOf('active_goal', top)[0]?.trim();
  if (!goal) return [];
  const list = valueOf('pattern_priority', valueOf(goal, valueOf('goals', top)));
  return list.join(' ').match(/\w[\w-]*/g) ?? [];
}

/** The rest of the key's line, then the lines that belong under it. A list's dashes may sit level with their key. */
function valueOf(key: string, lines: string[]): string[] {
  const start = lines.findIndex((line) => line.trimStart().startsWith(`${key}:`));
  const head = lines[start];
  if (head === undefined) return [];
  const indent = head.search(/\S/);
  const rest = lines.slice(start + 1);
  const end = rest.findIndex((line) => line.search(/\S/) <= indent && line[indent] !== '-');
  return [head.slice(indent + key.length + 1), ...(end === -1 ? rest : rest.slice(0, end))];
}
