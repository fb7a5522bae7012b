/** A dialect turns a client's payload into an event, and the duties' answer into exactly what that client accepts. */
import type { JsonObject } from '../../parsers/json.ts';
import type { EventKind, HookEvent, ToolAction } from '../event.ts';

/** All duties' decisions for one event, merged. */
export interface Answer {
  context?: string;
  refusal?: string;
  allow?: true;
  /** The whole input, not only the changed fields. */
  updatedInput?: JsonObject;
  userMessage?: string;
}

export interface Dialect {
  /** The client's name for each event. */
  events: Record<EventKind, string>;
  /** The events on which the client passes context to the model. */
  injects: EventKind[];
  tools: Record<ToolAction, string[]>;
  /** The client's spelling of a tool that a trigger names, if it differs from Claude Code's. */
  toolName?(name: string): string;
  /** Undefined for an event that no duty could serve. */
  read(payload: JsonObject): HookEvent | undefined;
  /** Undefined prints nothing. `event` is undefined when the payload was unreadable or of no interest. */
  write(answer: Answer, event: HookEvent | undefined): JsonObject | undefined;
}

/** Drops undefined fields, and the object itself if none is left. */
export function unlessEmpty(fields: JsonObject): JsonObject | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
