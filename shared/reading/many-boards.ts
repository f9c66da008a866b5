// Ranks on many open boards at once. A window's boards share its shards, so each shard is called once for all of them.
import type { Bytes } from "../bytes.ts";
import { ensure, itemAt, zip } from "../collections.ts";
import { fanOut } from "../protocol/fan-out.ts";
import type { Slice, SliceQuery } from "../protocol/shard.ts";
import { rangeOfKey } from "../ranking/range-map.ts";
import type { LiveBoard } from "./live-board.ts";
import { unavailable } from "./live-window.ts";
import { type Asked, type Placing, placingsOf } from "./ranks.ts";

export type BoardAsked = [board: LiveBoard, asked: Asked];

/** For boards that share a coordinator. */
function placingsInWindow(wanted: BoardAsked[]): Promise<Placing[]> {
  const [{ window }] = itemAt(wanted, 0);
  return window.read((view) => {
    if (view.value.health !== "sound") throw unavailable();
    const byShard = new Map<number, [prefix: Bytes, query: SliceQuery][]>();
    // This runs once the loop below has gathered every board's queries.
    const answered = Promise.resolve().then(async () => {
      const slices = await fanOut(byShard, ([id, queries]) => window.call(id, (shard) => shard.slicesAcross(queries)));
      return new Map(zip([...byShard.keys()], slices));
    });
    const placings = wanted.map(async ([board, asked]) => {
      const source = board.sourceIn(view);
      const placed = await placingsOf(source, board.ranking, [asked], async (queries): Promise<Slice[]> => {
        const places = queries.map((query) => {
          const { id } = rangeOfKey(source.map.ranges, query.at);
          return { id, place: ensure(byShard, id, () => []).push([board.prefix, query]) - 1 };
        });
        const answers = await answered;
        return places.map(({ id, place }) => itemAt(answers.get(id) ?? [], place));
      });
      return itemAt(placed, 0);
    });
    return Promise.all(placings);
  });
}

/** Answers in the same order. It throws if a shard that it needs is down, or while lost storage is rebuilt. */
export async function placingsAcross(wanted: BoardAsked[]): Promise<Placing[]> {
  const placings: Placing[] = [];
  const byWindow = Map.groupBy(wanted.entries(), ([, [board]]) => board.id);
  await fanOut(byWindow.values(), async (members) => {
    const found = await placingsInWindow(members.map(([, one]) => one));
    for (const [[place], placing] of zip(members, found)) placings[place] = placing;
  });
  return placings;
}
