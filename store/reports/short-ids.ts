import type { Store } from '../database.ts';
import { sessionIds } from '../sessions.ts';

/** No id is shortened to less. */
export const ID_CHARS = 8;

/** Shortens ids, keeping enough of each to tell it from the rest. Codex's start with the time, so they often need more. */
export function idShortener(store: Store): (id: string | null) => string {
  const known = sessionIds(store);
  const positions = new Map(known.map((id, index) => [id, index]));
  return (id) => {
    if (id === null) return '';
    const at = positions.get(id);
    if (at === undefined) return id;
    let length = ID_CHARS;
    const isShared = (other?: string): boolean => other?.startsWith(id.slice(0, length)) ?? false;
    while (length < id.length && (isShared(known[at - 1]) || isShared(known[at + 1]))) length++;
    return id.slice(0, length);
  };
}
