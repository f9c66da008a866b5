// A shard's entries: a span skip list whose runs are pages, loaded on demand into a bounded cache.
//
// `version` counts the changes that have had an effect. A stored page holds every change up to its
// own version, and the journal holds all since the last checkpoint. So any page may be written with
// the journal, and waking needs no page: a change that a page lacks waits in `edits` until it loads.
import { type Bytes, edgeBetween, fromBlob, toBlob } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import type { Sorted } from "../../shared/ranking/histogram.ts";
import { SHARD } from "../../shared/limits.ts";
import { COUNT_CHANGE, type Effect, Page } from "../../shared/ranking/page.ts";
import { indexOfKey } from "../../shared/ranking/range-map.ts";
import { keyAt, packAll, recordEnd, unpackEntries } from "../../shared/ranking/records.ts";
import { SkipList } from "../../shared/ranking/skip-list.ts";
import type { Journalled, ShardStore } from "./store.ts";

interface Slot {
  readonly id: number;
  readonly low: Bytes;
  /** The version of the stored page. */
  stored: number;
  dirty: boolean;
  edits: Bytes[];
  page: Page | undefined;
}

/** How full a copy leaves its pages, so that the first writes do not split them all. */
const FILL = 0.75;
/** Neighbours this empty between them become one page. */
const SPARSE = 0.25;

function fullness(count: number, bytes: number): number {
  return Math.max(count / SHARD.pageEntries, bytes / SHARD.pageBytes);
}

export class Entries implements Sorted {
  readonly #store: ShardStore;
  readonly #index: SkipList<Slot>;
  /** In the order loaded, which is the order evicted. */
  readonly #loaded = new Set<Slot>();
  #memory = 0;
  #nextId = 1;
  #version: number;
  #hasWritten = false;

