import { createHmac } from "node:crypto";
import type { Tombstone } from "../../../shared/protocol/events.ts";
import { slotOf } from "../../../shared/rules/ledger-map.ts";
import type { Database } from "../../storage/database.ts";

/** What was erased: a player, their ban in a mode, or one of their matches there. */
export type Erased = [player: string] | [player: string, mode: string] | [player: string, mode: string, match: string];

/** A claim takes the place of a match, behind a character that no match has. */
export function erasedClaim(player: string, mode: string, board: string): Erased {
  return [player, mode, `\x02${board}`];
}

/** Keyed hashes that let a ledger recognise an erased id without holding it. */
export class Tombstones {
  readonly #db: Database;
  readonly #salt: string;
  /** Spares every new player a hash until the first erasure. */
  #any: boolean;

  constructor(db: Database, salt: string) {
    this.#db = db;
    this.#salt = salt;
    this.#any = db.first("SELECT 1 FROM tombstones LIMIT 1") !== undefined;
  }

  erasedAt(...erased: Erased): number | undefined {
    if (!this.#any) return undefined;
    return this.#db.first<[number]>("SELECT at FROM tombstones WHERE hash = ?", this.#hash(erased))?.[0];
  }

  make(erased: Erased, at: number): Tombstone {
    return { type: "erased", at, hash: this.#hash(erased), slot: slotOf(erased[0]) };
  }

  save({ hash, at }: Tombstone): void {
    this.#db.run("INSERT INTO tombstones VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = max(at, ?2)", hash, at);
    this.#any = true;
  }

  #hash(erased: Erased): string {
    return createHmac("sha256", this.#salt).update(JSON.stringify(erased)).digest("hex").slice(0, 32);
  }
}
