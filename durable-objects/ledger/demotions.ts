import { type BoardId, parseAddress } from "../../shared/rules/board-id.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { unpackChanges } from "../../shared/ranking/records.ts";
import type { Draft } from "./books.ts";

/** Past this many, a demoted player's rank may be one too low until their change is applied. */
const MAX_DEMOTIONS = 20_000;

interface Demotion {
  board: BoardId;
  key: Bytes;
  /** The commit that deletes the key, or Infinity while that is parked. */
  commit: number;
}

/** The old keys of entries that have moved down, until the boards have deleted them. Kept only in memory. */
export class Demotions {
  readonly #byPlayer = new Map<string, Demotion>();

  oldKey(board: BoardId, player: string): Bytes | undefined {
    return this.#byPlayer.size === 0 ? undefined : this.#byPlayer.get(`${board}#${player}`)?.key;
  }

  add(demoted: Draft["demoted"], commit: number): void {
    for (const { board, player, key } of this.#byPlayer.size < MAX_DEMOTIONS ? demoted : []) {
      const known = this.#byPlayer.get(`${board}#${player}`);
      // The board still shows the oldest key that is not yet deleted.
      if (known) known.commit = Math.max(known.commit, commit);
      else this.#byPlayer.set(`${board}#${player}`, { board, key, commit });
    }
  }

  /** The deletes of these packed keys have been parked. */
  hold(address: string, packed: Bytes): void {
    if (this.#byPlayer.size > 0)
      this.moveTo(
        address,
        unpackChanges(packed).map(({ key }) => key),
        Infinity,
      );
  }

  /** The boards show every commit up to this one. */
  release(shown: number): void {
    for (const [entry, { commit }] of this.#byPlayer) if (commit <= shown) this.#byPlayer.delete(entry);
  }

  /** These keys' deletes now wait on another commit. */
  moveTo(address: string, keys: Bytes[], commit: number): void {
    const [{ board }, moved] = [parseAddress(address), new Set(keys)];
    for (const demotion of this.#byPlayer.values()) {
      if (demotion.board === board && moved.has(demotion.key)) demotion.commit = commit;
    }
  }
}
