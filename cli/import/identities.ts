// Gives each row its identity, so that importing a file again changes nothing.
//
// A row with no match_id gets one from its values as parsed, never from its position or spelling: the same scores
// saved another way, sorted or appended to keep their ids. Changing this derivation would make old files count twice.
import { hash } from "node:crypto";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { ImportedScore } from "../../client/index.ts";
import { invalid } from "../../shared/problem.ts";
import { rowProblem, type Context } from "./row-reader.ts";
import type { Row } from "./table.ts";

interface Sighting {
  line: number;
  value: string;
  times: number;
}

function digest(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url").slice(0, 22);
}

function sorted(record: Record<string, unknown> = {}): [string, unknown][] {
  return Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
}

export class Identities {
  // An unnamed database spills to a temporary file, so memory does not grow with the import.
  readonly #database = new DatabaseSync("");
  readonly #insert: StatementSync;
  readonly #repeat: StatementSync;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.#database.exec(`
      PRAGMA journal_mode = OFF;
      PRAGMA cache_size = -65536;
      CREATE TABLE seen (key TEXT PRIMARY KEY, line INTEGER, value TEXT, times INTEGER) WITHOUT ROWID;
      BEGIN`);
    // Two statements, because RETURNING is slow and most keys are new.
    this.#insert = this.#database.prepare("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, 1)");
    this.#repeat = this.#database.prepare(
      "UPDATE seen SET times = times + 1 WHERE key = ? RETURNING line, value, times",
    );
  }

  /** The row's match_id, or undefined if the row only repeats an earlier one. Rows must come in the file's order. */
  matchId(row: Row, score: ImportedScore): string | undefined {
    const id = row.values.match_id === undefined ? this.#derive(row, score) : this.#checkGiven(row, score);
    if (id !== undefined && score.ended_at === undefined && this.#context.mode.operator === "latest") {
      const first = this.#see(digest("player", score.player_id), row.line);
      if (first.times > 1)
        throw rowProblem(`line ${first.line} has this player too; ended_at must say which is latest`);
    }
    return id;
  }

  close(): void {
    this.#database.close();
  }

  #checkGiven({ line }: Row, { player_id, match_id, score, tiebreakers }: ImportedScore): string | undefined {
    const value = JSON.stringify([score, sorted(tiebreakers)]);
    const first = this.#see(digest("match", player_id, match_id), line, value);
    if (first.times === 1) return match_id;
    if (first.value === value) return undefined;
    throw invalid("match_id", match_id, `line ${first.line} gives this player another score in that match`);
  }

  #derive(
    { line, text }: Row,
    { player_id, score, ended_at, tiebreakers, segments }: ImportedScore,
  ): string | undefined {
    const { mode, options } = this.#context;
    const when = ended_at ?? options.window?.toSorted();
    const id = `import-${digest(options.source ?? "", player_id, score, when, sorted(tiebreakers), sorted(segments))}`;
    // Only in a sum does it matter whether equal scores are one match or several.
    if (mode.operator !== "sum") return this.#see(id, line).times === 1 ? id : undefined;

    const twin = options.repeats === "count" ? undefined : this.#see(digest("row", text), line);
    if (twin && twin.times > 1) {
      if (options.repeats === "skip") return undefined;
      throw rowProblem(
        `it is identical to line ${twin.line}; add --repeats count if it is another match, or --repeats skip`,
      );
    }
    const { times } = this.#see(id, line);
    return times === 1 ? id : `${id}-${times}`;
  }

  /** Counts a key, and returns what its first sighting held. */
  #see(key: string, line: number, value: string = ""): Sighting {
    if (this.#insert.run(key, line, value).changes === 1) return { line, value, times: 1 };
    return this.#repeat.get(key) as unknown as Sighting;
  }
}
