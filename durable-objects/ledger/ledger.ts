import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import * as steps from "./job-steps.ts";
import * as queries from "./queries.ts";
import * as child from "./split/child.ts";
import * as parent from "./split/parent.ts";
import { compactSome } from "../../shared/archive/compaction.ts";
import type { FinalPlayer, FinalStanding } from "../../shared/archive/final-files.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { SECOND } from "../../shared/limits.ts";
import { attemptAsync, type Outcome } from "../../shared/problem.ts";
import type { LogEvent } from "../../shared/protocol/events.ts";
import type {
  After,
  Among,
  ErasedFrom,
  LedgerApi,
  LedgerStatus,
  Parcel,
  Position,
  RecordCursor,
  Recount,
  RestorePass,
  Step,
} from "../../shared/protocol/ledger.ts";
import type { Receipt } from "../../shared/protocol/messages.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { packAll } from "../../shared/ranking/records.ts";
import { boardId, type BoardId, type BoardKey, boardKey } from "../../shared/rules/board-id.ts";
import { type LedgerMap } from "../../shared/rules/ledger-map.ts";
import type { Mode, ModeRef } from "../../shared/rules/mode.ts";
import { type Env, platformOf } from "../cloudflare.ts";
import { confirm, nextAlarm, sendDue, write } from "./delivery/sending.ts";
import { archiveThrough, hasChangesFor, markOf, positionOf, statusOf, whenDelivered } from "./delivery/waiting.ts";
import { Opening } from "./opening.ts";
import { type Parts, reading } from "./parts.ts";
import { forUnlisted } from "./split/forwarding.ts";
import { upkeep } from "./upkeep.ts";
import { recountWindow, scanWindow } from "./final-standings.ts";
import { Competitions } from "./competitions/calls.ts";
import type { NameAnswer, NameQuery } from "../../shared/protocol/search.ts";
import { searchNames } from "./search/search.ts";
import { flagOutliers } from "./review/outliers.ts";
import { Moderation } from "./calls/moderation.ts";
import { Players } from "./calls/players.ts";
import { Submissions } from "./calls/submissions.ts";
import { findPlayers } from "./search/players.ts";
import { nameOf } from "../storage/name.ts";

type Args<Call extends keyof LedgerApi> = Parameters<LedgerApi[Call]>;
type Answer<Call extends keyof LedgerApi> = ReturnType<LedgerApi[Call]>;

/** How long `delivered` waits before it says no. Waiting here is cheaper than being polled. */
const DELIVERY_WAIT_MS = SECOND / 4;

