import { parseBoardId } from "../../shared/rules/board-id.ts";
import { type Batch, CORRECTIONS, MESSAGE_FORMAT } from "../../shared/protocol/messages.ts";
import { type Platform, reason } from "../../shared/protocol/platform.ts";
import type { KnownModes } from "./known-modes.ts";

export interface Identity {
  epoch: string;
  index: number;
  partitions: number;
}

/** Puts a ledger's messages on the Queue. A send that fails is only logged: the outbox sends again until confirmed. */
export class Courier {
  readonly #identity: Identity;
  readonly #modes: KnownModes;
  readonly #platform: Platform;

  constructor(identity: Identity, modes: KnownModes, platform: Platform) {
    this.#identity = identity;
    this.#modes = modes;
    this.#platform = platform;
  }

  send(content: Omit<Batch, "format" | "epoch" | "ledger" | "sizing">): void {
    const { epoch, index: ledger } = this.#identity;
    const { first, last, preview, changes } = content;
    const sizing: Batch["sizing"] = {};
    for (const address of new Set(preview ? [] : changes.map(([one]) => one))) {
      const mode = address === CORRECTIONS ? undefined : this.#modes.get(parseBoardId(address).modeId);
      if (mode) sizing[mode.id] = { version: mode.version, maxEntries: mode.settings.max_shard_entries };
    }
    const failed = (error: unknown): void =>
      this.#platform.log("send_failed", { ledger, first, last, error: reason(error) });
    const sent = this.#platform.send({ format: MESSAGE_FORMAT, epoch, ledger, ...content, sizing });
    this.#platform.background(sent.catch(failed));
  }
}
