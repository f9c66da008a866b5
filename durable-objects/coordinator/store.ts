import create from "../../migrations/coordinator/0001-create.sql";
import type { Bucket } from "../../shared/ranking/histogram.ts";
import { Database, type Owner } from "../storage/database.ts";
import type { Layout } from "./layout.ts";

export interface Sample {
  version: number;
  step: number;
  buckets: Bucket[];
}

export class CoordinatorStore {
  /** The layout has counts that are not stored. */
  isAhead = false;
  readonly #db: Database;
  #layout: Layout | undefined;
  #samples: Map<number, Sample> | undefined;

  constructor(owner: Owner) {
    this.#db = new Database(owner, [create]);
    this.#layout = this.#db.get("layout");
  }

  /** Whoever changes more than its counts calls `save` before the next await. */
  get layout(): Layout | undefined {
    return this.#layout;
  }

  create(layout: Layout): void {
    this.#db.create();
    this.#layout = layout;
    this.save();
  }

  /** Stores the layout, and in the same commit digs graves for the shards that have left it. */
  save(departed: Iterable<number> = []): void {
    this.#db.set("layout", this.#layout);
    this.isAhead = false;
    for (const shard of departed) {
      this.#db.run("INSERT OR IGNORE INTO graves VALUES (?, 0, 0)", shard);
      this.#db.run("DELETE FROM samples WHERE shard = ?", shard);
      this.#samples?.delete(shard);
    }
  }

  wipe(): Promise<void> {
    this.#layout = undefined;
    this.#samples = undefined;
    return this.#db.wipe();
  }

  sample(shard: number): Sample | undefined {
    this.#samples ??= new Map(
      this.#db
        .all<[number, number, number, string]>("SELECT shard, version, step, buckets FROM samples")
        .map(([id, version, step, text]) => [id, { version, step, buckets: JSON.parse(text) as Bucket[] }]),
    );
    return this.#samples.get(shard);
  }

  saveSample(shard: number, { version, step, buckets }: Sample): void {
    this.#samples?.set(shard, { version, step, buckets });
    this.#db.run("INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?)", shard, version, step, JSON.stringify(buckets));
  }

  dueGraves(now: number, limit: number): { shard: number; retired: boolean }[] {
    return this.#db
      .all<[number, number]>("SELECT shard, retired FROM graves WHERE due <= ? LIMIT ?", now, limit)
      .map(([shard, retired]) => ({ shard, retired: retired === 1 }));
  }

  /** When the next grave is due, and how many of their shards may still hold entries. */
  graveyard(): { due: number; unretired: number } {
    const [due, unretired] = this.#db.first<[number | null, number]>(
      "SELECT min(due), total(retired = 0) FROM graves",
    )!;
    return { due: due ?? Infinity, unretired };
  }

  /** One more than the highest id of any shard that may still hold something. */
  numbersKnown(): number {
    if (!this.#layout) return 0;
    const { live, next, reshape, orphansBelow = 0 } = this.#layout;
    const shards = [live?.shards, next?.shards, reshape?.targets].flatMap((all) => all ?? []);
    const [buried] = this.#db.first<[number | null]>("SELECT max(shard) FROM graves")!;
    return Math.max(orphansBelow, (buried ?? -1) + 1, ...shards.map(({ id }) => id + 1));
  }

  updateGrave(shard: number, retired: boolean, due: number): void {
    this.#db.run("UPDATE graves SET retired = ?, due = ? WHERE shard = ?", Number(retired), due, shard);
  }

  deleteGrave(shard: number): void {
    this.#db.run("DELETE FROM graves WHERE shard = ?", shard);
  }
}
