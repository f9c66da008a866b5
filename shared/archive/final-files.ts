// A closed window in R2, which serves it for good:
//
//   closed/<mode id>/<window>.json                     written last: the window is whole once it exists
//   final/<mode id>/<window>/boards/<segment>/current.json, revisions/<n>.json
//   final/<mode id>/<window>/boards/<segment>/chunks/<id>-<revision>.gz     entries, in board order
//   final/<mode id>/<window>/players/<ledger>/edges.json, <n>.json.gz       standings, by player id
//   segments/<mode id>/<window>/<segment>              empty: so that one listing finds a mode's segment boards
//
// A revision writes again only the chunks that it changes, and shares the rest with the one before.
import { type Bytes, fromBlob, toBlob, utf8 } from "../bytes.ts";
import { firstIndex } from "../collections.ts";
import type { Bucket } from "../protocol/platform.ts";
import type { Bucket as ScoreBucket } from "../ranking/histogram.ts";
import { Page } from "../ranking/page.ts";
import { indexOfKey, type Range } from "../ranking/range-map.ts";
import { type Entry, packAll, unpackEntries } from "../ranking/records.ts";
import { encodeKey, placeOf } from "../ranking/sort-key.ts";
import type { Whole } from "../rules/decimal.ts";
import { ledgerOf } from "../rules/ledger-map.ts";
import type { ModeSettings, Rules } from "../rules/mode.ts";
import { encodeDetails } from "../rules/standing.ts";
import { checkFormat, FILE_FORMAT, listPaths, padded, readBytes, readJson, writeBytes, writeJson } from "./bucket.ts";

/** How the window was ranked when it closed. Later changes to the mode leave it alone. */
export interface FinalWindow extends Pick<ModeSettings, "ties" | "tiers" | "segments"> {
  rules: Rules;
  starts_at: string | null;
  ends_at: string | null;
  closedAt: number;
  /** How the player index is divided. */
  partitions: number;
}

export interface Chunk extends Range {
  /** The revision that last wrote it. */
  revision: number;
}

export interface FinalBoard {
  revision: number;
  chunks: Chunk[];
  buckets: ScoreBucket[];
}

export interface FinalStanding {
  segment: string;
  columns: readonly Whole[];
  achievedAt: number;
  metadata?: string;
}

/** Banned players are here too, so that lifting a ban can put them back. */
export interface FinalPlayer {
  player: string;
  name: string | null;
  banned: boolean;
  standings: FinalStanding[];
  /** Where earlier revisions had them, for an erasure to find. */
  former?: FinalStanding[];
}

const PATHS_PER_STEP = 500;

export const EMPTY_BOARD: FinalBoard = { revision: 1, chunks: [], buckets: [] };

export function closedPrefix(modeId: string): string {
  return `closed/${modeId}/`;
}

export function finalPrefix(modeId: string): string {
  return `final/${modeId}/`;
}

export function segmentsPrefix(modeId: string): string {
  return `segments/${modeId}/`;
}

/** Some of the segment boards that a mode, or one of its windows, has final standings for. `after` is "window/segment". */
export async function closedSegments(
  bucket: Bucket,
  modeId: string,
  { window: only, after, limit }: { window: string | undefined; after: string; limit: number },
): Promise<{ window: string; segment: string }[]> {
  const prefix = segmentsPrefix(modeId);
  const paths = await listPaths(bucket, only ? `${prefix}${only}/` : prefix, limit, after && prefix + after);
  return paths.map((path) => {
    const [window, segment] = path.slice(prefix.length).split("/") as [string, string];
    return { window, segment };
  });
}

/** Lists the segment boards among some of a mode's final files. Returns the path to go on after, or null at the end. */
export async function markSegments(bucket: Bucket, modeId: string, after: string): Promise<string | null> {
  const paths = await listPaths(bucket, finalPrefix(modeId), PATHS_PER_STEP, after);
  for (const path of paths) {
    const [, window, segment] = /([^/]+)\/boards\/([^/]+:[^/]+)\/current\.json$/.exec(path) ?? [];
    if (window && segment) await new FinalFiles(bucket, modeId, window).markSegment(segment);
  }
  return paths.length === PATHS_PER_STEP ? paths.at(-1)! : null;
}

/** Some of a mode's closed windows, in the order of their files. */
export async function closedWindows(bucket: Bucket, modeId: string, limit: number, after?: string): Promise<string[]> {
  const prefix = closedPrefix(modeId);
  const paths = await listPaths(bucket, prefix, limit, after && `${prefix}${after}.json`);
  return paths.map((path) => path.slice(prefix.length, -".json".length));
}

export function finalEntry(rules: Rules, { player, name }: FinalPlayer, standing: FinalStanding): Entry {
  return {
    key: encodeKey(rules, standing.columns, standing.achievedAt, player),
    value: encodeDetails(name, standing.metadata),
  };
}

/** An erased entry's key has lost its player, and may sort before its neighbour's: so a tie is searched in order. */
export function positionIn(chunk: Page, rules: Rules, key: Bytes): number {
  const place = placeOf(rules, key);
  let position = firstIndex(chunk.count, (i) => chunk.key(i) >= place);
  while (position < chunk.count && chunk.key(position) < key) position++;
  return position;
}

