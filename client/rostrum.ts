import { Admin } from "./admin.ts";
import { inBatches } from "./batches.ts";
import { Board } from "./board.ts";
import { RostrumError } from "./errors.ts";
import { route, Transport, type ClientOptions } from "./transport.ts";
import type { BatchResult, Guest, ModeWithWindows, PlayerStanding, PlayerToken, Receipt, Score } from "./types.ts";

export interface SubmitOptions {
  /** Answer once the boards show the score, with its ranks. */
  wait?: boolean;
}

export class Rostrum {
  readonly admin: Admin;
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
    this.admin = new Admin(this.#transport);
  }

  /** Resolves once the score is on disk. If a reply is lost, the retry answers `duplicate: true`. */
  submit(score: Score, { wait }: SubmitOptions = {}): Promise<Receipt> {
    return this.#transport.json("POST", "/v1/scores", { query: { wait }, body: score });
  }

  /** Sends any number of scores in batches. One result for each, in order: a refused score does not throw. */
  async submitAll(
    scores: Iterable<Score> | AsyncIterable<Score>,
    { wait }: SubmitOptions = {},
  ): Promise<BatchResult[]> {
    const results: BatchResult[] = [];
    for await (const batch of inBatches(scores)) {
      const call = { query: { wait }, body: { scores: batch } };
      const reply = await this.#transport.json<{ results: BatchResult[] }>("POST", "/v1/scores/batch", call);
      results.push(...reply.results);
    }
    return results;
  }

  /** `window` is a concrete key, such as "all-time" or "daily-2026-10-16". `segment` is like "region:eu". */
  board(mode: string, window: string, segment?: string): Board {
    return new Board(this.#transport, { mode, window, segment });
  }

  /** The mode's settings, and the windows that contain `at` (default: now). */
  mode(mode: string, { at }: { at?: string } = {}): Promise<ModeWithWindows> {
    return this.#transport.json("GET", route`/v1/modes/${mode}`, { query: { at } });
  }

  /** The key of the window running now, by the server's clock and the mode's time zone. */
  async currentWindow(mode: string, period: "daily" | "weekly" | "monthly"): Promise<string> {
    const { current, windows } = await this.mode(mode);
    const key = windows.includes(period) && current.find((window) => window.key.startsWith(`${period}-`))?.key;
    if (key) return key;
    throw new RostrumError(`Mode ${mode} has no ${period} window.`, { status: 404, code: "unknown_window" });
  }

  async rename(playerId: string, name: string): Promise<void> {
    await this.#transport.json("PUT", route`/v1/players/${playerId}`, { body: { name } });
  }

  async setFriends(playerId: string, ids: readonly string[]): Promise<void> {
    await this.#transport.json("PUT", route`/v1/players/${playerId}/friends`, { body: { ids } });
  }

  async standings(playerId: string, { mode }: { mode?: string } = {}): Promise<PlayerStanding[]> {
    const path = route`/v1/players/${playerId}/standings`;
    return (await this.#transport.json<{ standings: PlayerStanding[] }>("GET", path, { query: { mode } })).standings;
  }

  /** A token for a game's server to hand to that player's device. With `mode`, it covers that mode alone. */
  playerToken(playerId: string, scope?: { mode: string }): Promise<PlayerToken> {
    return this.#transport.json("POST", route`/v1/players/${playerId}/token`, { body: scope });
  }

  /** A new player and their token, on a mode that takes guests. Keep both on the device. */
  createGuest(mode: string): Promise<Guest> {
    return this.#transport.json("POST", route`/v1/modes/${mode}/guests`, { repeatable: false });
  }
}
