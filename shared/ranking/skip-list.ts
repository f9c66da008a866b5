// A span skip list, unrolled: each node stands for a run of entries that starts at its `low` key,
// and weighs as many as the run holds. A link's span is the total weight from its own node up to,
// and not including, the node it points at (or to the end). Summing the spans that a search
// crosses gives the position of a run; positions start at 0.
//
// The head is the first run. Its low key is empty, so every key falls in some run.
import type { Bytes } from "../bytes.ts";
import { assert } from "../problem.ts";

/** With one node in four promoted, enough for 65,536 runs. */
const LEVELS = 8;

interface Node<T> {
  readonly low: Bytes;
  readonly value: T;
  readonly next: (Node<T> | undefined)[];
  readonly spans: number[];
}

export interface Run<T> {
  low: Bytes;
  value: T;
  /** The weight of all earlier runs. */
  before: number;
  weight: number;
}

export class SkipList<T> {
  readonly #head: Node<T>;
  /** The last search's final node on each level, and the weight before it. */
  readonly #path: Node<T>[] = [];
  readonly #before: number[] = [];
  #total = 0;
  /** Heights need only be unrelated to keys, so a fixed sequence serves and runs repeat exactly. */
  #random = 0x9e3779b9;

  constructor(first: T) {
    this.#head = this.#node("", first, LEVELS);
  }

  get total(): number {
    return this.#total;
  }

  /** The run in which `key` falls. */
  find(key: Bytes): Run<T> {
    const node = this.#descend(key);
    return { low: node.low, value: node.value, before: this.#before[0]!, weight: node.spans[0]! };
  }

  /** The run that holds `position`, which must be below the total. */
  at(position: number): Run<T> {
    assert(position >= 0 && position < this.#total, "position within the list");
    let node = this.#head;
    let before = 0;
    for (let level = LEVELS - 1; level >= 0; level--) {
      while (before + node.spans[level]! <= position) {
        before += node.spans[level]!;
        node = node.next[level]!;
      }
    }
    return { low: node.low, value: node.value, before, weight: node.spans[0]! };
  }

  /** Adds what `change` returns to the weight of the run in which `key` falls. It must not use the list. */
  update(key: Bytes, change: (value: T) => number): void {
    const delta = change(this.#descend(key).value);
    if (delta === 0) return;
    for (let level = 0; level < LEVELS; level++) this.#path[level]!.spans[level]! += delta;
    this.#total += delta;
  }

  /** Starts a new run at `low`, which takes the last `weight` from the run that `low` fell in. */
  split(low: Bytes, value: T, weight: number): void {
    const parent = this.#descend(low);
    assert(parent.low !== low && weight <= parent.spans[0]!, "a split lies inside its run");
    const before = this.#before[0]! + parent.spans[0]! - weight;
    const node = this.#node(low, value, this.#height());
    for (let level = 0; level < node.next.length; level++) {
      const previous = this.#path[level]!;
      const distance = before - this.#before[level]!;
      node.next[level] = previous.next[level];
      node.spans[level] = previous.spans[level]! - distance;
      previous.next[level] = node;
      previous.spans[level] = distance;
    }
  }

  /** Ends the run that starts at `low`, which is not the first. Its weight goes to the run before. */
  join(low: Bytes): void {
    let previous = this.#head;
    for (let level = LEVELS - 1; level >= 0; level--) {
      let node = previous.next[level];
      for (; node && node.low < low; node = node.next[level]) previous = node;
      if (node?.low !== low) continue;
      previous.next[level] = node.next[level];
      previous.spans[level]! += node.spans[level]!;
    }
  }

  runs(): Run<T>[] {
    const runs: Run<T>[] = [];
    let before = 0;
    for (let node: Node<T> | undefined = this.#head; node; node = node.next[0]) {
      runs.push({ low: node.low, value: node.value, before, weight: node.spans[0]! });
      before += node.spans[0]!;
    }
    return runs;
  }

  #descend(key: Bytes): Node<T> {
    let node = this.#head;
    let before = 0;
    for (let level = LEVELS - 1; level >= 0; level--) {
      for (let next = node.next[level]; next && next.low <= key; next = node.next[level]) {
        before += node.spans[level]!;
        node = next;
      }
      this.#path[level] = node;
      this.#before[level] = before;
    }
    return node;
  }

  #node(low: Bytes, value: T, height: number): Node<T> {
    const levels = { length: height };
    return { low, value, next: Array.from(levels, () => undefined), spans: Array.from(levels, () => 0) };
  }

  #height(): number {
    this.#random ^= this.#random << 13;
    this.#random ^= this.#random >>> 17;
    this.#random ^= this.#random << 5;
    return Math.min(LEVELS, 1 + (Math.clz32(this.#random) >> 1));
  }
}
