// A ledger that has storage: it runs transactions, and keeps the outbox, the log and the sweep moving.
import type { Bytes } from "../../shared/bytes.ts";
import { sum } from "../../shared/collections.ts";
import { LEDGER } from "../../shared/limits.ts";
import { type Delays, noDelays } from "../../shared/protocol/delays.ts";
import { CORRECTIONS, type Receipt } from "../../shared/protocol/messages.ts";
import { type Platform, reason } from "../../shared/protocol/platform.ts";
import { replaced } from "../../shared/protocol/refusals.ts";
import { pack } from "../../shared/ranking/records.ts";
import { ledgerName, parseAddress, parseBoardId } from "../../shared/rules/board-id.ts";
import { boardOfKey } from "../../shared/rules/places.ts";
import { isLive } from "../../shared/rules/window-state.ts";
import type { Alarm } from "../storage/alarm.ts";
import type { Database } from "../storage/database.ts";
import { Books, type Stores } from "./books.ts";
import { CommitStore } from "./commit-store.ts";
import type { Identity } from "./courier.ts";
import { Demotions } from "./demotions.ts";
import { KnownModes } from "./known-modes.ts";
import { LogWriter } from "./log-writer.ts";
import { Outbox } from "./outbox.ts";
import { Parking } from "./parking.ts";
import { Phrases } from "./phrases.ts";
import { PlayerStore } from "./player-store.ts";
import { currentState } from "./queries.ts";
import { Signatures } from "./signatures.ts";
import { Sweeper } from "./sweeper.ts";
import { Tombstones } from "./tombstones.ts";

export interface Counters {
  accepted: number;
  duplicate: number;
  refused: number;
  delays: Delays;
}

export interface LedgerStatus extends Counters {
  pending: number;
  /** The part of `pending` that failed to apply. */
  parked: number;
  /** The age of the oldest of those. */
  parkedMs: number;
  lagMs: number;
  backlogBytes: number;
  unarchived: number;
  archiveFailures: number;
  storageBytes: number;
}

/** What the registry tells a ledger at its first write. */
export interface Enrolment extends Identity {
  salt: string;
  restoredAt?: number;
}

/** How a write that throws is taken back. */
type Undo = keyof Pick<Database, "transaction" | "allOrReset">;

/** Retries of parked keys started at one time. */
const RETRIES_PER_TICK = 16;

export class Engine {
  readonly stores: Stores;
  readonly outbox: Outbox;
  readonly sweeper: Sweeper;
  readonly demotions = new Demotions();
  /** Stored when the alarm rings, so a reset can lose the last few seconds of them. */
  readonly counters: Counters;
  readonly #db: Database;
  readonly #alarm: Alarm;
  readonly #platform: Platform;
  readonly #phrases: Phrases;
  readonly #commits: CommitStore;
  readonly #parking: Parking;
  readonly #log: LogWriter;
  #nextReceipt = Promise.withResolvers<void>();
  #timerAt = Infinity;
  #isRetired: boolean;

