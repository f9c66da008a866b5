// A shard's entries: a span skip list whose runs are pages, loaded on demand into a bounded cache.
//
// `version` counts the changes that have had an effect. A stored page holds every change up to its own
// version, and the journal holds all since the last checkpoint. The changes that a stored page lacks are
// kept beside it as `edits`. So waking loads no page, and the cache can drop any page without writing it.
import { type Bytes, edgeBetween, fromBlob, toBlob } from "../../shared/bytes.ts";
import { runsOf } from "../../shared/collections.ts";
import { SHARD } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import { COUNT_CHANGE, type Effect, Page } from "../../shared/ranking/page.ts";
import { prefixOf } from "../../shared/ranking/prefix.ts";
import { rangeOfKey } from "../../shared/ranking/range-map.ts";
import { keyAt, packAll, recordEnd, unpackEntries } from "../../shared/ranking/records.ts";
import { SkipList } from "../../shared/ranking/skip-list.ts";
import { ChangedBoards } from "./changed-boards.ts";
import type { PageCache } from "./page-cache.ts";
import type { Journalled, PageHeader, ShardStore } from "./store.ts";

interface Slot {
  readonly id: number;
  readonly low: Bytes;
  /** The version of the stored page. */
  stored: number;
  /** The changes since, in order. The journal's limit bounds them. */
  edits: Bytes[];
  /** Of its packed entries. An estimate from waking until it is loaded. */
  bytes: number;
}

/** How full a copy leaves its pages, so that the first writes do not split them all. */
const FILL = 0.75;
/** Neighbours this empty between them become one page. */
const SPARSE = 0.25;

function fullness(count: number, bytes: number): number {
  return Math.max(count / SHARD.pageEntries, bytes / SHARD.pageBytes);
}

export class Entries {
  readonly changed: ChangedBoards;
  readonly #store: ShardStore;
  readonly #index: SkipList<Slot>;
  readonly #pages: PageCache;
  #bytes = 0;
  #nextId = 1;
  #version: number;
  #hasWritten = false;

