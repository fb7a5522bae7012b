/** At session start and after compaction: where work stands on this repository and branch. */
import { findCheckout } from '../checkout.ts';
import { isPlainId, primerPath } from '../contract/paths.ts';
import type { PreparedBrief, PreparedPrimer, Quote } from '../contract/prepared.ts';
import type { Duty } from '../duty.ts';
import type { HookEvent } from '../event.ts';
import { parseObject } from '../../parsers/json.ts';
import { readState } from '../state.ts';

const NAMED_BRIEFS = 5;

export const primer: Duty = {
  name: 'primer',
  triggers: ({ hooks }) => (hooks.primer ? [{ event: 'sessionStart' }] : []),

  decide(event, { home }) {
    const { root, repo, branch = null } = findCheckout(event.cwd);
    const file = readState(home, primerPath(home, repo ?? root), Infinity);
    const { briefs = [], notes = [] } = ((file && parseObject(file)) || {}) as Partial<PreparedPrimer>;
    const shown = chooseBrief(briefs, branch, event);
    const others = briefs.filter((brief) => brief !== shown && brief.sessionId !== event.sessionId);

    const facts = [
      event.sessionId && isPlainId(event.sessionId) && `this session's id is ${event.sessionId}`,
      repo && `the repository is ${repo}`,
    ].filter(Boolean);
    const text = [
      facts.length > 0 && `sessiontail: ${facts.join(', and ')}.`,
      shown && 'The first entry below is where work last stood on this branch. Check it before relying on it.',
      others.length > 0 && '`sessiontail show <id>` prints an earlier session.',
    ];
    const quotes = [
      ...(shown ? [{ ...shown, writer: `${shown.writer}, ${age(shown.timeMs)}` }] : []),
      ...(others.length > 0 ? [nameBriefs(others)] : []),
      ...notes,
    ];
    return {
      inject: { text: text.filter(Boolean).join(' '), quotes },
      detail: { briefOfSession: shown?.sessionId },
    };
  },
};

/** After compaction a session needs its own brief most. A resumed one still has its history, and needs only news. */
function chooseBrief(briefs: PreparedBrief[], branch: string | null, event: HookEvent): PreparedBrief | undefined {
  const own = briefs.find((brief) => brief.sessionId === event.sessionId);
  if (own && event.source === 'compact') return own;
  const latest = briefs.find((brief) => brief.branch === branch);
  return latest === own ? undefined : latest;
}

function nameBriefs(briefs: PreparedBrief[]): Quote {
  const names = briefs
    .slice(0, NAMED_BRIEFS)
    // Codex ids begin with a time, so a shorter prefix would often name two sessions.
    .map((brief) => `${brief.sessionId.slice(0, 13)} (${brief.branch ?? 'no branch'}, ${age(brief.timeMs)})`);
  return { writer: 'sessiontail', text: `Other briefs in this repository: ${names.join('; ')}` };
}

function age(timeMs: number): string {
  const minutes = Math.max(0, Math.round((Date.now() - timeMs) / 60_000));
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours ago` : `${Math.round(minutes / (24 * 60))} days ago`;
}
