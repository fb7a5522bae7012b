import { hash } from 'node:crypto';
import type { Kind } from './records.ts';

/**
 * A record's id: 128 bits of a hash, in hex. The parts must be things that survive a copy of the
 * transcript, never a path or an offset. Receivers key on ids, so the recipe can never change.
 */
export function recordId(agent: string, kind: Kind, ...parts: (string | number)[]): string {
  return hash('sha256', `${agent}\0${kind}\0${parts.join('\0')}`).slice(0, 32);
}