/** The truth about one share of the players: their scores, standings, names, friends and bans. LedgerApi describes each call. */
export class Ledger extends DurableObject<Env> implements LedgerApi {
  readonly #platform: Platform;
  readonly #opening: Opening;
  readonly #oneRound = pLimit(1);
  readonly #competitions: Competitions;
  readonly #submissions: Submissions;
  readonly #players: Players;
  readonly #moderation: Moderation;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = platform;
    this.#opening = new Opening(ctx, platform);
    this.#competitions = new Competitions(this.#opening, ctx.storage.sql, platform);
    this.#submissions = new Submissions(this.#opening, platform);
    this.#players = new Players(this.#opening);
    this.#moderation = new Moderation(this.#opening);
  }

  submit(...args: Args<"submit">): Answer<"submit"> {
    return this.#submissions.submit(...args);
  }

  own(...args: Args<"own">): Answer<"own"> {
    return this.#players.own(...args);
  }

  entries(...args: Args<"entries">): Answer<"entries"> {
    return this.#players.entries(...args);
  }

  standings(...args: Args<"standings">): Answer<"standings"> {
    return this.#players.standings(...args);
  }

  profile(...args: Args<"profile">): Answer<"profile"> {
    return this.#players.profile(...args);
  }

  friends(...args: Args<"friends">): Answer<"friends"> {
    return this.#players.friends(...args);
  }

  scores(...args: Args<"scores">): Answer<"scores"> {
    return this.#players.scores(...args);
  }

  rename(...args: Args<"rename">): Answer<"rename"> {
    return this.#players.rename(...args);
  }

  setFriends(...args: Args<"setFriends">): Answer<"setFriends"> {
    return this.#players.setFriends(...args);
  }

  linkOf(...args: Args<"linkOf">): Answer<"linkOf"> {
    return this.#players.linkOf(...args);
  }

  link(...args: Args<"link">): Answer<"link"> {
    return this.#players.link(...args);
  }

  noteIdentity(...args: Args<"noteIdentity">): Answer<"noteIdentity"> {
    return this.#players.noteIdentity(...args);
  }

  identities(...args: Args<"identities">): Answer<"identities"> {
    return this.#players.identities(...args);
  }

  setLock(...args: Args<"setLock">): Answer<"setLock"> {
    return this.#moderation.setLock(...args);
  }

  setBan(...args: Args<"setBan">): Answer<"setBan"> {
    return this.#moderation.setBan(...args);
  }

  bans(...args: Args<"bans">): Answer<"bans"> {
    return this.#moderation.bans(...args);
  }

  judge(...args: Args<"judge">): Answer<"judge"> {
    return this.#moderation.judge(...args);
  }

  flags(...args: Args<"flags">): Answer<"flags"> {
    return this.#moderation.flags(...args);
  }

  search(query: NameQuery): Promise<NameAnswer[]> {
    return searchNames(this.#opening, query);
  }

  findPlayers(...args: Args<"findPlayers">): Answer<"findPlayers"> {
    return findPlayers(this.#opening, ...args);
  }

  league(...args: Args<"league">): Answer<"league"> {
    return this.#competitions.league(...args);
  }

  played(...args: Args<"played">): Answer<"played"> {
    return this.#competitions.played(...args);
  }

  setDivision(...args: Args<"setDivision">): Answer<"setDivision"> {
    return this.#competitions.setDivision(...args);
  }

  seat(...args: Args<"seat">): Answer<"seat"> {
    return this.#competitions.seat(...args);
  }

  grantSeats(...args: Args<"grantSeats">): Answer<"grantSeats"> {
    return this.#competitions.grantSeats(...args);
  }

  releaseWaiting(...args: Args<"releaseWaiting">): Answer<"releaseWaiting"> {
    return this.#competitions.releaseWaiting(...args);
  }

  moveDivisions(...args: Args<"moveDivisions">): Answer<"moveDivisions"> {
    return this.#competitions.moveDivisions(...args);
  }

  setTeams(...args: Args<"setTeams">): Answer<"setTeams"> {
    return this.#competitions.setTeams(...args);
  }

  claim(...args: Args<"claim">): Answer<"claim"> {
    return this.#competitions.claim(...args);
  }

  claims(...args: Args<"claims">): Answer<"claims"> {
    return this.#competitions.claims(...args);
  }

  attach(...args: Args<"attach">): Answer<"attach"> {
    return this.#competitions.attach(...args);
  }

  showsAttachment(...args: Args<"showsAttachment">): Answer<"showsAttachment"> {
    return this.#competitions.showsAttachment(...args);
  }

  beginClearing(...args: Args<"beginClearing">): Answer<"beginClearing"> {
    return this.#competitions.beginClearing(...args);
  }

  clearLevel(...args: Args<"clearLevel">): Answer<"clearLevel"> {
    return this.#competitions.clearLevel(...args);
  }

  async webhooksChanged(map: LedgerMap): Promise<void> {
    const { parts } = this.#opening;
    if (!parts) return;
    parts.log.webhooksChanged();
    await forUnlisted(parts, map, (ledger) => ledger.webhooksChanged(map));
  }

  async learn(mode: Mode): Promise<void> {
    const parts = await this.#opening.forWrite();
    parts.stores.modes.learn(mode);
    if (parts.stores.waiting.dueModes().length > 0) sendDue(parts);
    await forUnlisted(parts, mode, (ledger) => ledger.learn(mode));
  }

  async hasChanges(mode: Mode, window: string): Promise<boolean> {
    const parts = await this.#opening.forRead();
    if (!parts) return false;
    parts.stores.modes.learn(mode);
    const here = hasChangesFor(parts, boardId(mode, boardKey(mode.activeRules, window, "")));
    return (await forUnlisted(parts, mode, (ledger) => ledger.hasChanges(mode, window))).includes(true) || here;
  }

  async status(): Promise<LedgerStatus | null | "lost"> {
    if ((await this.#opening.whyEmpty()) === "lost") return "lost";
    return this.#ifOpen(statusOf, null);
  }

  confirm(receipts: Receipt[]): void {
    this.#ifOpen((parts) => {
      for (const receipt of receipts) {
        flagOutliers(parts, receipt);
        confirm(parts, receipt);
      }
    }, undefined);
  }

  position(): Position {
    return this.#ifOpen(positionOf, { mark: 0, commit: 0, watermark: 0 });
  }

  async delivered(mark: number, ...prefixes: string[]): Promise<boolean> {
    return this.#ifOpen((parts) => whenDelivered(parts, mark, prefixes, DELIVERY_WAIT_MS), true);
  }

  async archive(commit: number): Promise<boolean> {
    return this.#ifOpen((parts) => archiveThrough(parts, commit), true);
  }

  compact(after: string): Promise<After> {
    return this.#oneRound(() => compactSome(this.#platform, nameOf(this.ctx), after));
  }

  async route(board: BoardId, generations: number[]): Promise<void> {
    (await this.#opening.forWrite()).stores.modes.route(board, generations);
  }

  async backfill(board: BoardId, generations: number[], after: string): Promise<{ after: After; mark: number }> {
    return steps.backfill(await this.#opening.forWrite(), board, generations, after);
  }

  resendSegments(ref: ModeRef, after: string): Promise<After> {
    return this.#opening.withMode(ref, (parts, mode) => steps.resendSegments(parts, mode, after));
  }

  async scanEntries(
    ref: ModeRef,
    board: BoardKey,
    after: string,
    isWindow = false,
  ): Promise<{ entries: Bytes; after: After }> {
    const parts = await this.#opening.forRead(ref);
    return parts?.stores.modes.get(ref.id)
      ? queries.scanEntries(parts, ref, board, after, isWindow)
      : { entries: "", after: null };
  }

  stateOf(ref: ModeRef, board: BoardKey, keys: Bytes[]): Promise<{ changes: Bytes; mark: number }> {
    return this.#opening.withMode(ref, (parts, mode) => ({
      changes: packAll(queries.currentState(reading(parts), mode, board, keys)),
      mark: markOf(parts),
    }));
  }

  scanWindow(
    ref: ModeRef,
    window: string,
    after: string,
    among?: Among,
  ): Promise<{ players: FinalPlayer[]; after: After }> {
    return this.#opening.withMode(ref, (parts, mode) => scanWindow(reading(parts), mode, window, after, among));
  }

  activeSpan(ref: ModeRef, player: string): Promise<[from: number, to: number] | null> {
    return this.#opening.withMode(ref, (parts, mode) => queries.activeSpan(reading(parts).record(mode, player)));
  }

  recount(ref: ModeRef, player: string, rules: number, window: string, was: FinalStanding[]): Promise<Recount> {
    return this.#opening.withMode(ref, (parts, mode) => {
      const tx = reading(parts);
      return recountWindow(tx, tx.record(mode, player), rules, window, was);
    });
  }

  correctModerated(ref: ModeRef, after: string): Promise<After> {
    return this.#opening.withMode(ref, (parts, mode) => steps.correctModerated(parts, mode, after));
  }

  replayEvents(ref: ModeRef, rules: number, step: Step, events: LogEvent[]): Promise<void> {
    return this.#opening.withMode(ref, (parts, mode) => steps.replayEvents(parts, mode, rules, step, events));
  }

  replayRecords(ref: ModeRef, after: string): Promise<Outcome<After>> {
    return attemptAsync(() => this.#opening.withMode(ref, (parts, mode) => steps.replayRecords(parts, mode, after)));
  }

  excluded(modeId: string, rules: number | undefined): number {
    return steps.excludedBy(this.#opening.db, modeId, rules);
  }

  async restoreEvents(refs: ModeRef[], step: Step, pass: RestorePass, events: LogEvent[]): Promise<boolean> {
    const parts = await this.#opening.forWrite(refs);
    for (const ref of refs) parts.stores.modes.kept(ref);
    return steps.restoreSome(parts, step, pass, events);
  }

  async erase(
    player: string,
    job: string,
    unlessSince: number | undefined,
    locked: string[],
  ): Promise<ErasedFrom | null> {
    return steps.eraseSome(await this.#opening.forWrite(), player, job, unlessSince ?? Infinity, locked);
  }

  unfriend(player: string, after: string): After {
    return this.#ifOpen((parts) => write(parts, (tx) => tx.stores.profiles.unfriend(player, after)), null);
  }

  blank(id: string): boolean {
    return this.#ifOpen((parts) => steps.blank(parts, id), true);
  }

  purge(modeId: string): boolean {
    return this.#ifOpen((parts) => steps.purge(parts, modeId), false);
  }

  async retire(): Promise<boolean> {
    this.#opening.retire();
    return this.#ifOpen((parts) => archiveThrough(parts, parts.ring.lastId), true);
  }

  boardsInUse(after: RecordCursor): Answer<"boardsInUse"> {
    return this.#ifOpen((parts) => queries.boardsInUse(reading(parts), after), { boards: [], after: null });
  }

  async discard(): Promise<void> {
    await this.#opening.discard();
    if (!this.#opening.db.exists) this.#competitions.seatWatchers.forget();
  }

  async copyHalf(index: number): Promise<boolean> {
    return parent.copyHalf(await this.#opening.forWrite(), index);
  }

  async handOver(index: number): Promise<boolean> {
    return parent.handOver(await this.#opening.forWrite(), index);
  }

  async dropHalf(index: number): Promise<boolean> {
    return parent.dropHalf(await this.#opening.forWrite(), index);
  }

  receive(parcel: Parcel): string | undefined {
    return child.receive(this.#opening, this.#platform, parcel);
  }

  override async alarm(): Promise<void> {
    const { parts } = this.#opening;
    if (parts && !parts.isRetired)
      await parts.alarm.ring(
        () => upkeep(this.#opening, parts),
        () => nextAlarm(parts),
      );
  }

  #ifOpen<T, None>(work: (parts: Parts) => T, none: None): T | None {
    return this.#opening.parts ? work(this.#opening.parts) : none;
  }
}
