import type { Service } from '../daemon/daemon.ts';
import type { Workspace } from '../workspace.ts';

export const hooksService: Service = () => undefined;

/** Brings the files that hooks read up to date, after a command changed the store. */
export function refreshPrepared(_workspace: Workspace): void {}
