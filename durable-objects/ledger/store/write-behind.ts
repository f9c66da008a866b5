// Players' newest rows, held in memory over the stored ones. Players come in sessions, so one write serves
// several scores. Each is also in the ring, as an image in the commit that made it, and waking reads those
// back. An image is a whole row and not a difference, so applying one twice does no harm.
import type { Database } from "../../storage/database.ts";

/** What one commit did to one player's rows in one mode. A null row is deleted. */
export type Image = [
  mode: string,
  player: string,
  record: Uint8Array | null,
  due: number | null,
  segments: [segment: string, standings: Uint8Array | null][],
];

export interface Unwritten {
  mode: string;
  player: string;
  record: Uint8Array | null;
  due: number | null;
  segments: Map<string, Uint8Array | null> | undefined;
  /** The oldest commit whose image is still needed, and its time. */
  commit: number;
  since: number;
  bytes: number;
}

/** What an item takes in memory besides its row. */
const ITEM_BYTES = 400;

function sizeOf(row: Uint8Array | null | undefined): number {
  return row === undefined ? 0 : ITEM_BYTES + (row?.length ?? 0);
}

export class WriteBehind {
  readonly #db: Database;
  /** By "mode/player", in order of `commit`. */
  readonly #items = new Map<string, Unwritten>();
  readonly #lastCommits = new Map<string, number>();
  #bytes = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get oldest(): Unwritten | undefined {
    return this.#items.values().next().value;
  }

  get(mode: string, player: string): Unwritten | undefined {
    return this.#items.get(`${mode}/${player}`);
  }

  /** The last commit with an image in this mode that waking might read, or 0. */
  lastCommitIn(mode: string): number {
    return this.#lastCommits.get(mode) ?? 0;
  }

  playersIn(mode: string): string[] {
    return this.#items
      .values()
      .flatMap((item) => (item.mode === mode ? [item.player] : []))
      .toArray();
  }

  /** For an image that is on disk, in this commit. */
  put([mode, player, record, due, segments]: Image, commit: number, since: number): void {
    const key = `${mode}/${player}`;
    const known = this.#items.get(key);
    this.#bytes -= known?.bytes ?? 0;
    // An image has only the segment rows that changed, so the commits of the earlier ones are still needed.
    const kept = record && known?.segments ? known : undefined;
    const item = kept ?? { mode, player, record, due, segments: undefined, commit, since, bytes: sizeOf(record) };
    if (!kept) this.#items.delete(key);
    item.bytes += sizeOf(record) - sizeOf(item.record);
    [item.record, item.due] = [record, due];
    for (const [segment, row] of segments) {
      item.segments ??= new Map();
      item.bytes += sizeOf(row) - sizeOf(item.segments.get(segment));
      item.segments.set(segment, row);
    }
    this.#items.set(key, item);
    this.#lastCommits.set(mode, commit);
    this.#bytes += item.bytes;
  }

  /** Writes the oldest players' rows for as long as `isDue` holds, up to `most` players. */
  flush(isDue: (oldest: Unwritten) => boolean, most: number): void {
    for (const [key, item] of this.#items.entries().take(most)) {
      if (!isDue(item)) return;
      this.#write(item);
      this.#items.delete(key);
      this.#bytes -= item.bytes;
    }
  }

  #write({ mode, player, record, due, segments = new Map() }: Unwritten): void {
    if (record) this.#db.run("INSERT OR REPLACE INTO players VALUES (?, ?, ?, ?)", mode, player, due, record);
    else this.#db.run("DELETE FROM players WHERE mode = ? AND player = ?", mode, player);
    for (const [segment, row] of segments) {
      if (row) this.#db.run("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?)", mode, player, segment, row);
      else this.#db.run("DELETE FROM standings WHERE mode = ? AND player = ? AND segment = ?", mode, player, segment);
    }
  }
}
