import { RostrumError } from "./errors.ts";
import { LiveSubscription, type LiveOptions, type Subscription } from "./live.ts";
import { pages } from "./pages.ts";
import { route, type Query, type Transport } from "./transport.ts";
import type { BoardSummary, Entry, FriendEntry, Histogram, PlayerView, RankOfScore, TopPage } from "./types.ts";

export interface BoardAddress {
  mode: string;
  window: string;
  /** Such as "region:eu". */
  segment?: string;
}

/** The reads of one board. Making one sends nothing. */
export class Board {
  readonly #transport: Transport;
  readonly #path: string;
  readonly #query: Query;

  constructor(transport: Transport, { mode, window, segment }: BoardAddress) {
    this.#transport = transport;
    this.#path = route`/v1/boards/${mode}/${window}`;
    this.#query = { segment };
  }

  summary(): Promise<BoardSummary> {
    return this.#get("");
  }

  top(options: { limit?: number; offset?: number; cursor?: string } = {}): Promise<TopPage> {
    return this.#get("/top", options);
  }

  /** Every entry, best first. On an open board this is not a snapshot. */
  async *entries({ pageSize = 1000 }: { pageSize?: number } = {}): AsyncGenerator<Entry> {
    for await (const page of pages((cursor) => this.top({ limit: pageSize, cursor }))) yield* page.entries;
  }

  /** The player's entry and neighbours, or null if they have no standing here. */
  async player(playerId: string, options: { around?: number } = {}): Promise<PlayerView | null> {
    try {
      return await this.#get(route`/players/${playerId}`, options);
    } catch (error) {
      if (error instanceof RostrumError && error.code === "not_ranked") return null;
      throw error;
    }
  }

  /** The rank that a score would have. */
  rank(score: number | string, options: { approximate?: boolean } = {}): Promise<RankOfScore> {
    return this.#get("/rank", { score, ...options });
  }

  histogram(): Promise<Histogram> {
    return this.#get("/histogram");
  }

  /** The player among `ids`, or among their stored friends. */
  async friends(playerId: string, ids?: readonly string[]): Promise<FriendEntry[]> {
    // No `id` at all would ask for the stored list, so an empty one is sent as the player alone.
    const id = ids?.length === 0 ? [playerId] : ids;
    return (await this.#get<{ entries: FriendEntry[] }>("/friends", { player_id: playerId, id })).entries;
  }

  /** The whole board as bytes. `revision` picks an earlier revision of a closed board. */
  export(options: { format: "csv" | "ndjson"; revision?: number }): Promise<ReadableStream<Uint8Array>> {
    return this.#transport.stream(`${this.#path}/export`, { ...this.#query, ...options });
  }

  /** Follows the top, and a player if given, reconnecting until it is closed or refused. */
  subscribe(options: LiveOptions): Subscription {
    return new LiveSubscription(this.#transport, this.#path, this.#query, options);
  }

  #get<Reply>(path: string, query?: Query): Promise<Reply> {
    return this.#transport.json("GET", this.#path + path, { query: { ...this.#query, ...query } });
  }
}
