// Fills a page of a list whose items are costly to find, and may be few among the places looked at.
import { sum, zip } from "../collections.ts";
import { fanOut } from "../protocol/fan-out.ts";

/** One place to look. Without `find` it only pays for what its list is about to read. */
export interface Look<Item, Place> {
  /** A page that starts here begins with this look. */
  place: Place;
  cost: number;
  find?(): Promise<Item | undefined>;
}

/** The looks of each run are made together. The page ends when it is full, or once it has spent its `budget`. */
export async function fillPage<Item, Place>(
  runs: AsyncIterable<Look<Item, Place>[]>,
  limit: number,
  budget: number,
): Promise<{ items: Item[]; next?: Place }> {
  const items: Item[] = [];
  let spent = 0;
  for await (const run of runs) {
    if (run[0] && spent >= budget) return { items, next: run[0].place };
    spent += sum(run, ({ cost }) => cost);
    for (const [{ place }, item] of zip(run, await fanOut(run, async (look) => look.find?.()))) {
      if (item === undefined) continue;
      if (items.length === limit) return { items, next: place };
      items.push(item);
    }
  }
  return { items };
}