  /** `journal` is every delivery since the last checkpoint, in order. */
  constructor(store: ShardStore, journal: Journalled[]) {
    this.#store = store;
    this.#version = store.checkpointVersion();
    const headers = store.pageHeaders();
    if (headers[0]?.low !== "") headers.unshift({ id: 0, low: "", count: 0, version: 0 });
    const slots = headers.map(({ id, low, version }) => this.#slot(id, low, version));
    const counts = headers.map(({ count }) => count);
    // Before the index is built: this is most of a wake, and an array is searched in half the time.
    for (const delivery of journal) this.#recover(delivery, slots, counts);
    this.#index = new SkipList(slots[0]!);
    this.#index.update("", () => counts[0]!);
    for (let i = 1; i < slots.length; i++) this.#addRun(slots[i]!, counts[i]!);
  }

  get count(): number {
    return this.#index.total;
  }

  get version(): number {
    return this.#version;
  }

  /** Whether a page has been written since this was last asked. */
  takeWritten(): boolean {
    const written = this.#hasWritten;
    this.#hasWritten = false;
    return written;
  }

  /** Applies the changes in order and returns their effects, which the caller must journal. */
  apply(changes: Bytes): string {
    let effects = "";
    for (let at = 0; at < changes.length; at = recordEnd(changes, at)) {
      let overfull: Slot | undefined;
      this.#index.update(keyAt(changes, at), (slot) => {
        const page = this.#load(slot);
        const memory = page.memory;
        const effect = page.apply(changes, at);
        effects += effect;
        if (effect === ".") return 0;
        this.#version++;
        this.#memory += page.memory - memory;
        slot.dirty = true;
        if (fullness(page.count, page.size) > 1) overfull = slot;
        return COUNT_CHANGE[effect];
      });
      if (overfull) this.#halve(overfull);
    }
    return effects;
  }

  /** Stores entries that all sort after the last one here. */
  append(packed: Bytes): void {
    let last = this.count > 0 ? this.key(this.count - 1) : undefined;
    for (const run of runsOf(unpackEntries(packed), FILL, ({ key, value }) => fullness(1, key.length + value.length))) {
      const slot = last === undefined ? this.#index.find("").value : this.#newSlot(edgeBetween(last, run[0]!.key));
      if (last === undefined) this.#index.update("", () => run.length);
      else this.#addRun(slot, run.length);
      this.#unload(slot);
      this.#write(slot, new Page(toBlob(packAll(run))));
      last = run.at(-1)!.key;
    }
  }

  /** Joins pages that have emptied. The joined ones are stored at once, as halves are. */
  tidy(): void {
    const runs = this.#index.runs();
    const joined = new Set<Slot>();
    let kept = runs[0]!;
    for (const run of runs.slice(1)) {
      const small = kept.weight + run.weight <= SHARD.pageEntries * SPARSE && (kept.value.dirty || run.value.dirty);
      if ((small || run.weight === 0) && this.#join(kept.value, run.value)) {
        kept.weight += run.weight;
        joined.add(kept.value);
      } else kept = run;
    }
    for (const slot of joined) if (slot.dirty) this.#write(slot, this.#load(slot));
  }

  /** Writes up to `most` of the pages that may lack a change up to `version`, and returns whether that was all of them. */
  flush(version: number, most = Infinity): boolean {
    const behind = this.#index.runs().filter(({ value }) => value.dirty && value.stored < version);
    // Loading one page can evict a later one, and so write it.
    for (const { value: slot } of behind.slice(0, most)) if (slot.dirty) this.#write(slot, this.#load(slot));
    return behind.length <= most;
  }

  /** How many entries sort before `key`. */
  position(key: Bytes): number {
    const { value, before } = this.#index.find(key);
    return before + this.#load(value).position(key);
  }

  has(key: Bytes): boolean {
    return this.#load(this.#index.find(key).value).has(key);
  }

  key(position: number): Bytes {
    const { value, before } = this.#index.at(position);
    return this.#load(value).key(position - before);
  }

  /** The entries at positions [from, to), packed. Stops at the first page's end past `maxBytes`. */
  read(from: number, to: number, maxBytes = Infinity): Bytes {
    const end = Math.min(to, this.count);
    let packed = "";
    for (let position = from; position < end && packed.length < maxBytes;) {
      const { value, before, weight } = this.#index.at(position);
      const stop = Math.min(end, before + weight);
      packed += fromBlob(this.#load(value).view(position - before, stop - before));
      position = stop;
    }
    return packed;
  }

  #recover({ changes, effects }: Journalled, slots: Slot[], counts: number[]): void {
    for (let i = 0, at = 0; i < effects.length; i++, at = recordEnd(changes, at)) {
      const effect = effects[i] as Effect;
      if (effect === ".") continue;
      this.#version++;
      const index = indexOfKey(slots, keyAt(changes, at));
      const slot = slots[index]!;
      if (slot.stored >= this.#version) continue;
      slot.edits.push(changes.slice(at, recordEnd(changes, at)));
      slot.dirty = true;
      counts[index]! += COUNT_CHANGE[effect];
    }
  }

  #slot(id: number, low: Bytes, stored: number): Slot {
    this.#nextId = Math.max(this.#nextId, id + 1);
    return { id, low, stored, dirty: false, edits: [], page: undefined };
  }

  #newSlot(low: Bytes): Slot {
    // A copy, since a slice would keep the whole string that it was cut from.
    return this.#slot(this.#nextId, fromBlob(toBlob(low)), 0);
  }

  #addRun(slot: Slot, count: number): void {
    this.#index.split(slot.low, slot, 0);
    this.#index.update(slot.low, () => count);
  }

  #load(slot: Slot): Page {
    if (slot.page) return slot.page;
    const page = new Page(this.#store.readPage(slot.id));
    for (const edit of slot.edits) page.apply(edit, 0);
    slot.edits = [];
    this.#cache(slot, page);
    return page;
  }

  #cache(slot: Slot, page: Page): void {
    this.#unload(slot);
    for (const oldest of this.#loaded) {
      if (this.#memory + page.memory <= SHARD.cacheBytes) break;
      if (oldest.dirty) this.#write(oldest, oldest.page!);
      this.#unload(oldest);
    }
    slot.page = page;
    this.#loaded.add(slot);
    this.#memory += page.memory;
  }

  #unload(slot: Slot): void {
    this.#memory -= slot.page?.memory ?? 0;
    this.#loaded.delete(slot);
    slot.page = undefined;
  }

  #write(slot: Slot, page: Page): void {
    this.#store.writePage({ id: slot.id, low: slot.low, count: page.count, version: this.#version }, page.view());
    slot.stored = this.#version;
    this.#hasWritten = true;
    slot.dirty = false;
  }

  /** Both halves are stored at once: the index must always match the stored pages. */
  #halve(slot: Slot): void {
    const page = slot.page!;
    const middle = page.count >> 1;
    const upper = this.#newSlot(edgeBetween(page.key(middle - 1), page.key(middle)));
    this.#index.split(upper.low, upper, page.count - middle);
    for (const [half, view] of [[slot, page.view(0, middle)] as const, [upper, page.view(middle)] as const]) {
      const copy = new Page(new Uint8Array(view));
      this.#write(half, copy);
      this.#cache(half, copy);
    }
  }

  #join(lower: Slot, upper: Slot): boolean {
    const joined = fromBlob(this.#load(lower).view()) + fromBlob(this.#load(upper).view());
    if (joined.length > SHARD.pageBytes) return false;
    this.#unload(upper);
    this.#store.deletePage(upper.id);
    this.#index.join(upper.low);
    this.#cache(lower, new Page(new Uint8Array(toBlob(joined))));
    lower.dirty = true;
    return true;
  }
}
