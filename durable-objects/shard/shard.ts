import { DurableObject } from "cloudflare:workers";
import { type Bytes, edgeBetween, utf8 } from "../../shared/bytes.ts";
import { SHARD } from "../../shared/limits.ts";
import { type Delivery, watermarkOnly } from "../../shared/protocol/delivery.ts";
import type { Watermark } from "../../shared/protocol/messages.ts";
import type { Summary } from "../../shared/protocol/summary.ts";
import { type Bucket, sampleBuckets } from "../../shared/ranking/histogram.ts";
import { type Columns, keyEdgeWithout } from "../../shared/ranking/sort-key.ts";
import type { Env } from "../cloudflare.ts";
import { Contents } from "./contents.ts";
import type { Entries } from "./entries.ts";
import { type Phase, ShardStore } from "./store.ts";

/** The answer of a shard that is retired or was never filled: the caller's map is out of date. */
export type Moved = "moved";

export interface SliceQuery {
  /** A key, or a position in the range. A position past the end means the end. */
  at: Bytes | number;
  before: number;
  after: number;
  /** A key whose presence the caller wants to know. */
  probe?: Bytes;
  /** Ends the slice at about this size, even if `after` is not reached. */
  maxBytes?: number;
}

export interface Slice {
  /** The entries in the whole range. */
  count: number;
  /** How many of them sort before the place asked for. */
  position: number;
  /** Up to `before` entries before that place, then up to `after` from it on, packed. */
  entries: Bytes;
  probed?: boolean;
}

export interface Scrub {
  player: string;
  rules: Columns;
  /** How far the player's ledger has come, and each that held them before it. */
  watermarks: Watermark[];
}

function sliceOf(entries: Entries, { at, before, after, probe, maxBytes }: SliceQuery): Slice {
  const position = typeof at === "number" ? Math.min(at, entries.count) : entries.position(at);
  const slice: Slice = {
    count: entries.count,
    position,
    entries: entries.read(Math.max(0, position - before), position + after, maxBytes),
  };
  if (probe !== undefined) slice.probed = entries.has(probe);
  return slice;
}

