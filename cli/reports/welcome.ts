import type { Workspace } from '../workspace.ts';

/** What `watch` prints once it has caught up. */
export async function welcome(_workspace: Workspace): Promise<string> {
  return 'Caught up.';
}
