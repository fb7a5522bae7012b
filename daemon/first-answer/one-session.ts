/** The first `show` or `brief <id>` reads the files that are named after that session. */
import { factsOf } from '../../store/reports/sessions.ts';
import { sessionRows } from '../../store/sessions.ts';
import { sessionsByPrefix } from '../../store/threads.ts';
import { idsSeenIn, type Backlog } from './backlog.ts';
import { readRelated } from './related.ts';

export async function readSession(backlog: Backlog, prefix: string): Promise<void> {
  const { store } = backlog.workspace;
  backlog.read(backlog.filter(({ transcript }) => transcript.path.includes(prefix)));
  // Not every file bears its session's id, and only a look at all of them can show that there is no such session.
  if (sessionsByPrefix(store, prefix).length === 0) {
    await backlog.skim([...backlog.unread], true);
    backlog.read(backlog.filter((file) => idsSeenIn(file).some((id) => id?.startsWith(prefix))));
  }
  const sessionIds = sessionsByPrefix(store, prefix).map(({ sessionId }) => sessionId);
  while (await readRelated(backlog, factsOf(store, sessionRows(store, { sessionIds }))));
}
