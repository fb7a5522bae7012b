/**
 * A Bloom filter for each full block of the index of ids. The filters of 32 blocks share one table, in which each has
 * one bit of every word. One lookup then asks them all, so its cost hardly grows with the store.
 */

/** How much of an id a filter goes by. Its first half gives the first probe, and its second the step to the next. */
export const PREFIX_BYTES = 6;
const HALF_BYTES = PREFIX_BYTES / 2;
const HALF_DIGITS = 2 * HALF_BYTES;
const TABLE_WORDS = 1 << 19;
const BLOCKS_PER_TABLE = 32;
const PROBES = 8;

export class BlockFilters {
  /** How many blocks have a filter. They are the first ones. */
  blocks = 0;
  private readonly tables: Int32Array[] = [];

  /** Makes the next block's filter, from the prefixes of all its ids. */
  add(prefixes: Buffer): void {
    const table = (this.tables[Math.floor(this.blocks / BLOCKS_PER_TABLE)] ??= new Int32Array(TABLE_WORDS));
    const bit = 1 << (this.blocks++ % BLOCKS_PER_TABLE);
    for (let at = 0; at < prefixes.length; at += PREFIX_BYTES) {
      const first = prefixes.readUIntBE(at, HALF_BYTES);
      const step = prefixes.readUIntBE(at + HALF_BYTES, HALF_BYTES);
      for (let probe = 0; probe < PROBES; probe++) table[(first + probe * step) % TABLE_WORDS]! |= bit;
    }
  }

  /** For each block that has a filter, those of the ids that it may hold. */
  likelyIn(ids: readonly string[]): string[][] {
    const likely = Array.from({ length: this.blocks }, (): string[] => []);
    if (this.blocks === 0) return likely;
    for (const id of ids) {
      const first = parseInt(id.slice(0, HALF_DIGITS), 16);
      const step = parseInt(id.slice(HALF_DIGITS, 2 * HALF_DIGITS), 16);
      for (let index = 0; index < this.tables.length; index++) {
        let bits = -1;
        for (let probe = 0; probe < PROBES && bits !== 0; probe++)
          bits &= this.tables[index]![(first + probe * step) % TABLE_WORDS]!;
        for (let block = index * BLOCKS_PER_TABLE; bits !== 0; bits >>>= 1, block++)
          if (bits & 1) likely[block]!.push(id);
      }
    }
    return likely;
  }
}
