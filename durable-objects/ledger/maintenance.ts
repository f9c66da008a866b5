import type { FinalPlayer } from "../../shared/archive/final-files.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { sum } from "../../shared/collections.ts";
import { LEDGER, SECOND } from "../../shared/limits.ts";
import { attemptAsync, type Outcome } from "../../shared/problem.ts";
import type { LogEvent } from "../../shared/protocol/events.ts";
import type { Watermark } from "../../shared/protocol/messages.ts";
import { pack, packAll } from "../../shared/ranking/records.ts";
import {
  addressOf,
  boardId,
  type BoardId,
  boardKey,
  type BoardKey,
  parseBoardId,
  parseBoardKey,
} from "../../shared/rules/board-id.ts";
import { findRules, type Mode, type ModeRef } from "../../shared/rules/mode.ts";
import { placesOf } from "../../shared/rules/places.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import type { Account } from "./account.ts";
import { LedgerBase } from "./base.ts";
import type { Books } from "./books.ts";
import type { Engine } from "./engine.ts";
import {
  correctIfModerated,
  replayForgotten,
  replayRemembered,
  restoreEvents,
  type RestorePass,
  upgradeCareer,
} from "./history.ts";
import { erase, eraseSpilled, unfriend } from "./moderation.ts";
import {
  activeSpan,
  boardsInUse,
  type CareerCursor,
  currentState,
  entriesOn,
  finalPlayers,
  type Recount,
  recountWindow,
  storedEntries,
} from "./queries.ts";

/** A place in a ledger's history, to wait for with `delivered` or `archive`. */
export interface Position {
  mark: number;
  commit: number;
  /** Stored, so no commit up to it can be sent again under a later version. */
  watermark: number;
  ancestors?: Watermark[];
}

/** Numbers a job's steps, so that events sent twice are folded once. */
export interface Step {
  job: string;
  number: number;
}

/** How long `delivered` waits before it says no. Waiting here is cheaper than being polled. */
const DELIVERY_WAIT_MS = SECOND / 4;

/** Bulk work yields to live scores, which would otherwise queue behind it. */
function isBusy(engine: Engine): boolean {
  return engine.outbox.backlogBytes > LEDGER.batchBytes * LEDGER.batchesInFlight;
}

/** The calls that coordinators and jobs make. Each does a bounded step, and a scan answers where to go on. */
export class LedgerMaintenance extends LedgerBase {
  /** From here on, this ledger acts on this version of the mode or a newer one. */
  async learn(mode: Mode): Promise<void> {
    (await this.open()).stores.modes.learn(mode);
  }

  /** Learns the mode, and says whether changes to one of its windows are on their way to a board. */
  async hasChanges(mode: Mode, window: string): Promise<boolean> {
    const engine = await this.readable();
    engine?.stores.modes.learn(mode);
    return engine?.hasChangesFor(boardId(mode, boardKey(mode.activeRules, window, ""))) ?? false;
  }

  boardsInUse(after: CareerCursor): { boards: BoardId[]; after: CareerCursor | null } {
    return this.engine ? boardsInUse(this.engine.stores, after) : { boards: [], after: null };
  }

  position(): Position {
    const { engine } = this;
    if (!engine) return { mark: 0, commit: 0, watermark: 0 };
    return { mark: engine.mark(), commit: engine.outbox.nextId - 1, watermark: engine.storeWatermark() };
  }

  /** Whether everything accepted by `mark` is stored by the boards whose addresses have one of the prefixes. */
  async delivered(mark: number, ...prefixes: string[]): Promise<boolean> {
    return (await this.engine?.whenDelivered(mark, prefixes, DELIVERY_WAIT_MS)) ?? true;
  }

  async archive(commit: number): Promise<boolean> {
    return (await this.engine?.archive(commit)) ?? true;
  }

  async route(board: BoardId, generations: number[]): Promise<void> {
    (await this.open()).stores.modes.route(board, generations);
  }

