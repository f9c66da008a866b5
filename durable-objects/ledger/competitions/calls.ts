import pLimit from "p-limit";
import { type Outcome } from "../../../shared/problem.ts";
import type { After, Among, Signed } from "../../../shared/protocol/ledger.ts";
import type { Platform } from "../../../shared/protocol/platform.ts";
import type { ModeRef } from "../../../shared/rules/mode.ts";
import { sendDirect } from "../delivery/direct.ts";
import { sendDue, write } from "../delivery/sending.ts";
import type { Opening } from "../opening.ts";
import { type Parts, reading } from "../parts.ts";
import { forPlayer, forPlayers } from "../split/forwarding.ts";
import type { Transaction } from "../transaction.ts";
import { setDivisionOf } from "../../../shared/leagues/seating.ts";
import type { Claim, CompetitionCalls, Grant, LeagueState, TeamTotal } from "../../../shared/protocol/competitions.ts";
import { SEAT_COUNTER, teamPlayer } from "../../../shared/rules/ids.ts";
import { attach, isAttached, showsAttachment } from "./attachments.ts";
import { claimOnce } from "./claims.ts";
import { beginClearing } from "./levels.ts";
import { leagueState, memberOf, setDivision } from "./membership.ts";
import { grantSeats } from "./seat-counter.ts";
import { moveDivisions, seatPlayers } from "./seats.ts";
import { setTeams } from "./teams.ts";
import { SeatWatchers } from "../../hub/seat-watchers.ts";
import type { Played } from "../../../shared/rewards/played.ts";
import * as steps from "../job-steps.ts";
import * as queries from "../queries.ts";
import { readFor, writeFor, writeSigned } from "../calls/routing.ts";

/** A ledger's part in competitions. CompetitionCalls describes each call. */
export class Competitions implements CompetitionCalls {
  readonly seatWatchers: SeatWatchers;
  readonly #opening: Opening;
  readonly #platform: Platform;
  readonly #oneSeating = pLimit(1);

  constructor(opening: Opening, sql: SqlStorage, platform: Platform) {
    this.seatWatchers = new SeatWatchers(sql, platform);
    this.#opening = opening;
    this.#platform = platform;
  }

  async league(ref: ModeRef, player: string, watcher?: string): Promise<LeagueState> {
    const parts = await this.#opening.forRead(ref);
    const here = (): LeagueState => {
      const mode = parts?.stores.modes.get(ref.id);
      const state =
        parts && mode
          ? leagueState(mode, memberOf(reading(parts).record(mode, player)), this.#platform.now())
          : { seats: [], version: 0 };
      return watcher === undefined || this.seatWatchers.add(ref.id, player, watcher)
        ? state
        : { ...state, unwatched: true };
    };
    return parts ? forPlayer(parts, player, here, (ledger) => ledger.league(ref, player, watcher)) : here();
  }

  played(player: string, modeId?: string): Promise<Played[]> {
    return readFor(
      this.#opening,
      player,
      [],
      (tx) => queries.playedBy(tx, player, modeId),
      (ledger) => ledger.played(player, modeId),
    );
  }

  setDivision(ref: ModeRef, player: string, division: string, signed?: Signed): Promise<Outcome<void>> {
    const here = (parts: Parts): Outcome<void> =>
      writeSigned(parts, signed, (tx) => {
        const record = tx.record(tx.stores.modes.atLeast(ref), player);
        return {
          make: () => setDivision(tx, record, division),
          holds: () => setDivisionOf(memberOf(record)) === division,
        };
      });
    return writeFor(this.#opening, player, [ref], here, (ledger) => ledger.setDivision(ref, player, division, signed));
  }

  async seat(subjects: string[]): Promise<void> {
    const parts = await this.#opening.forWrite();
    for (const [modeId, theirs] of Map.groupBy(subjects, (subject) => subject.slice(0, subject.indexOf("/")))) {
      const players = theirs.map((subject) => subject.slice(modeId.length + 1));
      await this.#oneSeating(() => seatPlayers(parts, modeId, players));
      this.seatWatchers.tell(modeId, players);
    }
    sendDirect(parts);
  }

  async grantSeats(ref: ModeRef, wanted: [round: string, division: string, count: number][]): Promise<Grant[]> {
    const parts = await this.#opening.forWrite([ref]);
    const here = (): Grant[] => write(parts, (tx) => grantSeats(tx, tx.stores.modes.kept(ref), wanted));
    return forPlayer(parts, SEAT_COUNTER, here, (ledger) => ledger.grantSeats(ref, wanted));
  }

  releaseWaiting(ref: ModeRef): Promise<boolean> {
    return this.#opening.withMode(ref, (parts) => {
      sendDue(parts);
      return !parts.stores.waiting.dueModes().includes(ref.id);
    });
  }

