// A signed request stays valid for minutes, and a proxy or an eavesdropper may send it again. By then
// a later change may have been made, which the repeat must not undo. Scores need none of this: their
// identity already makes a repeat harmless.
import { REQUEST } from "../../../shared/limits.ts";
import { Problem } from "../../../shared/problem.ts";
import type { Signed } from "../../../shared/protocol/ledger.ts";
import type { Database } from "../../storage/database.ts";

/** Twice as long as a signature is accepted, since a ledger has a clock of its own. */
const REMEMBER_MS = 2 * REQUEST.clockSkewMs;

export interface SignedChange {
  make(): void;
  /** Whether things are as the change would leave them. */
  holds(): boolean;
}

export class Signatures {
  readonly #db: Database;
  /** Signatures are not in the log, so any from before a restore may have been used. */
  readonly #restoredAt: number;

  constructor(db: Database, restoredAt = -Infinity) {
    this.#db = db;
    this.#restoredAt = restoredAt;
  }

  /** Makes the change, unless this very request has made it before. Call it within the change's transaction. */
  once(signed: Signed | undefined, now: number, change: SignedChange): void {
    if (!signed) return change.make();
    const [expires, mac] = [signed.at + REMEMBER_MS, signed.mac];
    if (
      signed.at > this.#restoredAt &&
      !this.#db.first("SELECT 1 FROM signatures WHERE expires = ? AND mac = ?", expires, mac)
    ) {
      this.#db.run("DELETE FROM signatures WHERE expires < ?", now);
      this.#db.run("INSERT INTO signatures VALUES (?, ?)", expires, mac);
      return change.make();
    }
    if (change.holds()) return;
    // It may also be a new request, the same in every byte and signed in the same second. Clients retry a 429.
    throw new Problem(
      429,
      "repeated_signature",
      "this signature has been used, and a change made since: sign again",
      1,
    );
  }
}
