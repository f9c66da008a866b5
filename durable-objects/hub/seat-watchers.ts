// How a ledger tells the viewers of a league that the player whom they follow has been seated.
import { seatTopic } from "../../shared/protocol/hub.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { Watchers } from "./watchers.ts";

export class SeatWatchers {
  readonly #watchers: Watchers;

  constructor(sql: SqlStorage, platform: Platform) {
    // No alarm: if the quick retries fail too, or a split moves the player, the hub's own check finds the seat.
    this.#watchers = new Watchers(sql, platform, { notify: (hub) => platform.hub(hub).changed("board"), arm() {} });
  }

  /** In the same turn as the player's seats are read. False if there is no room, and the hub must poll. */
  add(modeId: string, player: string, hub: string): boolean {
    return this.#watchers.add(seatTopic(modeId, player), hub);
  }

  /** Once their seats can be read. It costs nothing while no hub watches. */
  tell(modeId: string, players: string[]): void {
    this.#watchers.tell(() => players.map((player) => seatTopic(modeId, player)));
  }

  /** For a ledger that wipes its storage. */
  forget(): void {
    this.#watchers.forget();
  }
}
