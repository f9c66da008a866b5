import type { Claim } from "../../../shared/protocol/competitions.ts";
import type { Reward } from "../../../shared/rules/mode.ts";
import type { Database } from "../../storage/database.ts";

type Row = [player: string, window: string, level: string, id: string, reward: string, revision: number];

const COLUMNS = "player, window, level, id, reward, revision";

function claimOf([player, window, level, id, reward, revision]: Row): [string, Claim] {
  return [player, { window, level: level || undefined, id, reward: JSON.parse(reward) as Reward, revision }];
}

/** The rewards that have been claimed: at most one for each player and board. */
export class ClaimStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** On any level, unless one is named. */
  find(mode: string, players: string[], windows: string[], level?: string): [player: string, Claim][] {
    const query = `SELECT ${COLUMNS.replace("id", "claims.id")} FROM json_each(?) AS p CROSS JOIN json_each(?) AS w
      CROSS JOIN claims ON mode = ? AND player = p.value AND window = w.value`;
    const values = [JSON.stringify(players), JSON.stringify(windows), mode];
    const rows =
      level === undefined
        ? this.#db.all<Row>(query, ...values)
        : this.#db.all<Row>(`${query} AND level = ?`, ...values, level);
    return rows.map(claimOf);
  }

  allOf(mode: string, player: string): Claim[] {
    const rows = this.#db.all<Row>(`SELECT ${COLUMNS} FROM claims WHERE mode = ? AND player = ?`, mode, player);
    return rows.map((row) => claimOf(row)[1]);
  }

  /** The first stands. */
  save(mode: string, player: string, { window, level = "", id, reward, revision }: Claim): void {
    const statement = "INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?)";
    this.#db.run(statement, mode, player, window, level, id, JSON.stringify(reward), revision);
  }
}
