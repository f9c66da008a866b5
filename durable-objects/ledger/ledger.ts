import { boardId, type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { sum } from "../../shared/collections.ts";
import { GATHER, REQUEST, SHARED_COMMIT } from "../../shared/limits.ts";
import type { ModeRef } from "../../shared/rules/mode.ts";
import { attemptAsync, type Outcome, unwrap } from "../../shared/problem.ts";
import { packAll } from "../../shared/ranking/records.ts";
import type { Score } from "../../shared/rules/score.ts";
import type { OwnEntry } from "../../shared/reading/source.ts";
import { Gatherer } from "../../shared/protocol/gather.ts";
import { BusyMeter } from "../../shared/protocol/busy-meter.ts";
import type { Books } from "./books.ts";
import { isBanned } from "./career.ts";
import type { Engine } from "./engine.ts";
import { LedgerMaintenance } from "./maintenance.ts";
import { setBan, voidScore } from "./moderation.ts";
import type { Ban, ScoreCursor } from "./player-store.ts";
import { type GivenName, isNewestName, rename, setFriends } from "./profiles.ts";
import { entriesOn, type Profile, profileOf, scorePage } from "./queries.ts";
import type { Signed, SignedChange } from "./signatures.ts";
import { boardsNamed, checkBacklog, type GroupResult, type ScoreGroup, submitAll, type SubmitCall } from "./submit.ts";

/** "standings" adds the resulting sort keys to the reply, and "wait" also holds it until the boards show them. */
export type Detail = "none" | "standings" | "wait";

export interface OwnAnswer {
  /** The newest rules that the ledger knows to be active. */
  activeRules: number;
  /** In the order of the players asked about. */
  owns: (OwnEntry | undefined)[];
}

function writeOnce(engine: Engine, signed: Signed | undefined, change: (books: Books) => SignedChange): void {
  engine.write((books) => books.stores.signatures.once(signed, books.now, change(books)));
}

/** The truth about one partition of the players: their scores, standings, names, friends and bans. */
export class Ledger extends LedgerMaintenance {
  readonly #busy = new BusyMeter(SHARED_COMMIT.busyCalls, SHARED_COMMIT.busyMs);
  readonly #submissions = new Gatherer<SubmitCall, Outcome<GroupResult[]>>(this.platform, GATHER.scores);

  submit(groups: ScoreGroup[], detail: Detail): Promise<Outcome<{ groups: GroupResult[]; shown: boolean }>> {
    return attemptAsync(async () => {
      const engine = await this.openWith(groups.map(({ mode }) => mode));
      // Before the scores are stored, since a mode may be deleted at any await.
      const modes = detail === "wait" ? groups.map(({ mode }) => engine.stores.modes.atLeast(mode)) : [];
      const scores = sum(groups, ({ submissions }) => submissions.length);
      const call = { groups, withStandings: detail !== "none" };
      // Nothing is accepted while it waits, so a reset loses nothing.
      const isBusy = this.#busy.note(this.platform.now());
      const patience = isBusy ? { enough: SHARED_COMMIT.scores, ms: SHARED_COMMIT.ms } : undefined;
      const answer = this.#submissions.add("", call, scores, (calls) => submitAll(engine, calls), patience);
      const results = unwrap(await answer);
      if (detail !== "wait") return { groups: results, shown: false };
      const boards = boardsNamed(results, modes);
      return { groups: results, shown: await engine.whenShown(engine.mark(), boards, REQUEST.waitMs) };
    });
  }

  async own(modeId: string, board: BoardKey, players: string[]): Promise<OwnAnswer> {
    const engine = await this.readable();
    const mode = engine?.stores.modes.get(modeId);
    if (!engine || !mode) return { activeRules: 0, owns: [] };
    const id = boardId(mode, board);
    const rows = new Map(engine.stores.players.careers(modeId, players).map((row) => [row.player, [row]]));
    const owns = players.map((player) => {
      const [entry] = entriesOn(mode, board, rows.get(player) ?? []);
      return entry && { entry, demotedFrom: engine.demotions.oldKey(id, player) };
    });
    return { activeRules: mode.activeRules, owns };
  }

  /** The entries of those of the players who are on the board, packed. */
  async entries(modeId: string, board: BoardKey, players: string[]): Promise<Bytes> {
    const stores = (await this.readable())?.stores;
    const mode = stores?.modes.get(modeId);
    return stores && mode ? packAll(entriesOn(mode, board, stores.players.careers(modeId, players))) : "";
  }

  /** The player's sort keys under the active rules of each mode that they have played, or of one. */
  async standings(
    player: string,
    modeId?: string,
  ): Promise<{ modeId: string; name: string; version: number; keys: [BoardKey, Bytes][] }[]> {
    const stores = (await this.readable())?.stores;
    return (modeId === undefined ? (stores?.players.modesOf(player) ?? []) : [modeId]).flatMap((id) => {
      const mode = stores?.modes.get(id);
      if (!stores || !mode || mode.deleted) return [];
      const rows = stores.players.careers(id, [player]);
      const boards = [...(rows[0]?.career.standings.keys() ?? [])].filter(
        (board) => parseBoardKey(board).rules === mode.activeRules,
      );
      const keys = boards.flatMap((board) =>
        entriesOn(mode, board, rows).map(({ key }): [BoardKey, Bytes] => [board, key]),
      );
      return [{ modeId: id, name: mode.name, version: mode.version, keys }];
    });
  }

  async profile(player: string): Promise<Profile> {
    const engine = await this.readable();
    return engine ? profileOf(engine.books(), player) : { names: [], modes: [], hasFriends: false };
  }

  async friends(player: string): Promise<string[]> {
    return (await this.readable())?.stores.players.friends(player)?.ids ?? [];
  }

  /** Newest first. */
  async scores(
    modeId: string,
    player: string,
    before: ScoreCursor,
    limit: number,
  ): Promise<{ scores: Score[]; banned: boolean }> {
    const engine = await this.readable();
    const mode = engine?.stores.modes.get(modeId);
    if (!engine || !mode) return { scores: [], banned: false };
    const account = engine.books().account(mode, player);
    return { scores: scorePage(engine.stores.players, account, before, limit), banned: isBanned(account.career) };
  }

  async bans(modeId: string, after: string, limit: number): Promise<Ban[]> {
    return (await this.readable())?.stores.players.bans(modeId, after, limit) ?? [];
  }

  rename(player: string, given: GivenName, signed?: Signed): Promise<Outcome<void>> {
    return attemptAsync(async () => {
      const engine = await this.open();
      checkBacklog(engine);
      writeOnce(engine, signed, (books) => ({
        make: () => rename(books, player, given),
        holds: () => isNewestName(books, player, given),
      }));
    });
  }

  setFriends(player: string, ids: string[], signed?: Signed): Promise<Outcome<void>> {
    return attemptAsync(async () =>
      writeOnce(await this.open(), signed, (books) => ({
        make: () => setFriends(books, player, ids),
        holds: () => JSON.stringify(books.stores.players.friends(player)?.ids) === JSON.stringify(ids),
      })),
    );
  }

  /** `reason` is undefined to lift the ban. */
  setBan(ref: ModeRef, player: string, reason: string | null | undefined, signed?: Signed): Promise<Outcome<void>> {
    return attemptAsync(() =>
      this.withMode(ref, (engine, mode) =>
        writeOnce(engine, signed, (books) => ({
          make: () => setBan(books, books.account(mode, player), reason),
          holds: () => isBanned(books.account(mode, player).career) === (reason !== undefined),
        })),
      ),
    );
  }

  voidScore(ref: ModeRef, player: string, match: string): Promise<Outcome<Score>> {
    return attemptAsync(() =>
      this.withMode(ref, (engine, mode) =>
        engine.write((books) => voidScore(books, books.account(mode, player), match)),
      ),
    );
  }
}
