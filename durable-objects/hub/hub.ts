import { hash } from "node:crypto";
import { DurableObject } from "cloudflare:workers";
import { ensure } from "../../shared/collections.ts";
import { LIVE } from "../../shared/limits.ts";
import { Problem } from "../../shared/problem.ts";
import { directoryOf } from "../readers/directory.ts";
import type { BoardAddress } from "../readers/live-board.ts";
import { Alarm } from "../runtime/alarm.ts";
import { type Env, platformOf } from "../runtime/cloudflare.ts";
import { type Platform, reason } from "../runtime/platform.ts";
import { feedOf, type OwnView, type Top } from "./feed.ts";
import { BOARD_GONE, endingOf, type Viewer } from "./viewer.ts";

/** The answer of a hub that has all the viewers it can take. */
export const HUB_FULL = 429;

/** What a socket was last sent. A hub that has lost its memory sends every part once more. */
interface Sent {
  viewer: Viewer;
  top?: string;
  player?: string;
  /** The board's signature when the player's page was read. */
  playerAt?: string;
}

function digest(text: string): string {
  return hash("sha1", text, "base64");
}

/** Some of one board's live viewers. Its alarm polls the board while it has any, and then stops. */
export class Hub extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #alarm: Alarm;
  readonly #sent = new WeakMap<WebSocket, Sent>();
  /** The top part of a message, and its digest, for each limit. */
  readonly #rendered = new WeakMap<Top, Map<number, [text: string, digest: string]>>();
  #joining = 0;
  #lastSignature = "";
  #changedAt = 0;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = platform;
    this.#alarm = new Alarm(ctx.storage, platform, `hub ${ctx.id.name}`);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  /** Only the Worker calls this, with a viewer that it has authorised. */
  override async fetch(request: Request): Promise<Response> {
    if (this.ctx.getWebSockets().length + this.#joining >= LIVE.hubViewers)
      return new Response(null, { status: HUB_FULL });
    const viewer = JSON.parse(new URL(request.url).searchParams.get("viewer")!) as Viewer;
    const sent: Sent = { viewer };
    this.#joining++;
    try {
      const address = await this.#addressOf(viewer);
      if (!address) return new Response(null, { status: 404 });
      const feed = feedOf(this.#platform);
      const { player, around } = viewer;
      const [top, [own]] = await Promise.all([
        feed.top(address),
        player === undefined ? [] : feed.own(address, [{ player, around }]),
      ]);
      const { 0: client, 1: socket } = new WebSocketPair();
      this.ctx.acceptWebSocket(socket);
      socket.serializeAttachment(viewer);
      this.#sent.set(socket, sent);
      socket.send(`{"type":"snapshot"${this.#changedParts(sent, top, own ?? { signature: "", page: null })}}`);
      this.#alarm.by(this.#platform.now() + LIVE.busyPollMs);
      return new Response(null, { status: 101, webSocket: client });
    } finally {
      this.#joining--;
    }
  }

  /** Viewers have nothing to say, and each message would be a billed request. */
  override webSocketMessage(socket: WebSocket): void {
    socket.close(1003, 'only "ping" may be sent');
  }

  /** The runtime answers the close, and the next poll finds the socket gone. */
  override webSocketClose(): void {}

  override alarm(): Promise<void> {
    const started = this.#platform.now();
    const next = (): number => started + (started - this.#changedAt < LIVE.busyMs ? LIVE.busyPollMs : LIVE.idlePollMs);
    return this.#alarm.ring(
      () => this.#poll(),
      () => (this.#sockets().length > 0 ? next() : Infinity),
    );
  }

  #sockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }

  #sentTo(socket: WebSocket): Sent {
    if (!this.#sent.has(socket)) this.#sent.set(socket, { viewer: socket.deserializeAttachment() as Viewer });
    return this.#sent.get(socket)!;
  }

  async #addressOf({ modeId, window, segment }: Viewer): Promise<BoardAddress | undefined> {
    const mode = await directoryOf(this.#platform).modeById(modeId);
    return mode && !mode.deleted ? { mode, window, segment } : undefined;
  }

  async #poll(): Promise<void> {
    const [first] = this.#sockets();
    if (!first) return;
    const address = await this.#addressOf(this.#sentTo(first).viewer);
    for (const socket of this.#sockets()) {
      const { viewer } = this.#sentTo(socket);
      const ending = address
        ? await endingOf(viewer, address.mode, directoryOf(this.#platform), this.#platform.now())
        : BOARD_GONE;
      if (ending) socket.close(...ending);
    }
    try {
      if (address) await this.#update(address);
    } catch (error) {
      // Not a failure of the alarm, whose backoff would leave expired tokens unchecked.
      if (error instanceof Problem && error.refusal.status < 500)
        for (const socket of this.#sockets()) socket.close(...BOARD_GONE);
      else this.#platform.log("live_failed", { hub: this.ctx.id.name, error: reason(error) });
    }
  }

  async #update(address: BoardAddress): Promise<void> {
    const feed = feedOf(this.#platform);
    const sockets = this.#sockets();
    const top = await feed.top(address);
    if (top.signature !== this.#lastSignature)
      [this.#lastSignature, this.#changedAt] = [top.signature, this.#platform.now()];
    const { following = [], watching = [] } = Object.groupBy(sockets, (socket) => {
      const { viewer, playerAt } = this.#sentTo(socket);
      return viewer.player !== undefined && playerAt !== top.signature ? "following" : "watching";
    });
    for (const socket of watching) this.#send(socket, top);
    const followed = following
      .map((socket) => this.#sentTo(socket).viewer)
      .map(({ player, around }) => ({ player: player!, around }));
    let own: OwnView[] = [];
    try {
      if (followed.length > 0) own = await feed.own(address, followed);
    } finally {
      // A shard that is down far below must not freeze their top.
      following.forEach((socket, i) => this.#send(socket, top, own[i]));
    }
  }

  #send(socket: WebSocket, top: Top, own?: OwnView): void {
    const parts = this.#changedParts(this.#sentTo(socket), top, own);
    if (parts !== "" && socket.readyState === WebSocket.OPEN) socket.send(`{"type":"update"${parts}}`);
  }

  /** The fields that differ from what the socket has, as JSON to splice in. Notes them as sent. */
  #changedParts(sent: Sent, top: Top, own: OwnView | undefined): string {
    if (!this.#rendered.has(top)) this.#rendered.set(top, new Map());
    const [text, topDigest] = ensure(this.#rendered.get(top)!, sent.viewer.limit, (): [string, string] => {
      const fields = `,"top":${JSON.stringify(top.entries.slice(0, sent.viewer.limit))}${top.stale ? ',"stale":true' : ""}`;
      return [fields, digest(fields)];
    });
    let parts = topDigest === sent.top ? "" : text;
    sent.top = topDigest;
    if (!own) return parts;
    const page = JSON.stringify(own.page);
    const playerDigest = digest(own.page ? page.replace(`"as_of":"${own.page.as_of}"`, "") : page);
    if (playerDigest !== sent.player) parts += `,"player":${page}`;
    [sent.player, sent.playerAt] = [playerDigest, own.signature];
    return parts;
  }
}
