// A file of final entries, whether a chunk or a pack: one byte for the format, then packed entries.
import { type Bytes, toBlob } from "../bytes.ts";
import { firstIndex } from "../collections.ts";
import { BOARD } from "../limits.ts";
import { digestOf, type Ties } from "../ranking/digest.ts";
import { type Bin, Histogram, sampleBins } from "../ranking/histogram.ts";
import { Page } from "../ranking/page.ts";
import { columnCount, type Columns, placeOf } from "../ranking/sort-key.ts";
import type { Rules } from "../rules/mode.ts";
import { type Bucket, checkFormat, FILE_FORMAT, readBytes, writeBytes } from "./bucket.ts";

export async function readEntries(bucket: Bucket, path: string): Promise<Page> {
  const bytes = await readBytes(bucket, path);
  if (!bytes) throw new Error(`${path} is missing`);
  checkFormat(path, bytes[0], FILE_FORMAT);
  return new Page(bytes.subarray(1));
}

export function writeEntries(bucket: Bucket, path: string, packed: Bytes): Promise<void> {
  return writeBytes(bucket, path, toBlob(String.fromCharCode(FILE_FORMAT) + packed));
}

/** An erased entry's key has lost its player, and may sort before its neighbour's: so a tie is searched in order. */
export function positionIn(chunk: Page, rules: Rules, key: Bytes): number {
  const place = placeOf(rules, key);
  let position = firstIndex(chunk.count, (i) => chunk.key(i) >= place);
  while (position < chunk.count && chunk.key(position) < key) position++;
  return position;
}

export function tiesOfChunk(rules: Columns, packed: Bytes): Ties {
  return digestOf(packed, columnCount(rules)).ties;
}

/** Extends a board's histogram by its next chunk. It stays as fine as an open board's, and no finer. */
export function withBins(bins: Bin[], chunk: Page): Bin[] {
  const added = sampleBins(chunk, Math.ceil(chunk.count / BOARD.quantiles));
  return new Histogram([...bins, ...added]).coarse(BOARD.quantiles);
}

/** What a closed board keeps of its histogram. */
export function finalBins(bins: Bin[]): Bin[] {
  return new Histogram(bins).coarse(BOARD.buckets);
}
