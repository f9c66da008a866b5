// Gets commits to the boards. A batch is a run of consecutive commits, and says what its keys are
// as of the last one. That holds however commits are grouped, so batches need no rows of their
// own: after a reset, everything past the stored watermark is simply cut and sent again.
import { itemAt, sum } from "../../../shared/collections.ts";
import { batchesInFlight, batchIntervalMs, bytesInFlight, tickAfter } from "../../../shared/delivery/pace.ts";
import { LEDGER, PLATFORM, SECOND } from "../../../shared/limits.ts";
import { addDelay } from "../../../shared/protocol/delays.ts";
import type { LedgerIdentity } from "../../../shared/protocol/ledger.ts";
import { type Batch, isTask, MESSAGE_FORMAT, type Receipt } from "../../../shared/protocol/messages.ts";
import { type Platform, reason } from "../../../shared/protocol/platform.ts";
import { parseBoardId } from "../../../shared/rules/board-id.ts";
import { modulusOf } from "../../../shared/rules/ledger-map.ts";
import type { KnownModes } from "../store/known-modes.ts";
import type { Commit, Ring } from "../store/ring.ts";

interface InFlight {
  first: number;
  last: number;
  /** Infinity if its commits changed no board. */
  since: number;
  /** When it was first sent, and when last. */
  cutAt: number;
  sentAt: number;
  resends: number;
  confirmed: boolean;
}

export interface Pending extends Commit {
  /** The boards are known to show its changes, if it has any. */
  shown: boolean;
}

function pendingOf(commit: Commit): Pending {
  return { ...commit, shown: commit.changes === 0 };
}

export class Outbox {
  readonly #identity: LedgerIdentity;
  readonly #ring: Ring;
  readonly #modes: KnownModes;
  readonly #platform: Platform;
  /** Every commit past the watermark, in order and with no gap. */
  #pending: Pending[];
  #backlogBytes: number;
  #inFlight: InFlight[] = [];
  /** Of the commits that are in no batch yet, and when those go. */
  #uncutBytes: number;
  #batchAt = 0;
  /** The earliest next sending. */
  #sendAt = 0;
  /** How long the last batch took to be confirmed, and the latest sending that has been. */
  #roundTripMs = 0;
  #answeredAt = -Infinity;
  #lagLoggedAt = 0;
  /** After a reset the Queue probably still holds the backlog, so that goes again only as fast as receipts come. */
  #restartInFlight = Infinity;

