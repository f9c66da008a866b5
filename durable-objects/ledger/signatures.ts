// A signed request stays valid for minutes, and a proxy or an eavesdropper may send it again. By then
// a later change may have been made, which the repeat must not undo. Scores need none of this: their
// identity already makes a repeat harmless.
import { Problem } from "../../shared/problem.ts";
import type { Database } from "../runtime/database.ts";

export interface Signed {
  mac: string;
  /** When the signature stops being accepted. */
  expires: number;
}

export interface SignedChange {
  make(): void;
  /** Whether things are as the change would leave them. */
  holds(): boolean;
}

export class Signatures {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Makes the change, unless this very request has made it before. Call it within the change's transaction. */
  once(signed: Signed | undefined, now: number, change: SignedChange): void {
    if (!signed) return change.make();
    const { expires, mac } = signed;
    if (!this.#db.first("SELECT 1 FROM signatures WHERE expires = ? AND mac = ?", expires, mac)) {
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
