/** Frames bytes into lines and feeds them to a format. An unfinished line is never consumed, so it stays on disk. */
import { isUtf8 } from 'node:buffer';
import { decodeText, UNDECODABLE } from '../machine/text.ts';
import { clip } from '../parsers/caps.ts';
import type { FileContext, Format } from '../parsers/format.ts';
import { parseObject, type JsonObject } from '../parsers/json.ts';
import type { LineCounts, LineNumbers } from '../store/checkpoints.ts';
import type { Batch } from './batch.ts';
import { salvage } from './salvage.ts';

export const MAX_LINE_BYTES = 64 << 20;
/** Room for a line at the limit, with a BOM and CRLF. */
export const MAX_FRAME_BYTES = MAX_LINE_BYTES + 5;
export const LF = 0x0a;
const MAX_DISTINCT_COUNTS = 50;

/** True if the first line holds an opening brace alone. Such a file is one JSON document, and not a value on each line. */
export function opensDocument(head: Buffer): boolean {
  return /^\ufeff?\s*\{[ \t\r]*\n/.test(head.toString('utf8', 0, 256));
}

export interface ReadProgress {
  state: unknown;
  counts: LineCounts;
  lines?: LineNumbers;
  /** The next bytes are the rest of a line that is too long. */
  discarding: boolean;
}

export class LineReader {
  progress: ReadProgress;
  /** Set while the latest line is one that its writer will replace: how things stood before it. */
  beforeProvisional: { at: number; progress: ReadProgress } | undefined;

  constructor(
    readonly format: Format,
    private readonly file: FileContext,
    progress?: ReadProgress,
  ) {
    this.progress = progress ?? {
      state: format.start(file),
      counts: { skipped: {}, unknown: {} },
      lines: { read: 0, firstSkipped: {} },
      discarding: false,
    };
  }

  /** Reads the whole lines in `bytes`, and returns how many bytes that took. `atEnd`: nothing follows them yet. */
  read(bytes: Buffer, atEnd: boolean, batch: Batch): number {
    const skim = batch.skimming && this.format.skim;
    const tailAt = atEnd ? bytes.length - (batch.skimming?.tailBytes ?? 0) : Infinity;
    let from = 0;
    // Only LF ends a line: U+2028 and its like are legal inside JSON strings.
    for (let lf = bytes.indexOf(LF); lf !== -1; lf = bytes.indexOf(LF, from)) {
      if (this.progress.discarding) this.progress.discarding = false;
      else if (lf - from >= MAX_FRAME_BYTES) this.skip('line too long');
      else {
        const line = bytes.subarray(from, lf);
        const wanted = skim && lf < tailAt ? skim.select(line, this.progress.state) : true;
        if (wanted) this.readLine(line, from, true, batch, wanted === true ? undefined : wanted);
      }
      from = lf + 1;
      if (this.progress.lines) this.progress.lines.read++;
    }
    if (!this.progress.discarding && bytes.length - from >= MAX_FRAME_BYTES) this.discardLine();
    if (this.progress.discarding) return bytes.length;
    const mayBeWhole =
      atEnd && from < bytes.length && /\}\s*$/.test(bytes.toString('latin1', Math.max(from, bytes.length - 16)));
    return mayBeWhole && this.readLine(bytes.subarray(from), from, false, batch) ? bytes.length : from;
  }

  readDocument(bytes: Buffer, batch: Batch): void {
    const document = parseObject(decodeText(bytes));
    if (document) this.parse(document, undefined, batch);
    else this.skip('damaged document');
  }

  discardLine(): void {
    this.skip('line too long');
    this.progress.discarding = true;
  }

  skip(reason: string): void {
    const { counts, lines } = this.progress;
    count(counts.skipped, reason);
    if (lines && counts.skipped[reason] === 1) lines.firstSkipped[reason] = lines.read + 1;
  }

  private readLine(bytes: Buffer, at: number, terminated: boolean, batch: Batch, text = decodeText(bytes)): boolean {
    batch.lineAt = at;
    const whole = parseObject(text);
    if (whole) {
      this.parse(whole, at, batch);
      // The line is kept, with a placeholder for each character that could not be read.
      if (text.includes(UNDECODABLE) && !isUtf8(bytes)) this.skip('not UTF-8');
      return true;
    }
    const { records, damaged } = salvage(text, (value) => this.format.recognises(value));
    if (damaged && !terminated) return false;
    // UTF-16 with no byte order mark has a zero byte after each quote.
    if (damaged) this.skip(text.includes('"\0:\0') ? 'not UTF-8' : 'damaged line');
    for (const record of records) this.parse(record, undefined, batch);
    return true;
  }

  private parse(line: JsonObject, at: number | undefined, batch: Batch): void {
    const isProvisional = at !== undefined && this.format.isProvisional?.(line);
    this.beforeProvisional = isProvisional ? { at, progress: structuredClone(this.progress) } : undefined;
    batch.withheld = undefined;
    try {
      if (batch.skimming) this.format.skim?.trim?.(line);
      const problem = this.format.parse(line, this.progress.state, batch, this.file);
      if (problem && 'unknownType' in problem) {
        count(this.progress.counts.unknown, clip(batch.rules.redact(problem.unknownType), 80).toWellFormed());
      } else if (problem) this.skip(problem.skipped);
      else if (batch.withheld) this.skip(batch.withheld);
    } catch {
      this.skip('parser error');
    }
  }
}

function count(counts: Record<string, number>, name: string): void {
  const known = Object.hasOwn(counts, name);
  const fits = known || (name !== '__proto__' && Object.keys(counts).length < MAX_DISTINCT_COUNTS);
  const key = fits ? name : 'other';
  counts[key] = (Object.hasOwn(counts, key) ? counts[key]! : 0) + 1;
}
