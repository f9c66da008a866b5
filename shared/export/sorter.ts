// An external merge sort of packed entries. Entries stay packed, since as objects they take several times the memory.
import pLimit from "p-limit";
import { type Bytes, compareBytes } from "../bytes.ts";
import { firstWhere } from "../collections.ts";
import { EXPORT } from "../limits.ts";
import { type Entry, keyAt, pack, recordEnd } from "../ranking/records.ts";
import type { Scratch } from "./scratch.ts";

/** Entries in key order, as packed blocks, none of which is empty. */
type Run = Iterator<Bytes, void> | AsyncIterator<Bytes, void>;

/** A run's next entry. */
interface Head {
  run: Run;
  block: Bytes;
  at: number;
  key: Bytes;
}

/** One run made of many. It holds one block of each. */
async function* merge(runs: Run[]): AsyncGenerator<Bytes, void> {
  /** Highest key first. */
  const heads: Head[] = [];
  const place = (run: Run, block: Bytes, at: number): void => {
    const key = keyAt(block, at);
    const index = firstWhere(heads, (head) => head.key <= key);
    heads.splice(index, 0, { run, block, at, key });
  };
  const nextBlock = async (run: Run): Promise<void> => {
    const { done, value } = await run.next();
    if (!done) place(run, value, 0);
  };
  for (const run of runs) await nextBlock(run);

  let [records, bytes]: [Bytes[], number] = [[], 0];
  for (let head = heads.pop(); head; head = heads.pop()) {
    const { run, block, at } = head;
    const end = recordEnd(block, at);
    records.push(block.slice(at, end));
    bytes += end - at;
    if (end < block.length) place(run, block, end);
    else await nextBlock(run);
    if (bytes < EXPORT.blockBytes && heads.length > 0) continue;
    yield records.join("");
    [records, bytes] = [[], 0];
  }
}

export class Sorter {
  entries = 0;
  bytes = 0;
  readonly #scratch: Scratch;
  /** A caller who adds during a write to R2 must wait for it, or memory would have no bound. */
  readonly #inTurn = pLimit(1);
  readonly #stored: Run[] = [];
  #held: Run[] = [];
  #heldBytes = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  /** Entries in any order. */
  add(entries: Entry[]): Promise<void> {
    const sorted = entries.toSorted((a, b) => compareBytes(a.key, b.key));
    const block = sorted.map(({ key, value }) => pack(key, value)).join("");
    this.entries += entries.length;
    this.bytes += block.length;
    return this.#inTurn(() => this.#hold(block));
  }

  /** Everything that was added, in blocks. It can be read only once. */
  sorted(): AsyncGenerator<Bytes, void> {
    return merge([...this.#stored, ...this.#held.splice(0)]);
  }

  async #hold(block: Bytes): Promise<void> {
    if (block === "") return;
    this.#held.push([block].values());
    this.#heldBytes += block.length;
    if (this.#heldBytes < EXPORT.runBytes) return;
    const files: number[] = [];
    for await (const merged of merge(this.#held)) files.push(await this.#scratch.write(merged));
    this.#stored.push(this.#read(files));
    [this.#held, this.#heldBytes] = [[], 0];
  }

  async *#read(files: number[]): AsyncGenerator<Bytes, void> {
    for (const file of files) yield await this.#scratch.read(file);
  }
}
