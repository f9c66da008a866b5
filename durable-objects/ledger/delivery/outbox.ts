// Gets commits to the boards. A batch is a run of consecutive commits, and says what its keys are
// as of the last one. That holds however commits are grouped, so batches need no rows of their
// own: after a reset, everything past the stored watermark is simply cut and sent again.
//
// A steady trickle would cost each shard a write for every few changes. So small runs first go as
// previews, which shards only hold in memory, and then together in a batch, each as of its own last
// commit. A preview is never sent again and confirms nothing: losing one only delays its changes.
import { itemAt, sum } from "../../../shared/collections.ts";
import { LEDGER } from "../../../shared/limits.ts";
import { addDelay } from "../../../shared/protocol/delays.ts";
import type { LedgerIdentity } from "../../../shared/protocol/ledger.ts";
import { type Batch, CORRECTIONS, MESSAGE_FORMAT, type Receipt } from "../../../shared/protocol/messages.ts";
import { type Platform, reason } from "../../../shared/protocol/platform.ts";
import { parseBoardId } from "../../../shared/rules/board-id.ts";
import { modulusOf } from "../../../shared/rules/ledger-map.ts";
import type { KnownModes } from "../store/known-modes.ts";
import type { Commit, Ring } from "../store/ring.ts";
import { Pace } from "./pace.ts";

interface Run {
  first: number;
  last: number;
  /** Infinity if its commits changed no board. */
  since: number;
  sentAt: number;
  preview?: true;
}

interface InFlight extends Run {
  resends: number;
  confirmed: boolean;
}

interface Pending extends Commit {
  /** The boards are known to show its changes, if it has any. */
  shown: boolean;
}

function pendingOf(commit: Commit): Pending {
  return { ...commit, shown: commit.changes === 0 };
}

function changesBoards(run: Run): boolean {
  return run.since !== Infinity;
}

export class Outbox {
  readonly #identity: LedgerIdentity;
  readonly #ring: Ring;
  readonly #modes: KnownModes;
  readonly #pace = new Pace();
  readonly #platform: Platform;
  /** Every commit past the watermark, in order and with no gap. */
  #pending: Pending[];
  #backlogBytes: number;
  #inFlight: InFlight[] = [];
  /** Those that end past the watermark, in order. */
  #previews: Run[] = [];
  #lagLoggedAt = 0;

