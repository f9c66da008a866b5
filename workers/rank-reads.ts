import { batched } from "../durable-objects/readers/batched.ts";
import type { ClosedBoard } from "../durable-objects/readers/closed-board.ts";
import { LiveBoard } from "../durable-objects/readers/live-board.ts";
import { pageAround, type PlayerPage, playerPage } from "../durable-objects/readers/own-rank.ts";
import { Gatherer } from "../durable-objects/runtime/gather.ts";
import type { Platform } from "../durable-objects/runtime/platform.ts";
import { GATHER } from "../shared/limits.ts";

interface Wanted {
  player: string;
  around: number;
}

/** One call to each ledger concerned, and then one to each shard. */
async function readTogether(board: LiveBoard, wanted: Wanted[]): Promise<(PlayerPage | undefined)[]> {
  const owns = await board.ownOfEach(wanted.map(({ player }) => player));
  return board.read((source) => {
    const together = batched(source);
    return Promise.all(owns.map(async (own, i) => own && pageAround(together, board.ranking, own, wanted[i]!.around)));
  });
}

/**
 * Reads of players' own ranks. In a rush, those of one board share their calls, which spares the
 * objects just when they are nearest their limit. The calls begin after the last read has arrived,
 * so none gets an older answer than it would alone.
 */
export class RankReads {
  readonly #platform: Platform;
  readonly #gatherer: Gatherer<Wanted, PlayerPage | undefined>;
  #periodEnd = 0;
  #reads = 0;
  #wasRush = false;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#gatherer = new Gatherer(platform, GATHER.reads);
  }

  /** Undefined if the player has no standing. */
  page(board: LiveBoard | ClosedBoard, player: string, around: number): Promise<PlayerPage | undefined> {
    const now = this.#platform.now();
    const alone = (): Promise<PlayerPage | undefined> => playerPage(board, player, around, now);
    if (!(board instanceof LiveBoard) || !this.#isRush(now)) return alone();
    const shared = this.#gatherer.add(`${board.id}#${board.version}`, { player, around }, 1, (wanted) =>
      readTogether(board, wanted),
    );
    // An object that is down must fail only the reads that need it.
    return this.#platform.deadline(shared, GATHER.patienceMs).catch(alone);
  }

  #isRush(now: number): boolean {
    if (now >= this.#periodEnd) {
      this.#wasRush = this.#reads > GATHER.rushReads && now < this.#periodEnd + GATHER.rushMs;
      this.#periodEnd = now + GATHER.rushMs;
      this.#reads = 0;
    }
    return ++this.#reads > GATHER.rushReads || this.#wasRush;
  }
}
