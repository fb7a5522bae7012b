/** The files that are still unread when a first report runs, and the ways to choose and read some of them. */
import { groupBy } from '../../machine/groups.ts';
import { projectOf } from '../../machine/project.ts';
import type { Store } from '../../store/database.ts';
import type { Preview } from '../../store/preview.ts';
import type { PricedStore } from '../../store/reports/pricing/spend.ts';
import { Ingest } from '../../watcher/ingest.ts';
import { endsOf, openingOf, type Ends, type Opening } from '../../watcher/peek.ts';
import { PreviewBuilder } from '../../watcher/preview.ts';
import type { Skimmed, SkimmedFile } from '../../watcher/skim.ts';
import { finishReading, type Found } from '../../watcher/sweep.ts';
import { mayJoin, ownerTest, ownPlace, type OwnPlace } from '../../watcher/worktrees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { skimAll } from './skimmers.ts';

/** How far from the end of a path a session's id can stand, in parts between slashes and dots. */
const NAME_PARTS = 7;

/** An unread file, with what has been learned of it so far. */
export interface Unread extends Found {
  ends?: Ends;
  opening?: Opening;
  outline?: SkimmedFile;
}

/** The ids of the sessions that a file may belong to. There are none until the file has been looked at. */
export const idsSeenIn = (file: Unread): (string | null)[] =>
  file.outline?.sessionIds ?? (file.opening ?? file.ends)?.ids ?? [];

export class Backlog {
  readonly unread: Set<Unread>;
  private readonly places = new Map<string, OwnPlace>();
  /** The index for `namedAfter`. Agents' ids differ in length, so each length has one of its own. */
  private readonly endings = new Map<number, Map<string, Unread[]>>();

  /** Files whose format cannot be skimmed are read at once. So are outdated ones, which may retract stored usage. */
  constructor(
    readonly workspace: Workspace,
    found: Found[],
  ) {
    this.unread = new Set(found);
    this.read(found.filter(({ transcript, isOutdated }) => !transcript.format.skim || isOutdated));
  }

  filter(wanted: (file: Unread) => boolean): Unread[] {
    return [...this.unread].filter(wanted);
  }

  newestFirst(): Unread[] {
    return [...this.unread].sort((a, b) => this.latestMs(b) - this.latestMs(a));
  }

  /** Reads files into the store, as a backfill would. */
  read(files: Unread[]): void {
    const { store, ingest, sources } = this.workspace;
    const chosen = new Ingest(store, ingest.rules);
    for (const file of files) if (this.unread.delete(file)) chosen.enqueue(file.transcript);
    finishReading(chosen, sources);
    const owners = this.possibleOwners(store, this.unread);
    if (owners.length > 0) this.read(owners);
  }

  /** No line of the file is later than this. */
  latestMs(file: Unread): number {
    return (file.ends ??= endsOf(file)).latestMs;
  }

  /** False only if the file is of another project. `places` are the project's names, as `placesOf` gives them. */
  mayBeIn(file: Unread, places: (string | null)[]): boolean {
    const own = this.placeOf(file);
    return !own || mayJoin(own, places);
  }

  /** False only if the file has no line of this project from `sinceMs` on. What is known already is asked first. */
  mayHold(file: Unread, places: (string | null)[], sinceMs: number): boolean {
    if (file.opening && !this.mayBeIn(file, places)) return false;
    return this.latestMs(file) >= sinceMs && this.mayBeIn(file, places);
  }

  /** Undefined if the file's opening names no directory. */
  placeOf(file: Unread): OwnPlace | undefined {
    const { directory, remoteUrl } = (file.opening ??= openingOf(file));
    if (!directory) return undefined;
    const key = `${directory}\n${remoteUrl}`;
    if (!this.places.has(key)) this.places.set(key, ownPlace(directory, projectOf(directory, remoteUrl)));
    return this.places.get(key);
  }

  /** The smallest file of each wanted project and remote. One session is enough to make those known. */
  samplesOf(isWanted: (place: OwnPlace) => boolean, among = this.unread): Unread[] {
    const byPlace = groupBy([...among], (file) => this.placeOf(file));
    const wanted = [...byPlace].filter(([place]) => place && isWanted(place)).flatMap(([, files]) => files);
    const alike = groupBy(wanted, (file) => JSON.stringify(this.placeOf(file)));
    return [...alike.values()].map((files) => files.reduce((least, file) => (file.size < least.size ? file : least)));
  }

  /** A file of each project that could change which project a removed worktree in `store` belongs to. */
  private possibleOwners(store: Store, among: Set<Unread>): Unread[] {
    const mayOwn = among.size > 0 && ownerTest(store);
    return mayOwn ? this.samplesOf(mayOwn, among) : [];
  }

  /** Agents name most of a session's files, or their folder, after its id. Others are known once they were looked at. */
  filesOf(sessionIds: Iterable<string | null>, among: Set<Unread> = this.unread): Unread[] {
    const ids = new Set(sessionIds);
    if (ids.size === 0 || among.size === 0) return [];
    const isWanted = (id: string | null): boolean => ids.has(id);
    const named = new Set([...ids].flatMap((id) => (id ? this.namedAfter(id) : [])));
    return [...among].filter((file) => named.has(file) || idsSeenIn(file).some(isWanted));
  }

  /** The files that have a part of their path ending in `id`. */
  private namedAfter(id: string): Unread[] {
    let byEnding = this.endings.get(id.length);
    if (!byEnding) {
      this.endings.set(id.length, (byEnding = new Map()));
      for (const file of this.unread) {
        for (const part of file.transcript.path.split(/[\\/.]/).slice(-NAME_PARTS)) {
          if (part.length < id.length) continue;
          const ending = part.slice(-id.length);
          if (!byEnding.get(ending)?.push(file)) byEnding.set(ending, [file]);
        }
      }
    }
    return byEnding.get(id) ?? [];
  }

  /** Skims files. An outline is a skim that also notes what each file holds, and can put sessions in order. */
  async skim(files: Unread[], isOutline: boolean, use?: (part: Skimmed) => void): Promise<void> {
    const byPath = new Map(files.map((file) => [file.transcript.path, file]));
    await skimAll(this.workspace, files, isOutline, (part) => {
      for (const outline of part.files) byPath.get(outline.path)!.outline = outline;
      use?.(part);
    });
  }

  /**
   * The store as it will be once these files are read, as far as usage goes. A file can hold a copy of another
   * session's responses, so the files of each session that they name are skimmed too.
   */
  async preview(files: Unread[], isOutline: boolean): Promise<Preview> {
    const { store, ingest } = this.workspace;
    const others = new Set(this.unread);
    const builder = new PreviewBuilder(store, ingest.rules);
    for (let next = files; next.length > 0;) {
      for (const file of next) others.delete(file);
      const named = new Set<string | null>();
      await this.skim(next, isOutline, (part) => {
        builder.add(part);
        for (const { thread } of part.threads) named.add(thread.sessionId);
      });
      next = this.filesOf(named, others);
      if (next.length === 0) next = this.possibleOwners(builder.store, others);
    }
    return builder.finish();
  }

  pricedBy({ store }: Preview): PricedStore {
    return { store, config: this.workspace.config, home: this.workspace.home };
  }
}
