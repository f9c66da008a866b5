import { BOARD, LEDGER } from "../../shared/limits.ts";
import { backoff } from "../storage/alarm.ts";
import { errorFields } from "../../shared/protocol/platform.ts";
import type { Board } from "./board.ts";
import { tendGraves } from "./graves.ts";
import { nextReshape } from "./layout.ts";
import { LeaderWatch } from "./leader.ts";
import { announceSwap, startRebuild, stepRebuild } from "./rebuild.ts";
import { stepReshape } from "./reshape.ts";
import { outdated, sampleShards } from "./samples.ts";

interface Chore {
  name: string;
  /** When it has work, going by what is stored. */
  due: () => number;
  /** Returns how long to wait before its next step. */
  step: () => Promise<number>;
  notBefore: number;
  failures: number;
}

function whenever(hasWork: boolean): number {
  return hasWork ? 0 : Infinity;
}

/** The work of a coordinator's alarm. Each chore backs off on its own, so a dead shard cannot slow its own rebuild. */
export class Chores {
  readonly #board: Board;
  readonly #leader: LeaderWatch;
  readonly #chores: Chore[];
  #reportedAt = 0;
  #sampleAt = 0;

  constructor(board: Board) {
    this.#board = board;
    this.#leader = new LeaderWatch(board);
    const chore = (name: string, due: Chore["due"], step: Chore["step"]): Chore => ({
      name,
      due,
      step,
      notBefore: 0,
      failures: 0,
    });
    this.#chores = [
      chore(
        "rebuild",
        () => this.#rebuildDue(),
        () => this.#rebuild(),
      ),
      chore(
        "reshape",
        () => this.#reshapeDue(),
        () => this.#reshape(),
      ),
      chore(
        "sample",
        () => this.#sampleDue(),
        () => this.#sample(),
      ),
      chore(
        "graves",
        () => board.store.graveyard().due,
        () => tendGraves(board).then(() => 0),
      ),
    ];
  }

  /** Sampling waits a moment after the first report of a burst, to take in the rest. */
  noteReport(): void {
    this.#reportedAt = this.#board.platform.now();
    if (this.#sampleAt < this.#reportedAt - BOARD.sampleDelayMs)
      this.#sampleAt = this.#reportedAt + BOARD.sampleDelayMs;
  }

  due(): number {
    return Math.min(...this.#chores.map((chore) => Math.max(chore.due(), chore.notBefore)));
  }

  async step(): Promise<void> {
    const { id, platform } = this.#board;
    for (const chore of this.#chores) {
      if (Math.max(chore.due(), chore.notBefore) > platform.now()) continue;
      try {
        const wait = await chore.step();
        Object.assign(chore, { notBefore: platform.now() + wait, failures: 0 });
      } catch (error) {
        platform.log("chore_failed", { board: id, chore: chore.name, ...errorFields(error) });
        chore.notBefore = platform.now() + backoff(chore.failures++);
      }
    }
  }

  #rebuildDue(): number {
    const { rebuildWanted, next, announceFrom } = this.#board.layout;
    return whenever(rebuildWanted === true || next !== undefined || announceFrom !== undefined);
  }

  async #rebuild(): Promise<number> {
    const board = this.#board;
    const { layout } = board;
    if (layout.rebuildWanted) await startRebuild(board);
    if (layout.announceFrom !== undefined) await announceSwap(board, layout.announceFrom);
    if (!layout.next || layout.next.abandoned) return 0;
    return (await stepRebuild(board, layout.next)) ? 0 : LEDGER.sendIntervalMs;
  }

  #reshapeDue(): number {
    const { layout, platform } = this.#board;
    return whenever((layout.reshape ?? nextReshape(layout, platform.now())) !== undefined);
  }

  async #reshape(): Promise<number> {
    const { layout, platform, store } = this.#board;
    if (!layout.reshape) {
      layout.reshape = nextReshape(layout, platform.now());
      store.save();
    }
    if (layout.reshape) await stepReshape(this.#board, layout.reshape);
    return 0;
  }

  #sampleDue(): number {
    const { live } = this.#board.layout;
    if (live?.abandoned) return Infinity;
    return this.#leader.due || outdated(this.#board, live, true).length > 0 ? this.#sampleAt : Infinity;
  }

  async #sample(): Promise<number> {
    const now = this.#board.platform.now();
    const quiet = now - this.#reportedAt >= BOARD.sampleDelayMs;
    this.#sampleAt = quiet ? now : now + BOARD.sampleDelayMs;
    const { live } = this.#board.layout;
    await sampleShards(this.#board, live, outdated(this.#board, live, quiet));
    await this.#leader.check();
    return 0;
  }
}
