/**
 * Finds records by id. Ids are hashes, so one index over all of them would have most of its pages rewritten by every
 * commit. The index is therefore split into blocks of consecutive rows, and only the last block is ever written.
 * A lookup asks each block. A process that looks up many ids keeps a Bloom filter for each full block, to skip most.
 */
import type { Statement } from 'better-sqlite3';
import { BlockFilters, PREFIX_BYTES } from './id-filters.ts';

/** What the index uses of the store that holds it. */
interface Queries {
  sql<Row>(text: string): Statement<unknown[], Row>;
  meta(key: string): string | undefined;
}

/** A block has 32,768 rows. The index `records_by_id` is on this expression and the id. */
const BLOCK_BITS = 15;
/** Building a block's filter costs about as much as asking it for this many ids. */
const WORTH_FILTERS = 2000;

/** A condition on `records` that holds for the blocks next to row `n`, where a record's turn nearly always is. */
export const nearRow = (n: string): string =>
  `n >> ${BLOCK_BITS} IN (${n} >> ${BLOCK_BITS}, (${n} >> ${BLOCK_BITS}) - 1, (${n} >> ${BLOCK_BITS}) + 1)`;

const IN_BLOCK = `SELECT ids.key, r.n FROM json_each(?) ids CROSS JOIN records r INDEXED BY records_by_id
  ON r.n >> ${BLOCK_BITS} = ? AND r.id = unhex(ids.value)`;

export class IdIndex {
  private filters = new BlockFilters();
  private lookups = 0;
  /** Counts how often the last row was deleted, after which a full block can take new rows. */
  private shrinks: string | undefined;

  constructor(private readonly store: Queries) {}

  /** The row numbers of those ids that are stored. */
  rowsOf(ids: readonly string[]): Map<string, number> {
    const rows = new Map<string, number>();
    if (ids.length === 0) return rows;
    const lastBlock = this.lastBlock();
    this.lookups += ids.length;
    if (this.lookups >= WORTH_FILTERS) this.buildFilters(lastBlock);
    const likely = this.filters.likelyIn(ids);
    const inBlock = this.store.sql<[number, number]>(IN_BLOCK).raw();
    for (let block = lastBlock; block >= 0 && rows.size < ids.length; block--) {
      const asked = likely[block] ?? ids;
      if (asked.length === 0) continue;
      for (const [index, n] of inBlock.all(JSON.stringify(asked), block)) rows.set(asked[index]!, n);
    }
    return rows;
  }

  rowOf(id: string): number | undefined {
    return this.rowsOf([id]).get(id);
  }

  /** Builds the filters now, for a process that cannot pause for that later. */
  expectMany(): void {
    this.lookups = WORTH_FILTERS;
    this.buildFilters(this.lastBlock());
  }

  /** A filter may have been built from rows that were never committed. */
  afterRollback(): void {
    this.filters = new BlockFilters();
  }

  /** Gives -1 for a store with no records. */
  private lastBlock(): number {
    return (this.store.sql<number | null>('SELECT max(n) FROM records').pluck().get() ?? -1) >> BLOCK_BITS;
  }

  private buildFilters(fullBlocks: number): void {
    const shrinks = this.store.meta('shrinks');
    if (shrinks !== this.shrinks) this.filters = new BlockFilters();
    this.shrinks = shrinks;
    const prefixes = `SELECT unhex(group_concat(hex(substr(id, 1, ${PREFIX_BYTES})), ''))
      FROM records INDEXED BY records_by_id WHERE n >> ${BLOCK_BITS} = ?`;
    while (this.filters.blocks < fullBlocks)
      this.filters.add(this.store.sql<Buffer | null>(prefixes).pluck().get(this.filters.blocks) ?? Buffer.alloc(0));
  }
}