  /** Routes the board to `generations`, and sends the last of them some of its standings. */
  async backfill(
    board: BoardId,
    generations: number[],
    after: string,
  ): Promise<{ after: string | null; mark: number }> {
    const engine = await this.open();
    const { modes, players } = engine.stores;
    modes.route(board, generations);
    const { modeId, key } = parseBoardId(board);
    const mode = modes.get(modeId);
    if (!mode) return { after: null, mark: engine.mark() };
    if (isBusy(engine)) return { after, mark: 0 };
    const scan = players.scan(modeId, after);
    const address = addressOf(board, generations.at(-1)!);
    engine.write((books) => {
      for (const entry of storedEntries(mode, key, scan.rows)) books.send(address, pack(entry.key, entry.value));
    });
    return { after: scan.after, mark: engine.mark() };
  }

  /** Sends some players' standings on segment boards again, to every place that takes them. */
  resendSegments(ref: ModeRef, after: string): Promise<string | null> {
    return this.#visit(ref, after, (books, mode, accounts) => {
      for (const account of accounts) {
        for (const board of account.career.standings.keys()) {
          if (parseBoardKey(board).segment === "" || !isLive(mode, board)) continue;
          for (const { key, value } of entriesOn(mode, board, [account]))
            for (const { host, prefix } of placesOf(mode, board))
              for (const address of books.stores.modes.addresses(boardId(mode, host)))
                books.send(address, pack(prefix + key, value));
        }
      }
    });
  }

  /** What some of the board's entries should be, packed. */
  scanEntries(ref: ModeRef, board: BoardKey, after: string): Promise<{ entries: Bytes; after: string | null }> {
    return this.withMode(ref, ({ stores }, mode) => {
      const scan = stores.players.scan(mode.id, after);
      return { entries: packAll(entriesOn(mode, board, scan.rows)), after: scan.after };
    });
  }

  /** What these keys should be, as packed changes. */
  stateOf(ref: ModeRef, board: BoardKey, keys: Bytes[]): Promise<{ changes: Bytes; mark: number }> {
    return this.withMode(ref, (engine, mode) => ({
      changes: packAll(currentState(engine.stores.players, mode, board, keys)),
      mark: engine.mark(),
    }));
  }

  scanWindow(ref: ModeRef, window: string, after: string): Promise<{ players: FinalPlayer[]; after: string | null }> {
    return this.withMode(ref, ({ stores }, mode) => {
      const scan = stores.players.scan(mode.id, after);
      return { players: finalPlayers(scan.rows, mode.activeRules, window), after: scan.after };
    });
  }

  activeSpan(ref: ModeRef, player: string): Promise<[from: number, to: number] | null> {
    return this.withMode(ref, (engine, mode) => activeSpan(engine.books().account(mode, player)));
  }

  recount(ref: ModeRef, player: string, rules: number, window: string): Promise<Recount> {
    return this.withMode(ref, (engine, mode) =>
      recountWindow(engine.books().account(mode, player), findRules(mode, rules)!, window),
    );
  }

  /** Folds a replay's share of one archive file. */
  replayEvents(ref: ModeRef, rulesId: number, step: Step, events: LogEvent[]): Promise<void> {
    return this.withMode(ref, (engine, mode) => {
      // A late call from a replay that has ended.
      if (mode.nextRules !== rulesId) return;
      const rules = findRules(mode, rulesId)!;
      this.#once(engine, mode.id, step, (books) => {
        const excluded = sum(events, (event) =>
          event.type === "score" ? replayForgotten(books, books.account(mode, event.player), rules, event) : 0,
        );
        this.#countExcluded(mode, excluded);
      });
    });
  }

  replayCareers(ref: ModeRef, after: string): Promise<Outcome<string | null>> {
    return attemptAsync(() =>
      this.#visit(ref, after, (_books, mode, accounts) => {
        const rules = findRules(mode, mode.nextRules);
        if (rules)
          this.#countExcluded(
            mode,
            sum(accounts, (account) => replayRemembered(account, rules)),
          );
      }),
    );
  }

  /** How many scores the replay of these rules has found outside its bounds. */
  excluded(modeId: string, rules: number | undefined): number {
    const [countedFor, count] = this.db.get<[rules: number, count: number]>(`excluded:${modeId}`) ?? [];
    return countedFor === rules ? (count ?? 0) : 0;
  }

  /** Answers false, having done nothing, if the boards must catch up first. */
  restoreEvents(refs: ModeRef[], step: Step, pass: RestorePass, events: LogEvent[]): Promise<boolean> {
    return this.withModes(refs, (engine) => {
      if (isBusy(engine)) return false;
      this.#once(engine, `restore/${pass}`, step, (books) => restoreEvents(books, pass, events));
      return true;
    });
  }

  correctModerated(ref: ModeRef, after: string): Promise<string | null> {
    return this.#visit(ref, after, (books, _mode, accounts) => {
      for (const account of accounts) {
        upgradeCareer(books, account);
        correctIfModerated(books, account);
      }
    });
  }

  /**
   * Null if it must be called again. Once it has answered, another call for the same job changes nothing.
   * Nor does one for a player who has been erased since `unlessSince`: what they have now is a new player's.
   * If they are in a mode that is not among `locked`, it erases nothing, and answers with their modes alone.
   */
  async erase(
    player: string,
    job: string,
    unlessSince = Infinity,
    locked?: string[],
  ): Promise<{ erasedAt?: number; modes: string[] } | null> {
    const engine = await this.open();
    const erasedAt = engine.stores.tombstones.erasedAt(player) ?? -Infinity;
    if (erasedAt >= unlessSince) return { erasedAt, modes: [] };
    const repeated = this.db.get<Step>("step:erase")?.job === job;
    const { players, modes } = engine.stores;
    const played = players.modesOf(player).filter((id) => modes.get(id) && !modes.get(id)?.deleted);
    if (!repeated && locked && !new Set(played).isSubsetOf(new Set(locked))) return { modes: played };
    if (!repeated && engine.write((books) => eraseSpilled(books, player))) return null;
    this.#once(engine, "erase", { job, number: 0 }, (books) => this.db.set("erased from", erase(books, player)));
    return { erasedAt: engine.stores.tombstones.erasedAt(player)!, modes: this.db.get("erased from")! };
  }

  unfriend(player: string, after: string): string | null {
    return this.engine?.write((books) => unfriend(books, player, after)) ?? null;
  }

  /** Deletes some of a deleted mode's rows. Returns whether there may be more. */
  purge(modeId: string): boolean {
    if (!this.engine) return false;
    const { players, modes } = this.engine.stores;
    if (players.purge(modeId)) return true;
    modes.forget(modeId);
    for (const note of ["step", "excluded"]) this.db.delete(`${note}:${modeId}`);
    return false;
  }

  #countExcluded({ id, nextRules }: Mode, count: number): void {
    if (count > 0) this.db.set(`excluded:${id}`, [nextRules, this.excluded(id, nextRules) + count]);
  }

  #visit(
    ref: ModeRef,
    after: string,
    visit: (books: Books, mode: Mode, accounts: Account[]) => void,
  ): Promise<string | null> {
    return this.withMode(ref, (engine, mode) => {
      if (isBusy(engine)) return after;
      const scan = engine.stores.players.scan(mode.id, after);
      engine.write((books) =>
        visit(
          books,
          mode,
          scan.rows.map((row) => books.adopt(mode, row)),
        ),
      );
      return scan.after;
    });
  }

  /** Jobs of one scope run one at a time, so the last step taken is all that must be kept. */
  #once(engine: Engine, scope: string, step: Step, work: (books: Books) => void): void {
    const last = this.db.get<Step>(`step:${scope}`);
    if (last?.job === step.job && last.number >= step.number) return;
    engine.write((books) => {
      work(books);
      this.db.set(`step:${scope}`, step);
    });
  }
}
