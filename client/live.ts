// A live view that outlasts its sockets. Each connection opens with a snapshot, so a gap loses nothing.
import { backoffMs, pause } from "./backoff.ts";
import { RostrumError } from "./errors.ts";
import { tokenOf, Transport, type Query, type TokenSource } from "./transport.ts";
import type { Entry, PlayerView } from "./types.ts";

export interface LiveView {
  top: Entry[];
  /** Null without `playerId`, or while that player has no standing. */
  player: PlayerView | null;
  /** Something is down, so `top` may be out of date. */
  stale?: boolean;
}

export interface LiveOptions {
  /** How many of the top entries to follow. Default 10. */
  limit?: number;
  playerId?: string;
  /** A player token, which a private mode needs. Default: the client's `token`. */
  token?: TokenSource;
  /** Receives the whole view after every change. */
  onView: (view: LiveView) => void;
  onConnection?: (isConnected: boolean) => void;
  /** The server refuses the subscription, which has ended. Without this, the error is an unhandled rejection. */
  onError?: (error: RostrumError) => void;
}

export interface Subscription {
  close: () => void;
}

type Message = ({ type: "snapshot" } & LiveView) | ({ type: "update" } & Partial<LiveView>);

/** A connection that lasted this long was healthy, so the backoff starts again. */
const HEALTHY_MS = 10_000;

export class LiveSubscription implements Subscription {
  readonly #transport: Transport;
  readonly #board: string;
  readonly #query: Query;
  readonly #options: LiveOptions;
  readonly #closed = new AbortController();
  readonly #signal: AbortSignal;

  constructor(transport: Transport, board: string, query: Query, options: LiveOptions) {
    this.#transport = transport;
    this.#board = board;
    this.#query = query;
    this.#options = options;
    const { signal } = transport.options;
    this.#signal = signal ? AbortSignal.any([signal, this.#closed.signal]) : this.#closed.signal;
    void this.#run();
  }

  readonly close = (): void => this.#closed.abort();

  async #run(): Promise<void> {
    const { token: source = this.#transport.options.token, onError } = this.#options;
    for (let failures = 0; !this.#signal.aborted; failures++) {
      // The token's own source may be down too: that is one more failed attempt.
      const token = await tokenOf(source).catch(() => null);
      if (token !== null) {
        const startedAt = Date.now();
        const wasLive = await this.#connect(token);
        if (wasLive && Date.now() - startedAt >= HEALTHY_MS) failures = 0;
        const refusal = wasLive ? undefined : await this.#refusal(token);
        if (refusal && !onError) throw refusal;
        if (refusal) return onError?.(refusal);
      }
      await pause(backoffMs(failures), this.#signal);
    }
  }

  /** Resolves once the socket has ended: true if it got as far as a snapshot. */
  #connect(token: string | undefined): Promise<boolean> {
    if (this.#signal.aborted) return Promise.resolve(false);
    const { limit, playerId, onView, onConnection } = this.#options;
    const url = this.#transport.url(`${this.#board}/live`, { ...this.#query, limit, player_id: playerId, token });
    const socket = new WebSocket(url.href.replace(/^http/, "ws"));

    return new Promise((resolve) => {
      let view: LiveView | undefined;
      let hasEnded = false;
      const end = (): void => {
        if (hasEnded) return;
        hasEnded = true;
        clearInterval(heartbeat);
        this.#signal.removeEventListener("abort", end);
        socket.close();
        resolve(view !== undefined);
        if (view && !this.#signal.aborted) onConnection?.(false);
      };
      // A network can drop a socket without telling either end, so one that stays silent after a ping is given up.
      let wasHeard = false;
      const heartbeat = setInterval(() => {
        if (!wasHeard) return end();
        wasHeard = false;
        socket.send("ping");
      }, this.#transport.options.timeoutMs ?? 30_000);
      this.#signal.addEventListener("abort", end);
      socket.addEventListener("close", end);
      socket.addEventListener("error", end);
      socket.addEventListener("message", (event) => {
        wasHeard = true;
        if (event.data === "pong") return;
        const message = JSON.parse(event.data as string) as Message;
        if (hasEnded || (message.type !== "snapshot" && message.type !== "update")) return;
        const isFirst = view === undefined;
        const { top = view?.top ?? [], player = view?.player ?? null } = message;
        view = { top, player, stale: (message.top ? message : view)?.stale };

        if (isFirst) onConnection?.(true);
        onView(view);
      });
    });
  }

  /** A WebSocket hides why its handshake failed, so the board is asked over HTTP with the same credential. */
  async #refusal(token: string | undefined): Promise<RostrumError | undefined> {
    const { url, fetch, timeoutMs } = this.#transport.options;
    const probe = new Transport({ url, fetch, timeoutMs, token, retries: 0, signal: this.#signal });
    try {
      await probe.json("GET", this.#board, { query: this.#query });
    } catch (error) {
      if (error instanceof RostrumError && !error.transient) return error;
    }
    return undefined;
  }
}
