import { hash } from "node:crypto";
import { DurableObject } from "cloudflare:workers";
import { ensure, itemAt, zip } from "../../shared/collections.ts";
import { LIVE } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { errorFields, type Platform } from "../../shared/protocol/platform.ts";
import { directoryOf } from "../../shared/reading/directory.ts";
import { type BoardAddress, ModeOutdated } from "../../shared/reading/live-board.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { type Env, platformOf } from "../cloudflare.ts";
import { Alarm } from "../storage/alarm.ts";
import { feedOf, isGone, type OwnView, type Top } from "./feed.ts";
import { BOARD_GONE, type Ending, endingOf, type Viewer } from "./viewer.ts";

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

const UNRANKED = digest("null");

function isOpen(socket: WebSocket): boolean {
  return socket.readyState === WebSocket.OPEN;
}

function end(socket: WebSocket, ending: Ending | undefined): void {
  if (ending && isOpen(socket)) socket.close(...ending);
}

/** Some of one board's live viewers. Its alarm polls the board while it has any, and then stops. */
export class Hub extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #alarm: Alarm;
  readonly #sent = new WeakMap<WebSocket, Sent>();
  /** The top part of a message, and its digest, for each limit. */
  readonly #rendered = new WeakMap<Top, Map<number, [text: string, digest: string]>>();
  /** The mode as last read past the caches, which may still hold an older one. */
  #newest: Mode | undefined;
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
    const viewer = JSON.parse(new URL(request.url).searchParams.get("viewer") ?? "") as Viewer;
    const sent: Sent = { viewer };
    this.#joining++;
    try {
      const parts = await this.#snapshot(sent, viewer.modeVersion).catch((error: unknown) => {
        if (error instanceof ModeOutdated) return this.#snapshot(sent, Infinity);
        throw error;
      });
      if (parts === undefined) return new Response(null, { status: 404 });
      const { 0: client, 1: socket } = new WebSocketPair();
      this.ctx.acceptWebSocket(socket);
      socket.serializeAttachment(viewer);
      this.#sent.set(socket, sent);
      socket.send(`{"type":"snapshot"${parts}}`);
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

  /** The viewer waits for this answer. Their own code is not echoed, since it may be one that cannot be sent. */
  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  override alarm(): Promise<void> {
    const started = this.#platform.now();
    const next = (): number => started + (started - this.#changedAt < LIVE.busyMs ? LIVE.busyPollMs : LIVE.idlePollMs);
    const watched = this.#sockets().length > 0;
    return this.#alarm.ring(
      () => this.#poll(),
      () => (watched || this.#sockets().length > 0 ? next() : Infinity),
    );
  }

  #sockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter(isOpen);
  }

  #sentTo(socket: WebSocket): Sent {
    return ensure(this.#sent, socket, () => ({ viewer: socket.deserializeAttachment() as Viewer }));
  }

  /** With the mode at `version` or later. Infinity asks the registry. Undefined if the mode is gone. */
  async #addressOf({ modeId, window, segment }: Viewer, version: number): Promise<BoardAddress | undefined> {
    let mode = await directoryOf(this.#platform).modeById(modeId);
    if (mode && this.#newest && this.#newest.version > mode.version) mode = this.#newest;
    if (mode && mode.version < version)
      mode = this.#newest = (await this.#platform.registry.modeById(modeId)) ?? undefined;
    return mode && !mode.deleted ? { mode, window, segment } : undefined;
  }

  async #snapshot(sent: Sent, version: number): Promise<string | undefined> {
    const { viewer } = sent;
    const address = await this.#addressOf(viewer, version);
    if (!address) return undefined;
    const feed = feedOf(this.#platform);
    const [top, own] = await Promise.all([feed.top(address), feed.firstOwn(address, viewer.player, viewer.around)]);
    return this.#changedParts(sent, top, own);
  }

  async #liveKeys(viewers: Viewer[]): Promise<Set<string>> {
    const ids = new Set(viewers.flatMap(({ grant }) => grant.keyId ?? []));
    const keys = await fanOut(ids, (id) => directoryOf(this.#platform).key(id));
    return new Set(keys.flatMap((key) => key?.id ?? []));
  }

  /** A viewer who joins during a poll waits for the next, since their snapshot may be the newer. */
  async #poll(): Promise<void> {
    const sockets = this.#sockets();
    const viewers = sockets.map((socket) => this.#sentTo(socket).viewer);
    if (!viewers[0]) return this.#vanish();
    const address = await this.#addressOf(viewers[0], Math.max(...viewers.map(({ modeVersion }) => modeVersion)));
    const keys = await this.#liveKeys(viewers);
    for (const [socket, viewer] of zip(sockets, viewers))
      end(socket, address ? endingOf(viewer, address.mode, keys, this.#platform.now()) : BOARD_GONE);
    try {
      if (address && sockets.some(isOpen)) await this.#update(address, sockets.filter(isOpen));
    } catch (error) {
      // Not a failure of the alarm, whose backoff would leave expired tokens unchecked.
      if (isGone(error)) for (const socket of sockets) end(socket, BOARD_GONE);
      else this.#platform.log("live_failed", { hub: this.ctx.id.name, ...errorFields(error) });
    }
  }

  /** An object that has set an alarm has storage, and is billed for it until it deletes all. */
  async #vanish(): Promise<void> {
    await this.ctx.storage.deleteAll();
    this.#alarm.forget();
  }

  async #update(address: BoardAddress, sockets: WebSocket[]): Promise<void> {
    const top = await feedOf(this.#platform).top(address);
    if (top.signature !== this.#lastSignature && !top.closed)
      [this.#lastSignature, this.#changedAt] = [top.signature, this.#platform.now()];
    const { following = [], watching = [] } = Object.groupBy(sockets, (socket) => {
      const { viewer, playerAt } = this.#sentTo(socket);
      return viewer.player !== undefined && playerAt !== top.signature ? "following" : "watching";
    });
    for (const socket of watching) this.#send(socket, top);
    const followers = following.map((socket) => this.#sentTo(socket));
    let own: OwnView[] = [];
    try {
      if (followers.length > 0) own = await this.#ownViews(address, followers);
    } finally {
      // A shard that is down far below must not freeze their top.
      following.forEach((socket, i) => this.#send(socket, top, own[i]));
    }
  }

  /** Empty if the mode turns out to have changed. The next poll then reads by the new one. */
  async #ownViews(address: BoardAddress, followers: Sent[]): Promise<OwnView[]> {
    const followed = followers.flatMap(({ viewer: { player, around } }) =>
      player === undefined ? [] : { player, around },
    );
    const own = await feedOf(this.#platform).own(address, followed);
    if (zip(followers, own).every(([sent, { page }]) => page || sent.player === UNRANKED)) return own;
    // Ledgers drop a replayed board before the cached mode says so, which looks just like a ban.
    const current = await this.#addressOf(itemAt(followers, 0).viewer, Infinity);
    return current?.mode.version === address.mode.version ? own : [];
  }

  #send(socket: WebSocket, top: Top, own?: OwnView): void {
    const parts = this.#changedParts(this.#sentTo(socket), top, own);
    if (parts !== "" && isOpen(socket)) socket.send(`{"type":"update"${parts}}`);
  }

  /** The fields that differ from what the socket has, as JSON to splice in. Notes them as sent. */
  #changedParts(sent: Sent, top: Top, own: OwnView | undefined): string {
    const byLimit = ensure(this.#rendered, top, () => new Map<number, [string, string]>());
    const [text, topDigest] = ensure(byLimit, sent.viewer.limit, (): [string, string] => {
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