  /** `journal` is every delivery since the last checkpoint, in order. */
  constructor(store: ShardStore, pages: PageCache, journal: Journalled[]) {
    this.#store = store;
    this.#pages = pages;
    pages.clear();
    this.#version = store.checkpointVersion();
    this.changed = new ChangedBoards(this.#version);
    const headers = store.pageHeaders();
    if (headers[0]?.low !== "") headers.unshift({ id: 0, low: "", count: 0, version: 0, bytes: 0 });
    const runs = headers.map((header) => ({ low: header.low, count: header.count, slot: this.#slot(header) }));
    // Before the index is built: this is most of a wake, and an array is searched in half the time.
    for (const delivery of journal) this.#recover(delivery, runs);
    const [head, ...rest] = runs;
    assert(head, "a shard has a first page");
    this.#index = new SkipList(head.slot);
    this.#index.update("", () => head.count);
    for (const { slot, count } of rest) this.#addRun(slot, count);
  }

  get bytes(): number {
    return this.#bytes;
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
      const key = keyAt(changes, at);
      this.#index.update(key, (slot) => {
        const page = this.#load(slot);
        const memory = page.memory;
        const effect = page.apply(changes, at);
        effects += effect;
        if (effect === ".") return 0;
        this.changed.note(prefixOf(key), ++this.#version);
        this.#pages.grow(page.memory - memory);
        this.#resize(slot, page.size);
        slot.edits.push(changes.slice(at, recordEnd(changes, at)));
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
      const page = new Page(toBlob(packAll(run)));
      const slot = last === undefined ? this.#index.find("").value : this.#newSlot(edgeBetween(last, page.key(0)));
      if (last === undefined) this.#index.update("", () => page.count);
      else this.#addRun(slot, page.count);
      this.#pages.drop(slot.id);
      this.#write(slot, page);
      last = page.key(page.count - 1);
    }
  }

  /** Joins pages that have emptied. Each run of them is stored at once, as halves are. */
  tidy(): void {
    const groups: { weight: number; bytes: number; isEdited: boolean; slots: [Slot, ...Slot[]] }[] = [];
    for (const { value: slot, weight } of this.#index.runs()) {
      const isEdited = slot.edits.length > 0;
      const group = groups.at(-1);
      const isSparse = group && fullness(group.weight + weight, group.bytes + slot.bytes) <= SPARSE;
      if (group && (weight === 0 || (isSparse && (group.isEdited || isEdited)))) {
        group.slots.push(slot);
        group.weight += weight;
        group.bytes += slot.bytes;
        group.isEdited ||= isEdited;
      } else groups.push({ weight, bytes: slot.bytes, isEdited, slots: [slot] });
    }
    for (const { slots } of groups) if (slots.length > 1) this.#join(slots);
  }

  /** Writes up to `most` of the pages that may lack a change up to `version`, and returns whether that was all of them. */
  flush(version: number, most = Infinity): boolean {
    const behind = this.#index.runs().filter(({ value }) => value.edits.length > 0 && value.stored < version);
    for (const { value: slot } of behind.slice(0, most)) this.#write(slot, this.#load(slot));
    return behind.length <= most;
  }

  /** How many entries sort before `key`. */
  position(key: Bytes): number {
    if (key === "") return 0;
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

  #recover({ changes, effects }: Journalled, runs: { low: Bytes; count: number; slot: Slot }[]): void {
    for (let i = 0, at = 0; i < effects.length; i++, at = recordEnd(changes, at)) {
      const effect = effects[i] as Effect;
      if (effect === ".") continue;
      const key = keyAt(changes, at);
      this.changed.note(prefixOf(key), ++this.#version);
      const run = rangeOfKey(runs, key);
      const { slot } = run;
      if (slot.stored >= this.#version) continue;
      const edit = changes.slice(at, recordEnd(changes, at));
      slot.edits.push(edit);
      // The entry that it deletes or replaces is taken to be of the page's average size.
      const removed = effect === "+" ? 0 : Math.round(slot.bytes / run.count);
      this.#resize(slot, slot.bytes - removed + (effect === "-" ? 0 : edit.length));
      run.count += COUNT_CHANGE[effect];
    }
  }

  #slot({ id, low, version, bytes }: Omit<PageHeader, "count">): Slot {
    this.#nextId = Math.max(this.#nextId, id + 1);
    this.#bytes += bytes;
    return { id, low, stored: version, edits: [], bytes };
  }

  #newSlot(low: Bytes): Slot {
    // A copy, since a slice would keep the whole string that it was cut from.
    return this.#slot({ id: this.#nextId, low: fromBlob(toBlob(low)), version: 0, bytes: 0 });
  }

  #resize(slot: Slot, bytes: number): void {
    this.#bytes += bytes - slot.bytes;
    slot.bytes = bytes;
  }

  #addRun(slot: Slot, count: number): void {
    this.#index.split(slot.low, slot, 0);
    this.#index.update(slot.low, () => count);
  }

  #load(slot: Slot): Page {
    const cached = this.#pages.get(slot.id);
    if (cached) return cached;
    const page = new Page(this.#store.readPage(slot.id));
    for (const edit of slot.edits) page.apply(edit, 0);
    this.#resize(slot, page.size);
    this.#pages.put(slot.id, page);
    return page;
  }

  #write(slot: Slot, page: Page): void {
    this.#store.writePage({ id: slot.id, low: slot.low, count: page.count, version: this.#version }, page.view());
    this.#resize(slot, page.size);
    slot.stored = this.#version;
    slot.edits = [];
    this.#hasWritten = true;
  }

  /** Stores and caches a copy of these entries as the slot's page. */
  #replace(slot: Slot, entries: Uint8Array): void {
    const page = new Page(new Uint8Array(entries));
    this.#write(slot, page);
    this.#pages.put(slot.id, page);
  }

  /** Both halves are stored at once: the index must always match the stored pages. */
  #halve(slot: Slot): void {
    const page = this.#load(slot);
    const middle = page.count >> 1;
    const upper = this.#newSlot(edgeBetween(page.key(middle - 1), page.key(middle)));
    this.#index.split(upper.low, upper, page.count - middle);
    this.#replace(slot, page.view(0, middle));
    this.#replace(upper, page.view(middle));
  }

  #join(slots: [Slot, ...Slot[]]): void {
    const [lowest, ...others] = slots;
    this.#replace(lowest, toBlob(slots.map((slot) => fromBlob(this.#load(slot).view())).join("")));
    for (const slot of others) {
      this.#resize(slot, 0);
      this.#pages.drop(slot.id);
      this.#store.deletePage(slot.id);
      this.#index.join(slot.low);
    }
  }
}
