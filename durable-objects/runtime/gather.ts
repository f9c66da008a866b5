import { GATHER } from "../../shared/limits.ts";
import type { Platform } from "./platform.ts";

interface Group<Item, Answer> {
  items: Item[];
  waiters: PromiseWithResolvers<Answer>[];
  size: number;
}

/** Answers in the order of the items. An answer that is a promise settles on its own. */
type Work<Item, Answer> = (items: Item[]) => Answer[] | Promise<Promise<Answer>[]>;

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

  /** The first `work` of a group runs for all its items. */
  add(key: string, item: Item, size: number, work: Work<Item, Answer>): Promise<Answer> {
    const group = this.#open.get(key) ?? this.#start(key, work);
    // Each request has a promise of its own, since the runtime is slow to let one wait on another's.
    const waiter = Promise.withResolvers<Answer>();
    group.items.push(item);
    group.waiters.push(waiter);
    group.size += size;
    if (group.size >= this.#most) this.#open.delete(key);
    return waiter.promise;
  }

  #start(key: string, work: Work<Item, Answer>): Group<Item, Answer> {
    const group: Group<Item, Answer> = { items: [], waiters: [], size: 0 };
    this.#open.set(key, group);
    // Other requests may be waiting on it, so it must outlive the one that started it.
    this.#platform.background(this.#run(key, group, work));
    return group;
  }

  async #run(key: string, group: Group<Item, Answer>, work: Work<Item, Answer>): Promise<void> {
    try {
      await this.#platform.sleep(GATHER.ms);
      if (this.#open.get(key) === group) this.#open.delete(key);
      const answers = await work(group.items);
      await Promise.all(
        group.waiters.map(({ resolve, reject }, i) => Promise.resolve(answers[i]!).then(resolve, reject)),
      );
    } catch (error) {
      for (const { reject } of group.waiters) reject(error);
    }
  }
}
