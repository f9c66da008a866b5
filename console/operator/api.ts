// The client, plus single pages of the two lists that it only iterates.
import { type Ban, type RememberedScore, Rostrum } from "../../client/index.ts";
import { route, Transport } from "../../client/transport.ts";

const PAGE_ROWS = 25;

export interface ScorePage {
  banned: boolean;
  scores: RememberedScore[];
  next_cursor: string | null;
}

export interface BanPage {
  bans: Ban[];
  next_cursor: string | null;
}

export class Api extends Rostrum {
  readonly #transport: Transport;

  /** `onRefused` is called when the server does not accept the key, as after it is changed. */
  constructor(adminKey: string, onRefused?: () => void) {
    const send = async (url: string, init: RequestInit): Promise<Response> => {
      // Past the browser's cache, so that a change shows as soon as it is made.
      const response = await fetch(url, { ...init, cache: "no-store" });
      if (response.status === 401) onRefused?.();
      return response;
    };
    const options = { url: location.origin, adminKey, retries: 1, fetch: send };
    super(options);
    this.#transport = new Transport(options);
  }

  scorePage(mode: string, playerId: string, cursor: string | undefined): Promise<ScorePage> {
    return this.#transport.json("GET", route`/v1/modes/${mode}/players/${playerId}/scores`, {
      query: { cursor, limit: PAGE_ROWS },
    });
  }

  banPage(mode: string, cursor: string | undefined): Promise<BanPage> {
    return this.#transport.json("GET", route`/v1/modes/${mode}/bans`, { query: { cursor, limit: PAGE_ROWS } });
  }
}
