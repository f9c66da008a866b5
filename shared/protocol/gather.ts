import { GATHER } from "../limits.ts";
import type { Platform } from "./platform.ts";

/** Has a group wait until its items' sizes add up to `enough`, but for `ms` at most. */
export interface Wait {
  enough: number;
  ms: number;
}

interface Group<Item, Answer> {
  items: Item[];
  waiters: PromiseWithResolvers<Answer>[];
  size: number;
  wait: (Wait & PromiseWithResolvers<void>) | undefined;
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

  /** The first item's `work` and `limits` hold for its whole group. */
  add(key: string, item: Item, size: number, work: Work<Item, Answer>, limits?: Wait): Promise<Answer> {
    const group = this.#open.get(key) ?? this.#start(key, work, limits && size < limits.enough ? limits : undefined);
    // Each request has a promise of its own, since the runtime is slow to let one wait on another's.
    const waiter = Promise.withResolvers<Answer>();
    group.items.push(item);
    group.waiters.push(waiter);
    group.size += size;
    if (group.size >= this.#most) this.#open.delete(key);
    if (group.wait && group.size >= group.wait.enough) group.wait.resolve();
    return waiter.promise;
  }

  #start(key: string, work: Work<Item, Answer>, limits: Wait | undefined): Group<Item, Answer> {
    const wait = limits && { ...limits, ...Promise.withResolvers<void>() };
    const group: Group<Item, Answer> = { items: [], waiters: [], size: 0, wait };
    this.#open.set(key, group);
    // Other requests may be waiting on it, so it must outlive the one that started it.
    this.#platform.background(this.#run(key, group, work));
    return group;
  }

  /** Even with enough it waits a turn, so that the further behind the object is, the more its groups take in. */
  #gather({ wait }: Group<Item, Answer>): Promise<void> {
    const turn = (): Promise<void> => this.#platform.sleep(GATHER.ms);
    return wait ? this.#platform.deadline(wait.promise, wait.ms).then(turn, () => {}) : turn();
  }

  async #run(key: string, group: Group<Item, Answer>, work: Work<Item, Answer>): Promise<void> {
    try {
      await this.#gather(group);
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
