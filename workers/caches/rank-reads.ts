import type { PlayerPage } from "../../shared/api/replies.ts";
import { batched } from "../../shared/reading/batched.ts";
import type { ClosedBoard } from "../../shared/reading/closed-board.ts";
import { LiveBoard } from "../../shared/reading/live-board.ts";
import { type PlayerBoard, playerPage } from "../../shared/reading/own-rank.ts";
import type { Source } from "../../shared/reading/source.ts";
import { Gatherer } from "../../shared/protocol/gather.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { BusyMeter } from "../../shared/protocol/busy-meter.ts";
import { ensure } from "../../shared/collections.ts";
import { GATHER, SHARD } from "../../shared/limits.ts";
import type { RangeMap } from "../../shared/ranking/range-map.ts";

interface Wanted {
  player: string;
  around: number;
}

/** The same for sources that can stand in for one another. An uncounted one has a new map for each read. */
function idOf({ map, asOf, uncounted }: Source): RangeMap | string {
  return uncounted ? `${asOf} ${map.ranges[0]?.id}` : map;
}

/** One call to each ledger concerned, and then one to each shard. Each read still fails or degrades on its own. */
async function readTogether(
  platform: Platform,
  board: LiveBoard,
  wanted: Wanted[],
): Promise<Promise<PlayerPage | undefined>[]> {
  const owns = board.ownOfEach(wanted.map(({ player }) => player));
  // Only reads that go on in the same turn can share a shard's call.
  await platform.deadline(Promise.allSettled(owns.values()), GATHER.stragglerMs).catch(() => {});
  const sources = new Map<RangeMap | string, Source>();
  const shared: PlayerBoard = {
    ranking: board.ranking,
    own: async (player) => owns.get(player),
    read: (read) => board.read((source) => read(ensure(sources, idOf(source), () => batched(source)))),
    histogramAfter: (error) => board.histogramAfter(error),
  };
  const now = platform.now();
  return wanted.map(({ player, around }) => playerPage(shared, player, around, now));
}

/**
 * Reads of players' own ranks. When there are many, those of one board share their calls, which spares the
 * objects just when they are nearest their limit. The calls begin after the last read has arrived,
 * so none gets an older answer than it would alone.
 */
export class RankReads {
  readonly #platform: Platform;
  readonly #gatherer: Gatherer<Wanted, PlayerPage | undefined>;
  readonly #busy = new BusyMeter(GATHER.busyReads, GATHER.busyMs);

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#gatherer = new Gatherer(platform, GATHER.entries);
  }

  /** Undefined if the player has no standing. */
  page(board: LiveBoard | ClosedBoard, player: string, around: number): Promise<PlayerPage | undefined> {
    const platform = this.#platform;
    const now = platform.now();
    if (!(board instanceof LiveBoard) || !this.#busy.note(now)) return playerPage(board, player, around, now);
    const entries = Math.max(GATHER.leastEntries, 2 * around + 2);
    const page = this.#gatherer.add(
      `${board.id}#${board.key}#${board.version}`,
      { player, around },
      entries,
      (wanted) => readTogether(platform, board, wanted),
    );
    // The runtime ends a request that waits on nothing of its own. This is past a shard's and a coordinator's deadlines.
    return platform.deadline(page, 3 * SHARD.callMs);
  }
}
