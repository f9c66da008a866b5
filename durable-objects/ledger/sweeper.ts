import { LEDGER } from "../../shared/limits.ts";
import type { Database } from "../storage/database.ts";
import type { Books } from "./books.ts";
import { forgetExpired } from "./history.ts";

interface Sweep {
  at: number;
  after: [mode: string, player: string];
}

/**
 * Walks every career once a day to forget expired scores. An index by expiry would find them
 * directly, but would cost two written rows per score, and a row read costs a thousandth of one.
 */
export class Sweeper {
  readonly #db: Database;
  #sweep: Sweep;

  constructor(db: Database, now: number) {
    this.#db = db;
    const stored = db.get<Sweep>("sweep");
    this.#sweep = stored ?? { at: now + LEDGER.sweepMs, after: ["", ""] };
    if (!stored) db.set("sweep", this.#sweep);
  }

  get due(): number {
    return this.#sweep.at;
  }

  get after(): Sweep["after"] {
    return this.#sweep.after;
  }

  step(books: Books): void {
    const rows = books.stores.players.dueTimes(this.#sweep.after);
    let { after } = this.#sweep;
    let work = 0;
    for (const [modeId, player, due] of rows) {
      const mode = books.stores.modes.get(modeId);
      // A replay and a restore each count on the same scores staying remembered throughout.
      const paused = !mode || mode.deleted === true || mode.restoring === true || mode.nextRules !== undefined;
      if (!paused && due !== null && due <= books.now) work += forgetExpired(books.account(mode, player), books.now);
      // An account that used up the step may have more to forget, and is visited again.
      if (work >= LEDGER.scanRows) break;
      after = [modeId, player];
    }
    const finished = work < LEDGER.scanRows && rows.length < LEDGER.scanRows;
    this.#sweep = finished ? { at: books.now + LEDGER.sweepMs, after: ["", ""] } : { at: books.now, after };
    this.#db.set("sweep", this.#sweep);
  }
}
