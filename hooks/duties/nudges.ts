/** Shows each verdict that the daemon left for this session once, on the next prompt. */
import { join } from 'node:path';
import { parseObject } from '../../parsers/json.ts';
import { sessionFolder } from '../contract/paths.ts';
import { NUDGE_PREFIX, type Quote } from '../contract/prepared.ts';
import type { Duty } from '../duty.ts';
import { notifyDesktop } from '../launch.ts';
import { listState, takeState } from '../state.ts';

/** The rest wait for the next prompt. */
const NUDGES_PER_PROMPT = 3;

export const nudges: Duty = {
  name: 'nudges',
  // Cursor shows nothing that a hook returns for a prompt that it lets through.
  triggers: ({ hooks }, client) =>
    hooks.nudges && (client !== 'cursor' || hooks.desktopNotifications) ? [{ event: 'prompt' }] : [],

  decide(event, { home }) {
    if (event.prompt === undefined || event.sessionId === null || event.subagentId) return undefined;
    const folder = sessionFolder(home, event.sessionId);
    const quotes = listState(home, folder)
      .filter((name) => name.startsWith(NUDGE_PREFIX))
      .slice(0, NUDGES_PER_PROMPT)
      .flatMap((name) => (parseObject(takeState(home, join(folder, name)) ?? '') as Quote | undefined) ?? []);
    if (quotes.length === 0) return undefined;
    // The daemon redacted this text, and it is this session's own.
    const detail = { nudges: quotes.map(({ writer, text }) => ({ writer, text })) };
    if (event.client !== 'cursor')
      return { inject: { text: 'sessiontail: a nudge for this session.', quotes }, detail };
    notifyDesktop(home, quotes.map((quote) => quote.text).join('\n'));
    return { outcome: { shownOn: 'desktop', ...detail } };
  },
};
