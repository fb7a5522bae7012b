/** The folders that sessions worked in, for finding the project of a removed worktree. */
import type { Project } from '../machine/project.ts';
import type { Store } from './database.ts';

/** What a session's project was guessed from, since its own folder is gone. */
export type Guess = 'remote' | 'name';

export interface SessionPlace extends Project {
  cwd: string;
  guessedBy: Guess | null;
  /** The rows of the sessions that share all this. */
  sessions: number[];
}

const PLACES_CHANGED = 'places changed';

export function sessionPlaces(store: Store): SessionPlace[] {
  const query = `SELECT cwd, project, project_dir AS projectDir, repo, remote, guessed_by AS guessedBy,
      json_group_array(n) AS sessions
    FROM threads WHERE n = session AND session_id NOT NULL AND cwd NOT NULL AND project_dir NOT NULL GROUP BY 1, 2, 3, 4, 5, 6`;
  const rows = store.sql<Omit<SessionPlace, 'sessions'> & { sessions: string }>(query).all();
  return rows.map((row) => ({ ...row, sessions: JSON.parse(row.sessions) as number[] }));
}

export function saveGuess(store: Store, session: number, guessedBy: Guess | null): void {
  store.sql('UPDATE threads SET guessed_by = ? WHERE n = ?').run(guessedBy, session);
}

/** Whether a session has been given a place since the guesses were last made. */
export function placesChanged(store: Store): boolean {
  return store.meta(PLACES_CHANGED) === '1';
}

export function setPlacesChanged(store: Store, changed: boolean): void {
  store.setMeta(PLACES_CHANGED, changed ? '1' : '0');
}

/** What `include` and `exclude` go by, given `threads t` and its session `s`. They never go by a guess. */
export const RULE_COLUMNS = `t.cwd, s.cwd AS session_cwd, iif(s.guessed_by IS NULL, s.project_dir, NULL) AS project_dir,
  s.guessed_by`;

export type RuleRow = Record<'cwd' | 'session_cwd' | 'project_dir', string | null> & { guessed_by: Guess | null };

export interface RulePlace {
  directories: string[];
  /** The record's repository is only a guess from the name of a folder. */
  isRepositoryGuessed: boolean;
}

export function rulePlaceOf(row: RuleRow): RulePlace {
  const directories = [...new Set([row.cwd, row.session_cwd, row.project_dir])].filter((path) => path !== null);
  return { directories, isRepositoryGuessed: row.guessed_by === 'name' };
}
