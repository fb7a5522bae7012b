import type { Nudge } from '../../uploader/destination.ts';
import type { Workspace } from '../workspace.ts';

/** Leaves a destination's verdict for the session's next prompt. */
export function leaveNudge(_workspace: Workspace, _nudge: Nudge, _from: string): void {}
