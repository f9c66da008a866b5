import type { Database } from "../../storage/database.ts";

export interface Attachment {
  match: string;
  token: string;
  /** A closed board shows it, so only a void or an erasure removes it. */
  isKept: boolean;
}

const OF_PLAYER = "WHERE mode = ? AND player = ?";

/** Which score has which file, for one player in one mode. A score has several if a closed board shows an earlier one. */
export class Attachments {
  readonly #db: Database;
  readonly #key: [mode: string, player: string];

  constructor(db: Database, mode: string, player: string) {
    this.#db = db;
    this.#key = [mode, player];
  }

  /** Newest first. */
  of(match: string): Attachment[] {
    return this.#select("match = ? ORDER BY at DESC", match);
  }

  byToken(token: string): Attachment | undefined {
    return this.#select("token = ?", token)[0];
  }

  add({ match, token, isKept }: Attachment, at: number): void {
    const statement = "INSERT OR IGNORE INTO attachments VALUES (?, ?, ?, ?, ?, ?)";
    this.#db.run(statement, ...this.#key, match, token, at, Number(isKept));
  }

  keep(match: string, token: string): void {
    const statement = `UPDATE attachments SET kept = 1 ${OF_PLAYER} AND match = ? AND token = ? AND NOT kept`;
    this.#db.run(statement, ...this.#key, match, token);
  }

  delete(match: string, token: string): void {
    this.#db.run(`DELETE FROM attachments ${OF_PLAYER} AND match = ? AND token = ?`, ...this.#key, match, token);
  }

  #select(condition: string, value: string): Attachment[] {
    return this.#db
      .all<[string, string, number]>(
        `SELECT match, token, kept FROM attachments ${OF_PLAYER} AND ${condition}`,
        ...this.#key,
        value,
      )
      .map(([match, token, kept]) => ({ match, token, isKept: kept === 1 }));
  }
}
