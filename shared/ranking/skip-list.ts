// A span skip list, unrolled: each node stands for a run of entries that starts at its `low` key,
// and weighs as many as the run holds. A link's span is the total weight from its own node up to,
// and not including, the node it points at (or to the end). Summing the spans that a search
// crosses gives the position of a run; positions start at 0.
//
// The head is the first run. Its low key is empty, so every key falls in some run.
//
// A link can also keep a summary of the runs that it spans. That is made when a fold first needs it,
// and dropped when one of those runs changes.
import type { Bytes } from "../bytes.ts";
import { assert } from "../problem.ts";

/** With one node in four promoted, enough for 65,536 runs. */
const LEVELS = 8;

interface Node<T, S> {
  readonly low: Bytes;
  readonly value: T;
  readonly next: (Node<T, S> | undefined)[];
  readonly spans: number[];
  /** By level. Absent until a fold has needed one. */
  summaries?: (S | undefined)[];
}

/** How runs are summed up. It must mean the same for every fold of one list. */
export interface Summing<T, S> {
  empty: S;
  /** For a run that has some weight. */
  of: (value: T) => S;
  join: (earlier: S, later: S) => S;
}

export interface Run<T> {
  low: Bytes;
  value: T;
  /** The weight of all earlier runs. */
  before: number;
  weight: number;
}

export class SkipList<T, S = never> {
  readonly #head: Node<T, S>;
  /** The last search's final node on each level, and the weight before it. */
  readonly #path: Node<T, S>[] = [];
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
    const { node, before } = this.#holder(position);
    return { low: node.low, value: node.value, before, weight: node.spans[0]! };
  }

  /** Sums up the runs that hold positions [from, to). Both must be at the edges of runs. */
  fold(from: number, to: number, summing: Summing<T, S>): S {
    let summary = summing.empty;
    let node = from < to ? this.#holder(from).node : undefined;
    for (let position = from; node && position < to;) {
      const level: number = node.spans.findLastIndex((span) => position + span <= to);
      assert(level >= 0, "a fold ends at the edge of a run");
      summary = summing.join(summary, this.#summary(node, level, summing));
      position += node.spans[level]!;
      node = node.next[level];
    }
    return summary;
  }

  /** Adds what `change` returns to the weight of the run in which `key` falls. It must not use the list. */
  update(key: Bytes, change: (value: T) => number): void {
    const delta = change(this.#descend(key).value);
    this.#forgetPath();
    if (delta === 0) return;
    for (let level = 0; level < LEVELS; level++) this.#path[level]!.spans[level]! += delta;
    this.#total += delta;
  }

  /** Starts a new run at `low`, which takes the last `weight` from the run that `low` fell in. */
  split(low: Bytes, value: T, weight: number): void {
    const parent = this.#descend(low);
    assert(parent.low !== low && weight <= parent.spans[0]!, "a split lies inside its run");
    this.#forgetPath();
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
      if (previous.summaries) previous.summaries[level] = undefined;
      if (node?.low !== low) continue;
      previous.next[level] = node.next[level];
      previous.spans[level]! += node.spans[level]!;
    }
  }

  runs(): Run<T>[] {
    const runs: Run<T>[] = [];
    let before = 0;
    for (let node: Node<T, S> | undefined = this.#head; node; node = node.next[0]) {
      runs.push({ low: node.low, value: node.value, before, weight: node.spans[0]! });
      before += node.spans[0]!;
    }
    return runs;
  }

  #holder(position: number): { node: Node<T, S>; before: number } {
    assert(position >= 0 && position < this.#total, "position within the list");
    let node = this.#head;
    let before = 0;
    for (let level = LEVELS - 1; level >= 0; level--) {
      while (before + node.spans[level]! <= position) {
        before += node.spans[level]!;
        node = node.next[level]!;
      }
    }
    return { node, before };
  }

  #summary(node: Node<T, S>, level: number, summing: Summing<T, S>): S {
    if (node.spans[level] === 0) return summing.empty;
    if (level === 0) return summing.of(node.value);
    let summary = node.summaries?.[level];
    if (summary !== undefined) return summary;
    summary = summing.empty;
    for (let part: typeof node | undefined = node; part && part !== node.next[level]; part = part.next[level - 1])
      summary = summing.join(summary, this.#summary(part, level - 1, summing));
    return ((node.summaries ??= [])[level] = summary);
  }

  /** Drops the summaries of the links that span the last search's run. */
  #forgetPath(): void {
    for (let level = 0; level < LEVELS; level++) {
      const { summaries } = this.#path[level]!;
      if (summaries) summaries[level] = undefined;
    }
  }

  #descend(key: Bytes): Node<T, S> {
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

  #node(low: Bytes, value: T, height: number): Node<T, S> {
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