  constructor(identity: Enrolment, db: Database, alarm: Alarm, platform: Platform) {
    this.#db = db;
    this.#alarm = alarm;
    this.#platform = platform;
    this.#phrases = new Phrases(db);
    this.stores = {
      players: new PlayerStore(db, this.#phrases),
      modes: new KnownModes(db),
      tombstones: new Tombstones(db, identity.salt),
      signatures: new Signatures(db, identity.restoredAt),
    };
    this.#isRetired = db.get("retired") === true;
    this.#commits = new CommitStore(db);
    this.counters = { accepted: 0, duplicate: 0, refused: 0, delays: noDelays(), ...db.get<Counters>("counters") };
    this.outbox = new Outbox(identity, this.#commits, this.stores.modes, this.counters.delays, platform);
    this.#parking = new Parking(db);
    this.#log = new LogWriter(ledgerName(identity.epoch, identity.index), this.#commits, platform);
    this.sweeper = new Sweeper(db, platform.now());
  }

  /** A restore has taken its place. It takes no more writes, and sends nothing. */
  get isRetired(): boolean {
    return this.#isRetired;
  }

  /** Returns whether all that it ever accepted is now in R2. */
  retire(): Promise<boolean> {
    if (!this.#isRetired) this.#db.set("retired", (this.#isRetired = true));
    return this.archive(this.outbox.nextId - 1);
  }

  /** For reading: nothing done to these books is stored. */
  books(): Books {
    return new Books(this.stores, this.#platform.now());
  }

  /** Runs `work` and commits its changes, its outbox row and the alarm together, or none if it throws. */
  write<T>(work: (books: Books) => T, undo: Undo = "transaction"): T {
    if (this.#isRetired) throw replaced();
    const result = this.#commit((books) => ({ result: work(books), since: books.now }), undo);
    this.kick();
    return result;
  }

  confirm(receipt: Receipt): void {
    if (receipt.preview) {
      this.outbox.noteShown(receipt);
    } else if (this.outbox.confirm(receipt)) {
      for (const [address, keys] of receipt.failed) {
        this.#parking.park(address, keys, receipt.since, this.#platform.now());
        this.demotions.hold(address, keys);
      }
      const failed = receipt.failed.map(([address]) => address);
      this.#parking.noteApplied(receipt.first, receipt.last, failed);
    }
    this.demotions.release(this.outbox.shownThrough);
    this.#nextReceipt.resolve();
    this.#nextReceipt = Promise.withResolvers();
    this.kick();
  }

  /** A time by which everything now in the outbox was accepted, even if the clock has gone back. */
  mark(): number {
    const newest = Math.max(this.#platform.now(), this.#parking.newest);
    return this.outbox.pending.reduce((mark, commit) => Math.max(mark, commit.since), newest);
  }

  /** Waits up to `ms` until everything accepted by `mark` shows on the boards whose ids start with one of the prefixes. */
  whenShown(mark: number, prefixes: string[], ms: number): Promise<boolean> {
    return this.#when(() => this.outbox.oldestUnshown > mark && !this.#parking.holds(mark, prefixes), ms);
  }

  /** As whenShown, but until the boards have stored it. */
  whenDelivered(mark: number, prefixes: string[], ms: number): Promise<boolean> {
    this.#hurry();
    const isConfirmed = (): boolean => this.outbox.pending.every(({ since, changes }) => changes === 0 || since > mark);
    return this.#when(() => isConfirmed() && !this.#parking.holds(mark, prefixes), ms);
  }

  /** Whether any change has yet to be stored by a board whose id starts with `prefix`. */
  hasChangesFor(prefix: string): boolean {
    return this.#commits.hasChanges(this.outbox.watermark, prefix) || this.#parking.holds(this.mark(), [prefix]);
  }

  /** Costs a row, so it is otherwise left to the alarm. */
  storeWatermark(): number {
    this.#commits.advance({ watermark: this.outbox.watermark });
    return this.outbox.watermark;
  }

  /** Writes a segment if needed, and says whether every commit up to `commit` is in R2. */
  async archive(commit: number): Promise<boolean> {
    if (this.#commits.cursors.archived < commit) await this.#log.write();
    this.storeWatermark();
    return this.#commits.cursors.archived >= commit && !this.#log.hasStrayPut;
  }

  status(): LedgerStatus {
    this.#hurry();
    const { pending, backlogBytes } = this.outbox;
    const parked = this.#parking.summary();
    const oldest = Math.min(this.outbox.oldestUnshown, parked.oldest);
    return {
      ...this.counters,
      pending: sum(pending, (commit) => commit.changes) + parked.changes,
      parked: parked.changes,
      parkedMs: Math.max(0, this.#platform.now() - parked.oldest),
      lagMs: Math.max(0, this.#platform.now() - oldest),
      backlogBytes,
      unarchived: this.#commits.unarchived(),
      archiveFailures: this.#log.failures,
      storageBytes: this.#db.bytes,
    };
  }

  /** The alarm's share of the work. Timers do the rest sooner, but die with the object. */
  async tend(): Promise<void> {
    this.outbox.logLag();
    this.outbox.resend();
    this.#send();
    if (this.#log.due <= this.#platform.now()) await this.#log.write();
    this.storeWatermark();
    this.#db.set("counters", this.counters);
  }

  nextAlarm(): number {
    const now = this.#platform.now();
    const unsettled = this.outbox.nextId - 1 > this.#commits.cursors.watermark;
    const check = unsettled ? now + LEDGER.resendMs : Infinity;
    const retry = Math.max(this.#parking.nextRetry, now + LEDGER.resendMs);
    return Math.min(check, retry, this.#log.due, this.sweeper.due);
  }

  /** Sends what is due, and arranges for the rest. */
  kick(): void {
    if (this.#isRetired) return;
    this.#send();
    this.#alarm.by(this.nextAlarm());
  }

  #hurry(): void {
    if (this.outbox.pending.length > 0) this.outbox.hurry();
    this.kick();
  }

  async #when(holds: () => boolean, ms: number): Promise<boolean> {
    const end = this.#platform.now() + ms;
    while (!holds()) {
      const left = end - this.#platform.now();
      if (left <= 0) return false;
      await this.#platform.deadline(this.#nextReceipt.promise, left).catch(() => {});
    }
    return true;
  }

  #send(): void {
    const now = this.#platform.now();
    const hasRoom = (): boolean => this.outbox.backlogBytes < LEDGER.backlogBytes / 2;
    if (this.#parking.nextRetry <= now && hasRoom()) {
      for (const address of this.#parking.due(now).slice(0, RETRIES_PER_TICK)) this.#retry(address);
    }
    this.outbox.send();
    const next = Math.min(this.outbox.nextSend, hasRoom() ? this.#parking.nextRetry : Infinity);
    // A timer keeps the object awake and billed, so a longer wait is left to the alarm.
    if (next >= this.#timerAt || next > now + LEDGER.resendMs) return;
    this.#timerAt = next;
    const fire = (): void => {
      if (this.#timerAt !== next) return;
      this.#timerAt = Infinity;
      this.kick();
    };
    const failed = (error: unknown): void => this.#platform.log("send_failed", { error: reason(error) });
    this.#platform.background(
      this.#platform
        .sleep(Math.max(1, next - now))
        .then(fire)
        .catch(failed),
    );
  }

  #retry(address: string): void {
    const keys = this.#commit((books) => {
      const parked = this.#parking.take(address, books.now, this.outbox.nextId);
      for (const record of parked ? this.#restate(address, parked.keys) : []) books.send(address, record);
      return { result: parked?.keys, since: parked?.since ?? books.now };
    });
    if (!keys) return;
    this.demotions.moveTo(address, keys, this.outbox.nextId - 1);
    this.outbox.hurry();
  }

  #restate(address: string, keys: Bytes[]): Bytes[] {
    if (address === CORRECTIONS) return keys.map((key) => pack(key, null));
    const { modeId, key: board } = parseBoardId(parseAddress(address).board);
    const mode = this.stores.modes.get(modeId);
    if (!mode || !isLive(mode, board)) return [];
    return keys.flatMap((stored) => {
      const found = boardOfKey(board, stored);
      return currentState(this.stores.players, mode, found.board, [found.key]).map(({ value }) => pack(stored, value));
    });
  }

  #commit<T>(work: (books: Books) => { result: T; since: number }, undo: Undo = "transaction"): T {
    const books = this.books();
    const { result, draft, commits, eventBytes } = this.#db[undo](() => {
      try {
        const done = work(books);
        const closed = books.close();
        return { result: done.result, draft: closed, ...this.#commits.append(closed, this.outbox.nextId, done.since) };
      } catch (error) {
        this.#phrases.forget();
        throw error;
      }
    });
    if (commits.length === 0) return result;
    this.outbox.add(commits);
    this.#log.noteCommit(eventBytes);
    this.demotions.add(draft.demoted, commits.at(-1)!.id);
    return result;
  }
}
