import { type Bytes, fromBlob } from "../bytes.ts";
import { Histogram } from "../ranking/histogram.ts";
import { CACHE } from "../limits.ts";
import type { Rules } from "../rules/mode.ts";
import type { Page } from "../ranking/page.ts";
import { RangeMap } from "../ranking/range-map.ts";
import type { Entry } from "../ranking/records.ts";
import {
  type FinalBoard,
  finalEntry,
  type FinalFiles,
  type FinalPlayer,
  type FinalWindow,
  positionIn,
} from "../archive/final-files.ts";
import { fanOut } from "../protocol/fan-out.ts";
import type { Platform } from "../protocol/platform.ts";
import type { Slice, SliceQuery } from "../../durable-objects/shard/shard.ts";
import { ShortCache, type Stamped } from "./short-cache.ts";
import type { OwnEntry, Readable, Source } from "./source.ts";

/** What an isolate keeps of closed boards. Even a chunk expires, because an erasure rewrites it. */
export class ClosedCaches {
  readonly windows: ShortCache<FinalWindow | null>;
  readonly boards: ShortCache<FinalBoard>;
  readonly chunks: ShortCache<Page>;
  readonly edges: ShortCache<Bytes[]>;
  readonly indexes: ShortCache<FinalPlayer[]>;

  constructor(platform: Platform) {
    const [soon, later] = [CACHE.boardMs, CACHE.settingsMs];
    this.windows = new ShortCache(platform, { ms: later, size: () => 1000 });
    this.boards = new ShortCache(platform, {
      ms: soon,
      shared: "finals",
      size: ({ chunks }) => 4000 + chunks.length * 100,
    });
    this.chunks = new ShortCache(platform, {
      ms: later,
      size: (chunk) => chunk.memory,
    });
    this.edges = new ShortCache(platform, { ms: later, size: (edges) => edges.length * 40 });
    this.indexes = new ShortCache(platform, { ms: soon, size: (players) => players.length * 400 });
  }
}

export interface ClosedParts {
  name: string;
  files: FinalFiles;
  window: FinalWindow;
  segment: string;
  board: Stamped<FinalBoard>;
}

const maps = new WeakMap<FinalBoard, RangeMap>();

function sliceOf(chunk: Page, rules: Rules, { at, before, after }: SliceQuery): Slice {
  const position = typeof at === "number" ? Math.min(at, chunk.count) : positionIn(chunk, rules, at);
  const entries = fromBlob(chunk.view(Math.max(0, position - before), Math.min(chunk.count, position + after)));
  return { count: chunk.count, position, entries };
}

/** One revision of a board that R2 serves. */
export class ClosedBoard implements Readable {
  readonly name: string;
  readonly ranking: FinalWindow;
  readonly revision: number;
  readonly #parts: ClosedParts;
  readonly #caches: ClosedCaches;

  constructor(parts: ClosedParts, caches: ClosedCaches) {
    this.name = parts.name;
    this.ranking = parts.window;
    this.revision = parts.board.value.revision;
    this.#parts = parts;
    this.#caches = caches;
  }

  read<T>(read: (source: Source) => Promise<T>): Promise<T> {
    const { value: board, asOf } = this.#parts.board;
    const { rules } = this.ranking;
    if (!maps.has(board)) maps.set(board, new RangeMap(board.chunks));
    return read({
      map: maps.get(board)!,
      asOf,
      stale: false,
      slice: async (index, query) => sliceOf(await this.#chunk(index), rules, query),
      slices: (index, queries) =>
        this.#chunk(index).then((chunk) => queries.map((query) => sliceOf(chunk, rules, query))),
      positions: (index, keys) => this.#chunk(index).then((chunk) => keys.map((key) => positionIn(chunk, rules, key))),
    });
  }

  async own(player: string): Promise<OwnEntry | undefined> {
    const [entry] = await this.entriesOf([player]);
    return entry && { entry };
  }

  async entriesOf(players: string[]): Promise<Entry[]> {
    const { files, window, segment } = this.#parts;
    const found = await fanOut(players, async (player) => {
      const edgesPath = files.edgesPath(window, player);
      const path = files.indexPathOf(
        window,
        (await this.#caches.edges.get(edgesPath, () => files.readEdges(edgesPath)))!.value,
        player,
      );
      const index = path === undefined ? undefined : await this.#caches.indexes.get(path, () => files.readIndex(path));
      const record = index?.value.find((one) => one.player === player && !one.banned);
      const standing = record?.standings.find((one) => one.segment === segment);
      return record && standing ? [finalEntry(window.rules, record, standing)] : [];
    });
    return found.flat();
  }

  histogram(): Promise<{ histogram: Histogram; stale: boolean }> {
    return Promise.resolve({ histogram: new Histogram(this.#parts.board.value.buckets), stale: false });
  }

  /** Its buckets are coarse, and would miss the bound that is promised of an approximate rank. */
  histogramAfter(error: unknown): Promise<never> {
    return Promise.reject(error);
  }

  async #chunk(index: number): Promise<Page> {
    const { files, segment, board } = this.#parts;
    const path = files.chunkPath(segment, board.value.chunks[index]!);
    return (await this.#caches.chunks.get(path, () => files.readChunk(path)))!.value;
  }
}