  constructor(identity: LedgerIdentity, ring: Ring, modes: KnownModes, platform: Platform) {
    this.#identity = identity;
    this.#ring = ring;
    this.#modes = modes;
    this.#platform = platform;
    this.#pending = ring.after(this.watermark).map(pendingOf);
    this.#backlogBytes = sum(this.#pending, (commit) => commit.bytes);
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

  /** When `send` next has something to do. */
  get nextSend(): number {
    if (this.#cutThrough() === this.nextId - 1 || !this.#hasRoom()) return Infinity;
    const { sendAt, saveAt } = this.#pace;
    return this.#sentThrough() < this.nextId - 1 ? sendAt : Math.max(sendAt, saveAt);
  }

  /** For commits that are on disk. */
  add(commits: Commit[]): void {
    if (this.#sentThrough() === this.nextId - 1) this.#pace.noteWork(this.#platform.now());
    this.#pending.push(...commits.map(pendingOf));
    this.#backlogBytes += sum(commits, (commit) => commit.bytes);
    this.#advance();
  }

  /** Has the next send be a batch, for whoever waits on a confirmation. */
  sendBatchNext(): void {
    this.#pace.noteAwaited();
  }

  send(): void {
    const now = this.#platform.now();
    if (now < this.nextSend) return;
    const [previewed, newest] = [this.#sentThrough(), this.nextId - 1];
    const isLarge = this.#bytesAfter(previewed) > LEDGER.previewBytes;
    const isDue = now >= this.#pace.saveAt || this.#bytesAfter(this.#cutThrough()) > LEDGER.batchBytes;
    // A batch of nothing but previews lets most of a shard's calls find it saved already.
    const through = isLarge || previewed === this.#cutThrough() || this.#pace.isAwaited ? newest : previewed;
    const runs: Run[] = [];
    if (isLarge || isDue) {
      while (this.#cutThrough() < through && this.#hasRoom()) runs.push(this.#cutBatch(through, now));
      this.#pace.noteSave(now);
    }
    if (this.#sentThrough() < newest && this.#hasRoom()) runs.push(this.#cutPreview(now));
    const messages = runs.filter(changesBoards);
    for (const run of messages) this.#transmit(run);
    this.#advance();
    if (messages.length > 0) this.#pace.noteSent(messages.length, modulusOf(this.#identity), now);
  }

  resend(): void {
    const now = this.#platform.now();
    for (const batch of this.#inFlight) {
      if (batch.confirmed || this.#pace.resendAt(batch.sentAt, batch.resends) > now) continue;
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
  noteShown(receipt: Receipt): void {
    const { first, last, failed } = receipt;
    const preview = this.#previews.find((sent) => sent.first === first && sent.last === last);
    if (!preview) return;
    // Only a batch can park what failed.
    if (failed.length > 0) return this.sendBatchNext();
    this.#pace.roundTripMs = this.#platform.now() - preview.sentAt;
    this.#markShown(receipt);
  }

  /** Whether the receipt is news. If so, the caller must park what failed before it awaits anything. */
  confirm(receipt: Receipt): boolean {
    const { first, last } = receipt;
    if (last <= this.watermark || last >= this.nextId) return false;
    const batch = this.#inFlight.find((sent) => sent.first === first && sent.last === last);
    // One that is not in flight was cut before a reset, and is as good as any other.
    if (batch ? batch.confirmed : first > this.watermark + 1) return false;
    this.#markShown(receipt);
    if (batch?.resends === 0) this.#pace.roundTripMs = this.#platform.now() - batch.sentAt;
    if (batch) batch.confirmed = true;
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
    if (lag <= LEDGER.slowMs || now - this.#lagLoggedAt < LEDGER.slowMs) return;
    this.#lagLoggedAt = now;
    this.#platform.log("lag", { ledger: this.#identity.index, lag_ms: lag, backlog_bytes: this.#backlogBytes });
  }

  #hasRoom(): boolean {
    return this.#inFlight.length < LEDGER.batchesInFlight;
  }

  #cutThrough(): number {
    return this.#inFlight.at(-1)?.last ?? this.watermark;
  }

  #sentThrough(): number {
    return Math.max(this.#cutThrough(), this.#previews.at(-1)?.last ?? 0);
  }

  #bytesAfter(commit: number): number {
    return sum(this.#pending.slice(commit - this.watermark), ({ bytes }) => bytes);
  }

  /** What a receipt parks is not shown yet. Its delay is counted when it goes again. */
  #markShown({ first, last, failed }: Receipt): void {
    this.logLag();
    const now = this.#platform.now();
    for (let id = Math.max(first, this.watermark + 1); id <= last; id++) {
      const commit = itemAt(this.#pending, id - this.watermark - 1);
      if (!commit.shown && failed.length === 0)
        addDelay(this.#ring.counters.delays, now - commit.since, commit.changes);
      commit.shown = true;
    }
  }

  /** As many of the commits (after, through] as fit a message. */
  #cut(after: number, through: number, now: number): Run {
    let [last, bytes, since] = [after, 0, Infinity];
    for (; last < through; last++) {
      const commit = itemAt(this.#pending, last - this.watermark);
      if (bytes + commit.bytes > LEDGER.batchBytes) break;
      bytes += commit.bytes;
      if (commit.changes > 0) since = Math.min(since, commit.since);
    }
    return { first: after + 1, last, since, sentAt: now };
  }

  #cutBatch(through: number, now: number): Run {
    const run = this.#cut(this.#cutThrough(), through, now);
    this.#inFlight.push({ ...run, resends: 0, confirmed: !changesBoards(run) });
    return run;
  }

  #cutPreview(now: number): Run {
    const run: Run = { ...this.#cut(this.#sentThrough(), this.nextId - 1, now), preview: true };
    this.#previews.push(run);
    return run;
  }

  #transmit({ first, last, since, preview }: Run): void {
    // Each change keeps its preview's version, which is how a shard knows that it has had it.
    const versions = [...this.#previews.map((run) => run.last).filter((end) => first <= end && end < last), last];
    const changes = this.#ring.changes(first, versions);
    const sizing: Batch["sizing"] = {};
    for (const address of new Set(preview ? [] : changes.map(([one]) => one))) {
      const mode = address === CORRECTIONS ? undefined : this.#modes.get(parseBoardId(address).modeId);
      if (mode) sizing[mode.id] = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
    }
    const { epoch, index: ledger, ancestors } = this.#identity;
    const sender = { format: MESSAGE_FORMAT, epoch, ledger, watermark: this.watermark, ancestors };
    const sent = this.#platform.send({ ...sender, first, last, preview, since, changes, sizing });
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
    this.#backlogBytes -= sum(this.#pending.splice(0, watermark - this.watermark), (commit) => commit.bytes);
    this.#ring.cursors.watermark = watermark;
    this.#inFlight = this.#inFlight.filter((batch) => batch.last > watermark);
    this.#previews = this.#previews.filter((preview) => preview.last > watermark);
    // Rows at or below the watermark may be overwritten, so a batch that straddles it starts after it.
    if (this.#inFlight[0]) this.#inFlight[0].first = watermark + 1;
  }
}