  constructor(identity: LedgerIdentity, ring: Ring, modes: KnownModes, platform: Platform) {
    this.#identity = identity;
    this.#ring = ring;
    this.#modes = modes;
    this.#platform = platform;
    this.#pending = ring.after(this.watermark).map(pendingOf);
    this.#backlogBytes = this.#uncutBytes = sum(this.#pending, (commit) => commit.bytes);
    if (this.#backlogBytes > LEDGER.leastInFlight * LEDGER.batchBytes) this.#restartInFlight = LEDGER.leastInFlight;
    this.#advance();
  }

  get watermark(): number {
    return this.#ring.cursors.watermark;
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
    return this.watermark + this.#pending.length + 1;
  }

  get backlogBytes(): number {
    return this.#backlogBytes;
  }

  get pending(): readonly Pending[] {
    return this.#pending;
  }

  /** When `send` next has something to do, unless that waits for a tick or a receipt. */
  get nextSend(): number {
    return this.#hasBatchDue(this.#platform.now()) ? this.#sendAt : Infinity;
  }

  /** For commits that are on disk. */
  add(commits: Commit[]): Pending[] {
    if (this.#uncutBytes === 0) this.#batchAt = tickAfter(this.#platform.now(), batchIntervalMs(this.#ledgers));
    const [added, bytes] = [commits.map(pendingOf), sum(commits, (commit) => commit.bytes)];
    this.#pending.push(...added);
    this.#backlogBytes += bytes;
    this.#uncutBytes += bytes;
    // Steady traffic waits for the tick even if it fills a few messages, so that the consumer regroups them all at once.
    if (this.#uncutBytes > bytesInFlight(this.#ledgers) / 2) this.sendBatchNext();
    this.#advance();
    return added;
  }

  /** Has every commit so far go without waiting for a tick. */
  sendBatchNext(): void {
    this.#batchAt = 0;
  }

  send(): void {
    const now = this.#platform.now();
    if (now < this.nextSend) return;
    let messages = 0;
    while (this.#hasBatchDue(now)) {
      const batch = this.#cut(now);
      if (batch.confirmed) continue;
      this.#transmit(batch);
      messages++;
    }
    this.#advance();
    // All ledgers together stay under half the Queue's rate.
    const share = (messages * this.#ledgers * SECOND) / (PLATFORM.queueMessagesPerSecond / 2);
    if (messages > 0) this.#sendAt = tickAfter(now + share, LEDGER.sendIntervalMs);
  }

  /**
   * A slow Queue is not a lossy one, and sending it everything twice would slow it further. So of the overdue batches only
   * the oldest goes again, and those that a later message has overtaken.
   */
  resend(): void {
    const now = this.#platform.now();
    const wait = Math.max(LEDGER.resendMs, 2 * this.#roundTripMs);
    for (const [i, batch] of this.#inFlight.entries()) {
      const isOverdue = batch.sentAt + Math.min(LEDGER.maxBackoffMs, wait * 2 ** batch.resends) <= now;
      if (batch.confirmed || !isOverdue || (i > 0 && batch.sentAt > this.#answeredAt)) continue;
      batch.sentAt = now;
      const { first, last } = batch;
      this.#platform.log("resend", { ledger: this.#identity.index, first, last, resends: ++batch.resends });
      this.#transmit(batch);
    }
  }

  /** For a commit whose changes have all reached their boards. */
  noteShown(commit: Pending): void {
    if (!commit.shown) addDelay(this.#ring.counters.delays, this.#platform.now() - commit.since, commit.changes);
    commit.shown = true;
  }

  /** Whether the receipt is news. If so, the caller must park what failed before it awaits anything. */
  confirm(receipt: Receipt): boolean {
    const { first, last } = receipt;
    if (last <= this.watermark || last >= this.nextId) return false;
    const batch = this.#inFlight.find((sent) => sent.first === first && sent.last === last);
    // One that is not in flight was cut before a reset, and is as good as any other.
    if (batch ? batch.confirmed : first > this.watermark + 1) return false;
    this.#markShown(receipt);
    if (batch) this.#noteAnswered(batch);
    else this.#pass(last);
    this.#advance();
    return true;
  }

  /** Counts every commit as confirmed. The caller must have parked their changes. */
  passAll(): void {
    this.#pass(this.nextId - 1);
  }

  logLag(): void {
    const now = this.#platform.now();
    const lag = now - this.oldestUnshown;
    if (lag <= batchIntervalMs(this.#ledgers) + LEDGER.slowMs || now - this.#lagLoggedAt < LEDGER.slowMs) return;
    this.#lagLoggedAt = now;
    this.#platform.log("lag", { ledger: this.#identity.index, lag_ms: lag, backlog_bytes: this.#backlogBytes });
  }

  get #ledgers(): number {
    return modulusOf(this.#identity);
  }

  #hasBatchDue(now: number): boolean {
    const isDue = this.#uncutBytes > 0 && now >= this.#batchAt;
    return isDue && this.#inFlight.length < Math.min(this.#restartInFlight, batchesInFlight(this.#ledgers));
  }

  #cutThrough(): number {
    return this.#inFlight.at(-1)?.last ?? this.watermark;
  }

  /** The receipt of a batch that was sent again may answer its first sending, so the round trip counts from there. */
  #noteAnswered(batch: InFlight): void {
    batch.confirmed = true;
    this.#restartInFlight++;
    this.#roundTripMs = this.#platform.now() - batch.cutAt;
    this.#answeredAt = Math.max(this.#answeredAt, batch.sentAt);
  }

  /** What a receipt parks is not shown yet. Its delay is counted when it goes again. */
  #markShown({ first, last, failed }: Receipt): void {
    this.logLag();
    for (const commit of this.#pending.slice(Math.max(0, first - this.watermark - 1), last - this.watermark)) {
      if (failed.length === 0) this.noteShown(commit);
      commit.shown = true;
    }
  }

  /** Makes a batch of as many commits as fit a message. */
  #cut(now: number): InFlight {
    const first = this.#cutThrough() + 1;
    let [last, bytes, since] = [first - 1, 0, Infinity];
    for (; last < this.nextId - 1; last++) {
      const commit = itemAt(this.#pending, last - this.watermark);
      if (last >= first && bytes + commit.bytes > LEDGER.batchBytes) break;
      bytes += commit.bytes;
      if (commit.changes > 0) since = Math.min(since, commit.since);
    }
    const batch = { first, last, since, cutAt: now, sentAt: now, resends: 0, confirmed: since === Infinity };
    this.#inFlight.push(batch);
    this.#uncutBytes -= bytes;
    return batch;
  }

  #transmit({ first, last, since }: InFlight): void {
    const changes = [...this.#ring.changes(first, last)].map((one): Batch["changes"][number] => [...one, last]);
    const sizing: Batch["sizing"] = {};
    for (const [address] of changes) {
      const mode = isTask(address) ? undefined : this.#modes.get(parseBoardId(address).modeId);
      if (mode) sizing[mode.id] = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
    }
    const { epoch, index: ledger, ancestors } = this.#identity;
    const sender = { format: MESSAGE_FORMAT, epoch, ledger, watermark: this.watermark, ancestors };
    const sent = this.#platform.send({ ...sender, first, last, since, changes, sizing });
    // A send that fails is only logged, since a batch is sent again until it is confirmed.
    this.#platform.background(
      sent.catch((error: unknown) => this.#platform.log("send_failed", { ledger, first, last, error: reason(error) })),
    );
  }

  /** Moves the watermark over confirmed batches, and over commits that changed no board. */
  #advance(): void {
    while (this.#inFlight[0]?.confirmed) this.#pass(this.#inFlight[0].last);
    if (this.#inFlight.length > 0) return;
    const changed = this.#pending.findIndex((commit) => commit.changes > 0);
    if (changed !== 0) this.#pass(changed < 0 ? this.nextId - 1 : this.watermark + changed);
  }

  #pass(watermark: number): void {
    const [passed, cutThrough] = [this.#pending.splice(0, watermark - this.watermark), this.#cutThrough()];
    this.#backlogBytes -= sum(passed, ({ bytes }) => bytes);
    this.#uncutBytes -= sum(passed, ({ id, bytes }) => (id > cutThrough ? bytes : 0));
    this.#ring.cursors.watermark = watermark;
    this.#inFlight = this.#inFlight.filter((batch) => batch.last > watermark);
    // Rows at or below the watermark may be overwritten, so a batch that straddles it starts after it.
    if (this.#inFlight[0]) this.#inFlight[0].first = watermark + 1;
  }
}
