/** The flags that lists share. */
import type { Kind } from '../../parsers/records.ts';
import type { Scope } from '../../watcher/store/scope.ts';
import { projectsNamed } from './data/projects.ts';

export interface ListFlags {
  limit: number;
  agent?: string;
  project?: string;
  since?: number;
  kind?: Kind[];
  json?: boolean;
}

export function queryOf({ limit, agent, project, since }: ListFlags): Scope & { limit: number; sinceMs?: number } {
  return { limit, agent, projects: projectsNamed(project), sinceMs: since };
}
