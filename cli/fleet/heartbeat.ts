import type { Service } from '../daemon/daemon.ts';
import type { Workspace } from '../workspace.ts';

/** Records the device's present state for the destinations. */
export async function beat(_workspace: Workspace): Promise<void> {}

export const heartbeatService: Service = () => undefined;
