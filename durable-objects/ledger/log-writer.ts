import { LEDGER, SHARD } from "../../shared/limits.ts";
import { writeLogFile } from "../../shared/archive/log-files.ts";
import { backoff } from "../storage/alarm.ts";
import { type Platform, reason } from "../../shared/protocol/platform.ts";
import type { CommitStore } from "./commit-store.ts";

/** Copies the outbox's events to R2. It has its own cursor, so an outage there delays no board. */
export class LogWriter {
  readonly #ledger: string;
  readonly #store: CommitStore;
  readonly #platform: Platform;
  #due: number;
  #bytes = 0;
  #failures = 0;
  #puts = 0;
  #writing: Promise<void> | undefined;

  constructor(ledger: string, store: CommitStore, platform: Platform) {
    this.#ledger = ledger;
    this.#store = store;
    this.#platform = platform;
    this.#due = store.lastId() > store.cursors.archived ? 0 : Infinity;
  }

  get due(): number {
    return this.#due;
  }

  /** Writes that have failed in a row. */
  get failures(): number {
    return this.#failures;
  }

  /** Whether a put that outlasted its deadline may still land, which would bring back what an erasure removes. */
  get hasStrayPut(): boolean {
    return this.#puts > (this.#writing ? 1 : 0);
  }

  noteCommit(eventBytes: number): void {
    this.#bytes += eventBytes;
    const full = this.#bytes >= LEDGER.segmentBytes && this.#failures === 0;
    if (full || this.#due === Infinity) this.#due = this.#platform.now() + (full ? 0 : LEDGER.segmentMs);
  }

  /** Writes one segment, or waits for the one being written. A failure is logged and tried again later. */
  write(): Promise<void> {
    return (this.#writing ??= this.#write().finally(() => (this.#writing = undefined)));
  }

  async #write(): Promise<void> {
    const platform = this.#platform;
    const commits = this.#store.nextSegment();
    const backlog = commits.length > 0 && commits.at(-1)![0] < this.#store.lastId();
    this.#bytes = 0;
    try {
      if (commits.some(([, events]) => events !== "")) {
        this.#puts++;
        const put = writeLogFile(platform.bucket, this.#ledger, commits).finally(() => this.#puts--);
        await platform.deadline(put, SHARD.callMs);
      }
    } catch (error) {
      platform.log("archive_failed", { ledger: this.#ledger, error: reason(error) });
      this.#due = platform.now() + backoff(2 + this.#failures++);
      return;
    }
    this.#failures = 0;
    if (commits.length > 0) this.#store.advance({ archived: commits.at(-1)![0] });
    if (this.#store.lastId() === this.#store.cursors.archived) this.#due = Infinity;
    else this.#due = platform.now() + (backlog || this.#bytes >= LEDGER.segmentBytes ? 0 : LEDGER.segmentMs);
  }
}
