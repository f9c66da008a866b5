// Finds a score in a very long history by its match, where a search would otherwise read every block.
// It costs two written rows for each score, so only a player with LEDGER.indexedScores has one.
import type { ScoreCursor } from "../../../shared/protocol/ledger.ts";
import type { Score } from "../../../shared/rules/score.ts";
import type { Database } from "../../storage/database.ts";

const OF_PLAYER = "FROM matches WHERE mode = ? AND player = ?";

/** One player's, in one mode. */
export class MatchIndex {
  readonly #db: Database;
  readonly #key: [mode: string, player: string];

  constructor(db: Database, mode: string, player: string) {
    this.#db = db;
    this.#key = [mode, player];
  }

  /** Where those of the matches that are here lie in the history. */
  find(matches: Set<string>): ScoreCursor[] {
    const query = `SELECT ended_at, match ${OF_PLAYER} AND match = ?`;
    return [...matches].flatMap((match) => this.#db.all<ScoreCursor>(query, ...this.#key, match));
  }

  /** As `find`, for up to `limit` matches with a prefix that ends in an ASCII character. */
  startingWith(prefix: string, limit: number): ScoreCursor[] {
    const end = prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
    const query = `SELECT ended_at, match ${OF_PLAYER} AND match >= ? AND match < ? LIMIT ?`;
    return this.#db.all(query, ...this.#key, prefix, end, limit);
  }

  add(scores: Score[]): void {
    for (const { match, endedAt } of scores)
      this.#db.run("INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?)", ...this.#key, match, endedAt);
  }

  remove(scores: Score[]): void {
    for (const { match } of scores) this.#db.run(`DELETE ${OF_PLAYER} AND match = ?`, ...this.#key, match);
  }

  clear(): void {
    this.#db.run(`DELETE ${OF_PLAYER}`, ...this.#key);
  }
}
