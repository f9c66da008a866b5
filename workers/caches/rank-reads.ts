import type { PlayerPage } from "../../shared/api/replies.ts";
import { itemAt } from "../../shared/collections.ts";
import { RANK_READS, SHARD } from "../../shared/limits.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { batched, sameTurn } from "../../shared/reading/batched.ts";
import type { ClosedBoard } from "../../shared/reading/closed-board.ts";
import { LiveBoard } from "../../shared/reading/live-board.ts";
import { type PlayerBoard, playerPage } from "../../shared/reading/own-rank.ts";
import type { Bytes } from "../../shared/bytes.ts";
import type { SliceQuery } from "../../shared/protocol/shard.ts";

interface Read extends PromiseWithResolvers<PlayerPage | undefined> {
  board: LiveBoard;
  player: string;
  around: number;
}

/** Reads of one window's boards whose players are in one ledger. */
interface Group {
  reads: Read[];
  entries: number;
  /** A group whose first read has died never starts, so it must not take in others for ever. */
  closesAt: number;
}

/**
 * Reads of players' own ranks. A read goes at once, unless its ledger has yet to answer an earlier one. Those that
 * wait then share one call to the ledger and one to each shard. So the slower an object is, the fewer calls it gets.
 * The calls begin after the last read has arrived, so none gets an older answer than it would alone.
 */
export class RankReads {
  readonly #platform: Platform;
  /** Both by window and ledger: the newest call to that ledger, until it ends, and the group that waits for it. */
  readonly #calls = new Map<string, Promise<unknown>>();
  readonly #waiting = new Map<string, Group>();

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Undefined if the player has no standing. */
  page(board: LiveBoard | ClosedBoard, player: string, around: number): Promise<PlayerPage | undefined> {
    const platform = this.#platform;
    const now = platform.now();
    if (!(board instanceof LiveBoard)) return playerPage(board, player, around, now);
    const key = `${board.id}#${board.version}#${board.ledgerOf(player)}`;
    const read: Read = { board, player, around, ...Promise.withResolvers<PlayerPage | undefined>() };
    const entries = Math.max(RANK_READS.leastEntries, 2 * around + 2);

    const group = this.#waiting.get(key);
    if (!group || group.entries >= RANK_READS.entries || now > group.closesAt) {
      platform.background(this.#run(key, board, { reads: [read], entries, closesAt: now + RANK_READS.waitMs }));
      return read.promise;
    }
    group.reads.push(read);
    group.entries += entries;
    // In case the object that runs the group is reset. This is past a shard's and a coordinator's deadlines.
    return platform.deadline(read.promise, 3 * SHARD.callMs);
  }

  /** Each read still fails or degrades on its own. */
  async #run(key: string, board: LiveBoard, group: Group): Promise<void> {
    const ahead = this.#calls.get(key);
    if (ahead) {
      this.#waiting.set(key, group);
      await this.#platform.deadline(ahead, RANK_READS.waitMs).catch(() => {});
      if (this.#waiting.get(key) === group) this.#waiting.delete(key);
    }

    const call = board.ownOfEach(group.reads.map((read) => [read.board.key, read.player]));
    const done = (): boolean => this.#calls.get(key) === call && this.#calls.delete(key);
    this.#calls.set(key, call);
    call.then(done, done);
    const ask = sameTurn((id, queries: [Bytes, SliceQuery][]) =>
      board.window.call(id, (shard) => shard.slicesAcross(queries)),
    );
    const shared = (theirs: LiveBoard, place: number): PlayerBoard => ({
      ranking: theirs.ranking,
      own: async () => (await call)[place],
      read: (read) =>
        theirs.read((source) =>
          read(batched(source, (index, query) => ask(itemAt(source.map.ranges, index).id, [theirs.prefix, query]))),
        ),
      histogramAfter: (error) => theirs.histogramAfter(error),
    });
    const now = this.#platform.now();
    await Promise.all(
      group.reads.map(({ board: theirs, player, around, resolve, reject }, place) =>
        playerPage(shared(theirs, place), player, around, now).then(resolve, reject),
      ),
    );
  }
}