/** One key range of one board. It calls no one, and does not know its own range. */
export class Shard extends DurableObject<Env> {
  readonly #store: ShardStore;
  #phase: Phase | undefined;
  #contents: Contents | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    this.#store = new ShardStore(ctx);
    this.#phase = this.#store.phase();
  }

  /** The summary comes back even if every change was skipped, so a resend repairs a lost report. */
  apply(deliveries: Delivery[]): Summary | Moved | "sealed" {
    if (this.#phase === "sealed") return "sealed";
    if (this.#phase !== "active") return "moved";
    this.#write("active", () => this.#wake().apply(deliveries));
    return this.#summary();
  }

  slice(query: SliceQuery): Slice | Moved {
    return this.#read((entries) => sliceOf(entries, query));
  }

  slices(queries: SliceQuery[]): Slice[] | Moved {
    return this.#read((entries) => queries.map((query) => sliceOf(entries, query)));
  }

  positions(keys: Bytes[]): number[] | Moved {
    return this.#read((entries) => keys.map((key) => entries.position(key)));
  }

  /** For each key, the first entry at or after it, packed. */
  lookUp(keys: Bytes[]): Bytes[] | Moved {
    return this.#read((entries) => keys.map((key) => entries.position(key)).map((at) => entries.read(at, at + 1)));
  }

  /** One chunk of the entries at positions [from, to), packed. */
  chunk(from: number, to: number): { packed: Bytes } | Moved {
    return this.#read((entries) => ({ packed: entries.read(from, to, SHARD.chunkBytes) }));
  }

  summary(): Summary | Moved {
    return this.#read(() => this.#summary());
  }

  sample(step: number): (Summary & { buckets: Bucket[] }) | Moved {
    return this.#readSaved((entries) => ({ ...this.#summary(), buckets: sampleBuckets(entries, step) }));
  }

  /** The first entry, packed. */
  first(): (Summary & { packed: Bytes }) | Moved {
    return this.#readSaved((entries) => ({ ...this.#summary(), packed: entries.read(0, 1) }));
  }

  /** Stops writes for good, so that what is copied out is everything. Reads go on. */
  seal(): (Summary & { records: Delivery[] }) | Moved {
    if (this.#phase === "active") this.#write("sealed", () => this.#wake().save());
    return this.#read(() => ({ ...this.#summary(), records: this.#wake().records.export() }));
  }

  /** The edges that would cut the shard before each of these positions, none of which is 0. */
  edges(positions: number[]): Bytes[] | Moved {
    return this.#read((entries) => positions.map((at) => edgeBetween(entries.key(at - 1), entries.key(at))));
  }

  /** Appends a chunk if the shard holds exactly `offset` entries, and answers how many it holds. */
  fill(offset: number, packed: Bytes): number | Moved {
    if (this.#phase === "retired") return "moved";
    if (this.#phase === undefined) this.#write("filling", () => {});
    const { entries } = this.#wake();
    if (this.#phase === "filling" && offset === entries.count) this.#write("filling", () => entries.append(packed));
    return entries.count;
  }

  /** Ends the fill, with the delivery records of the shards that it was copied from. Answers as `sample` does. */
  activate(count: number, records: Delivery[], step = 1): (Summary & { buckets: Bucket[] }) | Moved {
    if (this.#phase === undefined || this.#phase === "filling") {
      this.#write("active", () => {
        const contents = this.#wake();
        // It has lost its storage since it was filled. The coordinator's next try fills it again.
        if (contents.entries.count !== count) throw new Error("the shard is not whole");
        for (const record of records) contents.records.record(record);
        contents.checkpoint();
      });
    }
    return this.sample(step);
  }

  /** A deleted key lingers in the journal, and perhaps as a page's edge. */
  scrub({ player, rules, watermarks }: Scrub): "clean" | Moved | "sealed" {
    if (this.#phase !== "active") return this.#phase === "sealed" ? "sealed" : "moved";
    this.#write("active", () => this.#contents?.save());
    for (const { id, low } of this.#store.pageHeaders()) {
      const edge = keyEdgeWithout(rules, low, player);
      if (edge === low) continue;
      this.#store.moveEdge(id, edge);
      this.#contents = undefined;
    }
    if (!this.#store.journalHolds(utf8(player))) return "clean";
    this.#write("active", () => {
      for (const watermark of watermarks) this.#wake().records.record(watermarkOnly(watermark));
      this.#wake().checkpoint();
    });
    return "clean";
  }

  /** Leaves a marker, so that a late copy cannot bring the shard back. */
  retire(): void {
    this.#write("retired", () => (this.#contents = undefined));
  }

  async wipe(): Promise<void> {
    this.#phase = undefined;
    this.#contents = undefined;
    await this.#store.wipe();
  }

  #wake(): Contents {
    return (this.#contents ??= new Contents(this.#store));
  }

  #summary(): Summary {
    return this.#wake().summary;
  }

  #read<T>(read: (entries: Entries) => T): T | Moved {
    if (this.#phase !== "active" && this.#phase !== "sealed") return "moved";
    // Loading a page can evict another, and so write it.
    return this.#write(this.#phase, () => {
      const contents = this.#wake();
      const answer = read(contents.entries);
      contents.keepUp();
      return answer;
    });
  }

  /** For an answer that its caller will store, and that no reset may take back. */
  #readSaved<T>(read: (entries: Entries) => T): T | Moved {
    return this.#read((entries) => {
      this.#wake().save();
      return read(entries);
    });
  }

  #write<T>(phase: Phase, work: () => T): T {
    try {
      const result = this.#store.allOrReset(() => {
        const done = work();
        if (phase !== this.#phase) this.#store.setPhase(phase);
        return done;
      });
      this.#phase = phase;
      return result;
    } catch (error) {
      // Storage is as it was, and memory may not be.
      this.#contents = undefined;
      throw error;
    }
  }
}
