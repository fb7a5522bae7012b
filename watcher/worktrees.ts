/**
 * Gives the session of a removed worktree to the project that it fits. A project is known from its other sessions,
 * which may be read later. So the guesses are made afresh from all sessions, and the order of reading does not matter.
 */
import { existsSync } from 'node:fs';
import { plainFolder } from '../machine/paths.ts';
import type { Project } from '../machine/project.ts';
import { placesOf } from '../machine/remotes.ts';
import { cluesIn, lastPart, ownerNames } from '../machine/worktrees.ts';
import type { Redact } from '../parsers/clean.ts';
import type { Store } from '../store/database.ts';
import { sessionPlaces, type Guess, type SessionPlace } from '../store/places.ts';
import { loadThread } from '../store/threads.ts';
import { IMPORTED_RANK } from './facts.ts';
import { createLocator } from './locate.ts';
import type { ThreadMemory } from './sessions.ts';

export interface Move {
  session: number;
  place: Project;
  guessedBy: Guess | null;
}

/** A session's project before any guess. */
export interface OwnPlace extends Project {
  /** If it worked in a removed worktree, the names that the main checkout could have. */
  ownerNames: string[];
}

export function ownPlace(cwd: string, project: Project): OwnPlace {
  const names = project.projectDir === plainFolder(cwd) ? ownerNames(project.projectDir, project) : [];
  return { ...project, ownerNames: names };
}

/** False only if a session of `own` cannot count under any of these folders and remotes, even after a guess. */
export function mayJoin(own: OwnPlace, places: (string | null)[]): boolean {
  if (placesOf(own, own.projectDir).some((place) => places.includes(place))) return true;
  return own.ownerNames.some((name) => places.some((place) => place && lastPart(place) === name));
}

/** True for a place whose project was guessed, or could be. */
const isStray = (place: SessionPlace): boolean =>
  place.guessedBy !== null || ownPlace(place.cwd, place).ownerNames.length > 0;

/** `known` are the places that a stray can join. A folder in which a stray worked is not among them. */
function sortedPlaces(store: Store): { strays: SessionPlace[]; strayFolders: Set<string>; known: SessionPlace[] } {
  const places = sessionPlaces(store);
  const strays = places.filter(isStray);
  const strayFolders = new Set(strays.map(({ cwd }) => plainFolder(cwd)));
  const known = places.filter(({ guessedBy, projectDir }) => guessedBy === null && !strayFolders.has(projectDir));
  return { strays, strayFolders, known };
}

/** The sessions whose project should change. */
export function movesIn(store: Store, redact: Redact): Move[] {
  const { strays, known } = sortedPlaces(store);
  const locate = createLocator(redact);
  return strays.flatMap((stray) =>
    stray.sessions.flatMap((session) => {
      const { memory } = loadThread<ThreadMemory>(store, session);
      // A repository that the transcript does not name was seen in the folder, which was then no worktree of another.
      const wasSeen = stray.guessedBy === null && stray.repo !== null && !memory.named?.remoteUrl;
      const own = wasSeen || memory.named?.cwd?.[0] === IMPORTED_RANK ? null : locate(memory);
      if (!own) return [];
      const move = (own.projectDir === plainFolder(stray.cwd) && guessFor(own, known)) || {
        place: own,
        guessedBy: null,
      };
      const isSame = (['project', 'projectDir', 'repo', 'remote'] as const).every(
        (key) => move.place[key] === stray[key],
      );
      return isSame && move.guessedBy === stray.guessedBy ? [] : { session, ...move };
    }),
  );
}

/** Tests whether one more session in a place could change a guess. Undefined if there is none to make. */
export function ownerTest(store: Store): ((place: OwnPlace) => boolean) | undefined {
  const { strays, strayFolders, known } = sortedPlaces(store);
  if (strays.length === 0) return undefined;
  const names = new Set(strays.flatMap((stray) => ownerNames(plainFolder(stray.cwd), stray)));
  const remotes = new Set(strays.flatMap(({ remote }) => remote ?? []));
  return (own) => {
    const { project, projectDir, remote } = own;
    const here = known.filter((place) => place.projectDir === projectDir);
    // No stray joins a removed worktree. But a session in one takes that folder off the known places.
    if (own.ownerNames.length > 0) return here.length > 0;
    const isNew = !strayFolders.has(projectDir) && !here.some((place) => place.remote === remote);
    return isNew && (names.has(project) || (remote !== null && remotes.has(remote)));
  };
}

/**
 * Returns a function that takes some of a project's folders and remotes, and adds the others that its sessions show.
 * A removed worktree can join the project by any of them.
 */
export function placeWidener(store: Store): (places: (string | null)[]) => (string | null)[] {
  const all = sessionPlaces(store).map((place) => placesOf(place, place.projectDir));
  return (places) => [
    ...new Set([places, ...all.filter((names) => names.some((name) => places.includes(name)))].flat()),
  ];
}

function guessFor(own: Project, known: Project[]): Omit<Move, 'session'> | undefined {
  const names = ownerNames(own.projectDir, own);
  if (names.length === 0) return undefined;
  const place = own.remote ? byRemote(own, names, known) : byName(own, names, known);
  return place && { place, guessedBy: own.remote ? 'remote' : 'name' };
}

/** `names` starts with the repository's. */
function byRemote(own: Project, names: string[], known: Project[]): Project | undefined {
  const clones = known.filter(({ remote }) => remote === own.remote);
  const namesakes = known.filter(({ project, repo }) => project === names[0] && repo === null);
  const owner = bestOf(clones.length > 0 ? clones : namesakes, names);
  if (owner) return { ...own, project: owner.project, projectDir: owner.projectDir };
  // Worktrees of a repository whose main checkout had no session still belong together.
  return names.length > 1 && own.project !== names[0] ? { ...own, project: names[0]! } : undefined;
}

function byName(own: Project, names: string[], known: Project[]): Project | undefined {
  const clues = cluesIn(own.projectDir);
  const groups = [
    ...clues.folders.map((folder) => known.filter(({ projectDir }) => projectDir === folder)),
    ...clues.names.map((name) => known.filter(({ project }) => project === name)),
  ];
  const fitting = groups.find((group) => group.length > 0) ?? [];
  const repositories = fitting.some(({ remote }) => remote) ? fitting.filter(({ remote }) => remote) : fitting;
  // Several repositories of one name cannot be told apart.
  if (new Set(repositories.map(({ remote, projectDir }) => remote ?? projectDir)).size !== 1) return undefined;
  const { project, projectDir, repo, remote } = bestOf(repositories, names)!;
  return { project, projectDir, repo, remote };
}

/** Of several clones: one that still exists, then one with the expected name, then the first by path. */
function bestOf(clones: Project[], names: string[]): Project | undefined {
  const rank = ({ project, projectDir }: Project): string =>
    `${Number(!existsSync(projectDir))}${Number(!names.includes(project))}${projectDir}`;
  const ranked = new Map(clones.map((clone) => [clone.projectDir, clone]));
  return [...ranked.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : 1))[0];
}