  moveDivisions(ref: ModeRef, round: string, moves: [player: string, division: string][]): Promise<void> {
    return this.#opening.withMode(ref, (parts, mode) =>
      write(parts, (tx) => moveDivisions(tx, mode, round, moves), { isSure: true }),
    );
  }

  async setTeams(ref: ModeRef, totals: TeamTotal[]): Promise<void> {
    const parts = await this.#opening.forWrite([ref]);
    const byTeam = Map.groupBy(totals, ({ team }) => teamPlayer(team));
    const totalsOf = (teams: string[]): TeamTotal[] => teams.flatMap((team) => byTeam.get(team) ?? []);
    await forPlayers(
      parts,
      [...byTeam.keys()],
      (teams) => write(parts, (tx) => setTeams(tx, ref, totalsOf(teams)), { isSure: true }),
      (ledger, teams) => ledger.setTeams(ref, totalsOf(teams)),
    );
    sendDirect(parts);
  }

  claim(ref: ModeRef, player: string, claim: Claim): Promise<Outcome<Claim>> {
    const here = async (parts: Parts): Promise<Outcome<Claim>> => ({
      value: await claimOnce(parts, parts.stores.modes.atLeast(ref), player, claim),
    });
    return writeFor(this.#opening, player, [ref], here, (ledger) => ledger.claim(ref, player, claim));
  }

  async claims(modeId: string, players: string[], windows: string[], level?: string): Promise<[string, Claim][]> {
    const parts = await this.#opening.forRead();
    if (!parts) return [];
    const here = (theirs: string[]): [string, Claim][] => parts.stores.claims.find(modeId, theirs, windows, level);
    return (
      await forPlayers(parts, players, here, (ledger, theirs) => ledger.claims(modeId, theirs, windows, level))
    ).flat();
  }

  attach(ref: ModeRef, player: string, match: string, token?: string, signed?: Signed): Promise<Outcome<void>> {
    const here = (parts: Parts): Outcome<void> =>
      writeSigned(parts, signed, (tx) => {
        const record = tx.record(tx.stores.modes.atLeast(ref), player);
        return { make: () => attach(tx, record, match, token), holds: () => isAttached(record, match, token) };
      });
    return writeFor(this.#opening, player, [ref], here, (ledger) => ledger.attach(ref, player, match, token, signed));
  }

  showsAttachment(modeId: string, player: string, token: string): Promise<boolean> {
    const here = (tx: Transaction): boolean => {
      const mode = tx.stores.modes.get(modeId);
      return mode !== undefined && showsAttachment(tx.record(mode, player), token);
    };
    return readFor(this.#opening, player, false, here, (ledger) => ledger.showsAttachment(modeId, player, token));
  }

  beginClearing(ref: ModeRef, level: string, at: number): Promise<void> {
    return this.#opening.withMode(ref, (parts, mode) => write(parts, (tx) => beginClearing(tx, mode, level, at)));
  }

  clearLevel(ref: ModeRef, level: string, at: number, after: string, among: Among): Promise<After> {
    return this.#opening.withMode(ref, (parts, mode) => steps.clearLevel(parts, mode, level, at, after, among));
  }
}
