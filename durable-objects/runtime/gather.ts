import { GATHER } from "../../shared/limits.ts";
import type { Platform } from "./platform.ts";

interface Group<Item, Answer> {
  items: Item[];
  size: number;
  answers: Promise<Answer[]>;
}

/** Has requests that arrive within a moment of each other share one piece of work: a call, or a commit. */
export class Gatherer<Item, Answer> {
  readonly #platform: Platform;
  readonly #most: number;
  readonly #open = new Map<string, Group<Item, Answer>>();

  /** A group takes no more once its items' sizes add up to `most`. */
  constructor(platform: Platform, most: number) {
    this.#platform = platform;
    this.#most = most;
  }

  /** The first `work` of a group runs for all its items, and answers in their order. */
  async add(
    key: string,
    item: Item,
    size: number,
    work: (items: Item[]) => Answer[] | Promise<Answer[]>,
  ): Promise<Answer> {
    const group = this.#open.get(key) ?? this.#start(key, work);
    const place = group.items.push(item) - 1;
    group.size += size;
    if (group.size >= this.#most) this.#open.delete(key);
    return (await group.answers)[place]!;
  }

  #start(key: string, work: (items: Item[]) => Answer[] | Promise<Answer[]>): Group<Item, Answer> {
    const items: Item[] = [];
    const answers = this.#platform.sleep(GATHER.ms).then(() => {
      if (this.#open.get(key) === group) this.#open.delete(key);
      return work(items);
    });
    // Other requests may be waiting on it, so it must outlive the one that started it.
    this.#platform.background(answers.catch(() => {}));
    const group = { items, size: 0, answers };
    this.#open.set(key, group);
    return group;
  }
}
