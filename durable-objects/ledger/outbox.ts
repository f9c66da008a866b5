// Gets commits to the boards. A batch is a run of consecutive commits, and says what its keys are
// as of the last one. That holds however commits are grouped, so batches need no rows of their
// own: after a reset, everything past the stored watermark is simply cut and sent again.
import { parseBoardId } from "../../shared/board-id.ts";
import { sum } from "../../shared/collections.ts";
import { LEDGER, PLATFORM, SECOND } from "../../shared/limits.ts";
import { type Batch, CORRECTIONS, MESSAGE_FORMAT, type Receipt } from "../../shared/messages.ts";
import { type Platform, reason } from "../runtime/platform.ts";
import type { Commit, CommitStore } from "./commit-store.ts";
import type { KnownModes } from "./known-modes.ts";

export interface Identity {
  epoch: string;
  index: number;
  partitions: number;
}

interface InFlight {
  first: number;
  last: number;
  since: number;
  sentAt: number;
  resends: number;
  confirmed: boolean;
}

export class Outbox {
  readonly #identity: Identity;
  readonly #store: CommitStore;
  readonly #modes: KnownModes;
  readonly #platform: Platform;
  /** Every commit past the watermark, in order and with no gap. */
  #pending: Commit[];
  #backlogBytes: number;
  #watermark: number;
  #inFlight: InFlight[] = [];
  #nextSend = 0;
  #roundTripMs = 0;
  #lagLoggedAt = 0;

  constructor(identity: Identity, store: CommitStore, modes: KnownModes, platform: Platform) {
    this.#identity = identity;
    this.#store = store;
    this.#modes = modes;
    this.#platform = platform;
    this.#watermark = store.cursors.watermark;
    this.#pending = store.after(this.#watermark);
    this.#backlogBytes = sum(this.#pending, (commit) => commit.bytes);
  }

  get watermark(): number {
    return this.#watermark;
  }

  get nextId(): number {
    return this.#watermark + this.#pending.length + 1;
  }

  get backlogBytes(): number {
    return this.#backlogBytes;
  }

  get pending(): readonly Commit[] {
    return this.#pending;
  }

  /** When `send` next has something to do. */
  get nextSend(): number {
    return this.#cutThrough() < this.nextId - 1 && this.#inFlight.length < LEDGER.batchesInFlight
      ? this.#nextSend
      : Infinity;
  }

  /** For commits that are on disk. */
  add(commits: Commit[]): void {
    this.#pending.push(...commits);
    this.#backlogBytes += sum(commits, (commit) => commit.bytes);
    this.#advance();
  }

  send(): void {
    const now = this.#platform.now();
    let sent = 0;
    while (this.nextSend <= now) {
      const batch = this.#cut(now);
      this.#inFlight.push(batch);
      if (batch.confirmed) continue;
      this.#transmit(batch);
      sent++;
    }
    this.#advance();
    if (sent === 0) return;
    // All ledgers together stay under half the Queue's rate. They send on the same ticks of the
    // clock, so that a consumer sees their batches together and calls each shard once.
    const share = (sent * this.#identity.partitions * SECOND) / (PLATFORM.queueMessagesPerSecond / 2);
    // When delivery is slow, sending more often than it answers only adds to its load.
    const eased = Math.min(LEDGER.maxSendIntervalMs, this.#roundTripMs / 2);
    this.#nextSend = Math.ceil((now + Math.max(share, eased)) / LEDGER.sendIntervalMs) * LEDGER.sendIntervalMs;
  }

  resend(): void {
    const now = this.#platform.now();
    for (const batch of this.#inFlight) {
      if (batch.confirmed || this.#resendAt(batch) > now) continue;
      batch.sentAt = now;
      batch.resends++;
      this.#platform.log("resend", {
        ledger: this.#identity.index,
        first: batch.first,
        last: batch.last,
        resends: batch.resends,
      });
      this.#transmit(batch);
    }
  }

  /** Whether the receipt is news. If so, the caller must park what failed before it awaits anything. */
  confirm({ first, last, since }: Receipt): boolean {
    if (last <= this.#watermark || last >= this.nextId) return false;
    const now = this.#platform.now();
    const batch = this.#inFlight.find((sent) => sent.first === first && sent.last === last);
    if (batch?.confirmed) return false;
    if (batch) {
      batch.confirmed = true;
      if (batch.resends === 0) this.#roundTripMs = now - batch.sentAt;
    } else if (first <= this.#watermark + 1) {
      // Cut before a reset, and as good as any other.
      this.#pass(last);
    } else {
      return false;
    }
    this.#advance();
    this.noteLag(now - since);
    return true;
  }

  noteLag(lag: number): void {
    const now = this.#platform.now();
    if (lag <= LEDGER.slowMs || now - this.#lagLoggedAt < LEDGER.slowMs) return;
    this.#lagLoggedAt = now;
    this.#platform.log("lag", { ledger: this.#identity.index, lag_ms: lag, backlog_bytes: this.#backlogBytes });
  }

  #cutThrough(): number {
    return this.#inFlight.at(-1)?.last ?? this.#watermark;
  }

  #cut(now: number): InFlight {
    const first = this.#cutThrough() + 1;
    let [last, bytes, since] = [first - 1, 0, Infinity];
    for (let commit; (commit = this.#pending[last - this.#watermark]); last++) {
      if (bytes + commit.bytes > LEDGER.batchBytes) break;
      bytes += commit.bytes;
      if (commit.changes > 0) since = Math.min(since, commit.since);
    }
    return { first, last, since, sentAt: now, resends: 0, confirmed: bytes === 0 };
  }

  #transmit({ first, last, since }: InFlight): void {
    const { epoch, index: ledger } = this.#identity;
    const changes = this.#store.changes(first, last);
    const sizing: Batch["sizing"] = {};
    for (const [address] of changes) {
      const mode = address === CORRECTIONS ? undefined : this.#modes.get(parseBoardId(address).modeId);
      if (mode) sizing[mode.id] = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
    }
    const batch: Batch = {
      format: MESSAGE_FORMAT,
      epoch,
      ledger,
      first,
      last,
      watermark: this.#watermark,
      since,
      changes,
      sizing,
    };
    const failed = (error: unknown): void =>
      this.#platform.log("send_failed", { ledger, first, last, error: reason(error) });
    this.#platform.background(this.#platform.send(batch).catch(failed));
  }

  /** A slow Queue is not a lossy one, and sending it everything twice would slow it further. */
  #resendAt({ sentAt, resends }: InFlight): number {
    return sentAt + Math.min(LEDGER.maxBackoffMs, Math.max(LEDGER.resendMs, 3 * this.#roundTripMs) * 2 ** resends);
  }

  /** Moves the watermark over confirmed batches, and over commits that changed no board. */
  #advance(): void {
    while (this.#inFlight[0]?.confirmed) this.#pass(this.#inFlight[0].last);
    if (this.#inFlight.length > 0) return;
    const changed = this.#pending.findIndex((commit) => commit.changes > 0);
    if (changed !== 0) this.#pass(changed < 0 ? this.nextId - 1 : this.#watermark + changed);
  }

  #pass(watermark: number): void {
    this.#backlogBytes -= sum(this.#pending.splice(0, watermark - this.#watermark), (commit) => commit.bytes);
    this.#watermark = watermark;
    this.#inFlight = this.#inFlight.filter((batch) => batch.last > watermark);
    // Rows at or below the watermark may be deleted, so a batch that straddles it starts after it.
    if (this.#inFlight[0]) this.#inFlight[0].first = watermark + 1;
  }
}
