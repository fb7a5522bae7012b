import type { Store } from '../../watcher/store/database.ts';

/** Posts that the event API refused, by reason. */
export function apiRejections(store: Store): Record<string, number> {
  return JSON.parse(store.meta('api rejections') ?? '{}') as Record<string, number>;
}
