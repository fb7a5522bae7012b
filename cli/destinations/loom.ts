import type { LoomSettings } from '../loom/settings.ts';
import type { DestinationType } from './type.ts';

export const loom: DestinationType<LoomSettings> = {
  retracts: false,
  open: async (settings, context) => (await import('../loom/open.ts')).openLoom(settings, context),
  complete: async (entry, flags, workspace) => (await import('../loom/enrol.ts')).completeLoom(entry, flags, workspace),
};