export function entriesIn(chunk: Page): Entry[] {
  return unpackEntries(fromBlob(chunk.view()));
}

export class FinalFiles {
  readonly prefix: string;
  readonly #bucket: Bucket;
  readonly #windowPath: string;
  readonly #segmentsPrefix: string;

  constructor(bucket: Bucket, modeId: string, window: string) {
    this.#bucket = bucket;
    this.prefix = `${finalPrefix(modeId)}${window}/`;
    this.#windowPath = `${closedPrefix(modeId)}${window}.json`;
    this.#segmentsPrefix = `${segmentsPrefix(modeId)}${window}/`;
  }

  /** Takes back a closing that found no score. Returns false, having done nothing, if it found any. */
  async dropIfEmpty(): Promise<boolean> {
    if ((await listPaths(this.#bucket, this.prefix, 1)).length > 0) return false;
    await this.#bucket.delete(this.#windowPath);
    return true;
  }

  async markSegment(segment: string): Promise<void> {
    await this.#bucket.put(this.#segmentsPrefix + segment, "");
  }

  window(): Promise<FinalWindow | undefined> {
    return readJson(this.#bucket, this.#windowPath);
  }

  writeWindow(window: FinalWindow): Promise<void> {
    return writeJson(this.#bucket, this.#windowPath, window);
  }

  boardPrefix(segment: string): string {
    return `${this.prefix}boards/${segment || "all"}/`;
  }

  async board(segment: string): Promise<FinalBoard> {
    return (await readJson<FinalBoard>(this.#bucket, `${this.boardPrefix(segment)}current.json`)) ?? EMPTY_BOARD;
  }

  async revision(segment: string, revision: number): Promise<FinalBoard | undefined> {
    const board = await readJson<FinalBoard>(this.#bucket, `${this.boardPrefix(segment)}revisions/${revision}.json`);
    return board ?? (revision === EMPTY_BOARD.revision ? EMPTY_BOARD : undefined);
  }

  writeRevision(segment: string, board: FinalBoard): Promise<void> {
    return writeJson(this.#bucket, `${this.boardPrefix(segment)}revisions/${board.revision}.json`, board);
  }

  async writeBoard(segment: string, board: FinalBoard): Promise<void> {
    if (segment !== "") await this.markSegment(segment);
    await this.writeRevision(segment, board);
    await writeJson(this.#bucket, `${this.boardPrefix(segment)}current.json`, board);
  }

  chunkPath(segment: string, { id, revision }: Pick<Chunk, "id" | "revision">): string {
    return `${this.boardPrefix(segment)}chunks/${padded(id)}-${revision}.gz`;
  }

  /** The paths of every revision of one chunk. */
  chunkVersions(segment: string, id: number): Promise<string[]> {
    return listPaths(this.#bucket, `${this.boardPrefix(segment)}chunks/${padded(id)}-`, Infinity);
  }

  /** A chunk is one byte for the format, then packed entries. */
  async readChunk(path: string): Promise<Page> {
    const bytes = await readBytes(this.#bucket, path);
    if (!bytes) throw new Error(`${path} is missing`);
    checkFormat(path, bytes[0], FILE_FORMAT);
    return new Page(bytes.subarray(1));
  }

  writeChunk(path: string, entries: Entry[]): Promise<void> {
    return writeBytes(this.#bucket, path, toBlob(String.fromCharCode(FILE_FORMAT) + packAll(entries)));
  }

  edgesPath(window: Pick<FinalWindow, "partitions">, player: string): string {
    return `${this.prefix}players/${ledgerOf(player, window)}/edges.json`;
  }

  /** The lowest id, in UTF-8, that each of a ledger's index files may hold. */
  async readEdges(path: string): Promise<Bytes[]> {
    return (await readJson<Bytes[]>(this.#bucket, path)) ?? [];
  }

  writeEdges(ledger: number, edges: Bytes[]): Promise<void> {
    return writeJson(this.#bucket, `${this.prefix}players/${ledger}/edges.json`, edges);
  }

  indexPath(ledger: number, file: number): string {
    return `${this.prefix}players/${ledger}/${file}.json.gz`;
  }

  /** The index file that would hold the player, given their ledger's edges. */
  indexPathOf(window: FinalWindow, edges: Bytes[], player: string): string | undefined {
    const file = indexOfKey(
      edges.map((low) => ({ low })),
      utf8(player),
    );
    return file < 0 ? undefined : this.indexPath(ledgerOf(player, window), file);
  }

  async readIndex(path: string): Promise<FinalPlayer[]> {
    return (await readJson<FinalPlayer[]>(this.#bucket, path)) ?? [];
  }

  writeIndex(path: string, players: FinalPlayer[]): Promise<void> {
    return writeJson(this.#bucket, path, players);
  }

  /** The player's record, with the file that holds it and that file's other records. */
  async findPlayer(
    window: FinalWindow,
    player: string,
  ): Promise<{ path: string; record: FinalPlayer; all: FinalPlayer[] } | undefined> {
    const path = this.indexPathOf(window, await this.readEdges(this.edgesPath(window, player)), player);
    const all = path ? await this.readIndex(path) : [];
    const record = all.find((one) => one.player === player);
    return path && record ? { path, record, all } : undefined;
  }
}
