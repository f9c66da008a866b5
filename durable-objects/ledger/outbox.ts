// Gets commits to the boards. A batch is a run of consecutive commits, and says what its keys are
// as of the last one. That holds however commits are grouped, so batches need no rows of their
// own: after a reset, everything past the stored watermark is simply cut and sent again.
//
// A steady trickle would cost each shard a write for every few changes. So small runs first go as
// previews, which shards only hold in memory, and then together in a batch, each as of its own last
// commit. A preview is never sent again and confirms nothing: losing one only delays its changes.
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

interface Run {
  first: number;
  last: number;
  since: number;
  sentAt: number;
}

interface InFlight extends Run {
  resends: number;
  confirmed: boolean;
}

/** Ledgers act on the same ticks of the clock, so that a consumer sees their messages together and calls each shard once. */
function tickAfter(time: number, interval: number): number {
  return Math.ceil(time / interval) * interval;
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
  /** Those that end past the watermark, in order. */
  #previews: Run[] = [];
  #nextSend = 0;
  /** Until then, small runs go as previews. */
  #nextSave = 0;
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

  /** Every commit up to this one is on the boards or parked, though perhaps not saved. */
  get shownThrough(): number {
    return (this.#pending.find((commit) => !commit.shown)?.id ?? this.nextId) - 1;
  }

  /** When the oldest change that is neither on the boards nor parked was accepted. */
  get oldestUnshown(): number {
    return this.#pending.reduce((oldest, { since, shown }) => (shown ? oldest : Math.min(oldest, since)), Infinity);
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
    if (this.#cutThrough() === this.nextId - 1 || !this.#hasRoom()) return Infinity;
    return this.#sentThrough() < this.nextId - 1 ? this.#nextSend : Math.max(this.#nextSend, this.#nextSave);
  }

  /** For commits that are on disk. */
  add(commits: Commit[]): void {
    this.#pending.push(...commits);
    this.#backlogBytes += sum(commits, (commit) => commit.bytes);
    this.#advance();
  }

  /** Has the next send be a batch, for whoever waits on a confirmation. */
  hurry(): void {
    this.#nextSave = 0;
  }

  send(): void {
    const now = this.#platform.now();
    if (now < this.nextSend) return;
    const [previewed, newest] = [this.#sentThrough(), this.nextId - 1];
    const isLarge = this.#bytesAfter(previewed) > LEDGER.previewBytes;
    const isDue = now >= this.#nextSave || this.#bytesAfter(this.#cutThrough()) > LEDGER.batchBytes;
    // A batch of nothing but previews lets most of a shard's calls find it saved already.
    const through = isLarge || previewed === this.#cutThrough() || this.#nextSave === 0 ? newest : previewed;
    let sent = 0;
    if (isLarge || isDue) {
      while (this.#cutThrough() < through && this.#hasRoom()) sent += this.#sendBatch(through, now);
      this.#nextSave = tickAfter(now + 1, LEDGER.saveIntervalMs);
    }
    if (this.#sentThrough() < newest && this.#hasRoom()) sent += this.#sendPreview(now);
    this.#advance();
    if (sent === 0) return;
    // All ledgers together stay under half the Queue's rate.
    const share = (sent * this.#identity.partitions * SECOND) / (PLATFORM.queueMessagesPerSecond / 2);
    // When delivery is slow, sending more often than it answers only adds to its load.
    const eased = Math.min(LEDGER.maxSendIntervalMs, this.#roundTripMs / 2);
    this.#nextSend = tickAfter(now + Math.max(share, eased), LEDGER.sendIntervalMs);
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

  /** Takes a preview's receipt. */
  noteShown({ first, last, failed }: Receipt): void {
    const preview = this.#previews.find((sent) => sent.first === first && sent.last === last);
    if (!preview) return;
    // Only a batch can park what failed.
    if (failed.length > 0) return this.hurry();
    this.#roundTripMs = this.#platform.now() - preview.sentAt;
    this.#markShown(first, last);
  }

  /** Whether the receipt is news. If so, the caller must park what failed before it awaits anything. */
  confirm({ first, last }: Receipt): boolean {
    if (last <= this.#watermark || last >= this.nextId) return false;
    const batch = this.#inFlight.find((sent) => sent.first === first && sent.last === last);
    // One that is not in flight was cut before a reset, and is as good as any other.
    if (batch ? batch.confirmed : first > this.#watermark + 1) return false;
    this.#markShown(first, last);
    if (batch?.resends === 0) this.#roundTripMs = this.#platform.now() - batch.sentAt;
    if (batch) batch.confirmed = true;
    else this.#pass(last);
    this.#advance();
    return true;
  }

  logLag(): void {
    const now = this.#platform.now();
    const lag = now - this.oldestUnshown;
    if (lag <= LEDGER.slowMs || now - this.#lagLoggedAt < LEDGER.slowMs) return;
    this.#lagLoggedAt = now;
    this.#platform.log("lag", { ledger: this.#identity.index, lag_ms: lag, backlog_bytes: this.#backlogBytes });
  }

  #hasRoom(): boolean {
    return this.#inFlight.length < LEDGER.batchesInFlight;
  }

  #cutThrough(): number {
    return this.#inFlight.at(-1)?.last ?? this.#watermark;
  }

  #sentThrough(): number {
    return Math.max(this.#cutThrough(), this.#previews.at(-1)?.last ?? 0);
  }

  #bytesAfter(commit: number): number {
    return sum(this.#pending.slice(commit - this.#watermark), ({ bytes }) => bytes);
  }

  #markShown(first: number, last: number): void {
    this.logLag();
    for (let id = Math.max(first, this.#watermark + 1); id <= last; id++)
      this.#pending[id - this.#watermark - 1]!.shown = true;
  }

  /** As many of the commits (after, through] as fit a message. `since` is Infinity if they changed no board. */
  #cut(after: number, through: number, now: number): Run {
    let [last, bytes, since] = [after, 0, Infinity];
    for (; last < through; last++) {
      const commit = this.#pending[last - this.#watermark]!;
      if (bytes + commit.bytes > LEDGER.batchBytes) break;
      bytes += commit.bytes;
      if (commit.changes > 0) since = Math.min(since, commit.since);
    }
    return { first: after + 1, last, since, sentAt: now };
  }

  /** Returns the messages sent. */
  #sendBatch(through: number, now: number): number {
    const run = this.#cut(this.#cutThrough(), through, now);
    const isEmpty = run.since === Infinity;
    this.#inFlight.push({ ...run, resends: 0, confirmed: isEmpty });
    return isEmpty ? 0 : this.#transmit(run);
  }

  #sendPreview(now: number): number {
    const run = this.#cut(this.#sentThrough(), this.nextId - 1, now);
    this.#previews.push(run);
    return run.since === Infinity ? 0 : this.#transmit(run, true);
  }

  #transmit({ first, last, since }: Run, preview?: true): 1 {
    const { epoch, index: ledger } = this.#identity;
    // Each change keeps its preview's version, which is how a shard knows that it has had it.
    const versions = [...this.#previews.map((run) => run.last).filter((end) => first <= end && end < last), last];
    const changes = this.#store.changes(first, versions);
    const sizing: Batch["sizing"] = {};
    for (const address of new Set(preview ? [] : changes.map(([one]) => one))) {
      const mode = address === CORRECTIONS ? undefined : this.#modes.get(parseBoardId(address).modeId);
      if (mode) sizing[mode.id] = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
    }
    const batch: Batch = {
      format: MESSAGE_FORMAT,
      epoch,
      ledger,
      first,
      last,
      preview,
      watermark: this.#watermark,
      since,
      changes,
      sizing,
    };
    const failed = (error: unknown): void =>
      this.#platform.log("send_failed", { ledger, first, last, error: reason(error) });
    this.#platform.background(this.#platform.send(batch).catch(failed));
    return 1;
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
    this.#previews = this.#previews.filter((preview) => preview.last > watermark);
    // Rows at or below the watermark may be deleted, so a batch that straddles it starts after it.
    if (this.#inFlight[0]) this.#inFlight[0].first = watermark + 1;
  }
}
