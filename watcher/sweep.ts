/** Compares the sources with the checkpoints, and queues what differs. */
import type { Stats } from 'node:fs';
import { stampOf } from '../machine/files.ts';
import { isWithin, slashed } from '../machine/paths.ts';
import type { Source } from '../parsers/format.ts';
import { loadStamps, outdated } from '../store/checkpoints.ts';
import type { Ingest } from './ingest.ts';
import { endDeadSessions } from './processes.ts';
import { rotationsOf } from './rotation.ts';
import {
  keyOf,
  placeOf,
  placesIn,
  transcriptAt,
  walk,
  type FolderFilter,
  type Place,
  type Transcript,
} from './sources.ts';

const RECENT_MS = 86_400_000;
/** Long enough to spread a commit's cost, short enough to leave a daemon its turn at the store. */
const SLICE_MS = 500;

/** For each path, the stamp of the file as it was last read to its end. */
export type Stamps = Map<string, string | null>;

export interface Found {
  transcript: Transcript;
  size: number;
  modifiedMs: number;
  /** It was read with another revision of its format. */
  isOutdated?: boolean;
  /** That is the only reason to read it, since it has not changed. */
  isReread?: boolean;
}

/** Yields each folder and transcript under a place, with `found` set if it needs reading. */
export function* survey(
  { path: place, format }: Place,
  stamps: Stamps,
  from = place,
  enter?: FolderFilter,
): Generator<{ path: string; stats?: Stats; found?: Found }> {
  const wanted = (file: string): boolean => stamps.has(file) || keyOf(file, format) !== null;
  const mayEnter = (folder: string): boolean =>
    format.layout.mayHoldTranscripts?.(slashed(folder)) !== false && enter?.(folder) !== false;
  const starts = from === place && format.layout.anyName ? [place, ...rotationsOf(place)] : [from];
  for (const start of starts) {
    for (const entry of walk(start, wanted, mayEnter)) {
      const { path } = entry;
      const stats = 'stats' in entry ? entry.stats : undefined;
      const known = stamps.get(path);
      if (stats && (stats.isDirectory() || (known && known === stampOf(stats)))) {
        yield { path, stats };
        continue;
      }
      // An unreadable folder, or a file named as a source, is queued whatever its name, so that it is accounted for.
      const anyName = { path, format, identity: `${format.name}:${path}` };
      const transcript =
        transcriptAt(path, format) ?? (!stats || path === place || !isWithin(path, place) ? anyName : null);
      if (!transcript) continue;
      const isOutdated = known?.startsWith(outdated(''));
      const isReread = isOutdated && stats !== undefined && known === outdated(stampOf(stats));
      const { size = 0, mtimeMs: modifiedMs = 0 } = stats ?? {};
      yield { path, stats, found: { transcript, size, modifiedMs, isOutdated, isReread } };
    }
  }
}

/** Today's work first, then the oldest, which its agent will delete soonest. What the store already has comes last. */
export function enqueueInOrder(ingest: Ingest, found: Found[]): void {
  const recentMs = Date.now() - RECENT_MS;
  const rank = ({ modifiedMs }: Found): number => (modifiedMs > recentMs ? -modifiedMs : modifiedMs);
  found.sort((a, b) => Number(a.isReread ?? false) - Number(b.isReread ?? false) || rank(a) - rank(b));
  for (const { transcript } of found) ingest.enqueue(transcript);
}

/** Queues what changed or vanished. It yields after each entry, so that a daemon can do other work in between. */
export function* sweep(
  ingest: Ingest,
  places: Place[],
  stamps: Stamps,
  { see, enter }: { see?: (file: string, stats: Stats) => void; enter?: FolderFilter } = {},
): Generator<void, Found[]> {
  const unseen = new Set(stamps.keys());
  const changed: Found[] = [];
  for (const place of places) {
    for (const { path, stats, found } of survey(place, stamps, place.path, enter)) {
      if (!stats?.isDirectory()) unseen.delete(path);
      if (stats?.isFile()) see?.(path, stats);
      if (found) changed.push(found);
      yield;
    }
  }
  for (const path of unseen) if (placeOf(path, places)) ingest.markGone(path);
  enqueueInOrder(ingest, changed);
  return changed;
}

/** Queues everything that the sources hold and the store lacks. */
export function enqueueSources(ingest: Ingest, sources: Source[]): Found[] {
  const steps = sweep(ingest, placesIn(sources), loadStamps(ingest.store));
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/**
 * Reads what is queued. Then it closes the sessions that have been silent for long, or whose agent was killed.
 * `goesOn` is asked before each slice. Returns false if that ended the reading.
 */
export function finishReading(ingest: Ingest, sources: Source[], goesOn = (): boolean => true): boolean {
  while (!ingest.idle) {
    if (!goesOn()) return false;
    ingest.slice(SLICE_MS);
  }
  ingest.review();
  endDeadSessions(ingest, sources);
  return true;
}
