// When a ledger wants to split. The job runner does it, so that no other job runs meanwhile.
import { LEDGER, SPLIT } from "../../../shared/limits.ts";
import { errorFields } from "../../../shared/protocol/platform.ts";
import { modulusOf } from "../../../shared/rules/ledger-map.ts";
import type { Parts } from "../parts.ts";

function ask(parts: Parts, cause: "load" | "size"): void {
  const { identity, platform } = parts;
  const child = identity.index + modulusOf(identity);
  if (parts.split || parts.isRetired || platform.now() < parts.askAt || 2 * modulusOf(identity) > LEDGER.partitions)
    return;
  parts.askAt = platform.now() + SPLIT.periodMs / 2;
  const asked = platform.jobs.split({ epoch: identity.epoch, parent: identity.index, child, cause });
  platform.background(
    asked.catch((error: unknown) => platform.log("split_not_asked", { ledger: identity.index, ...errorFields(error) })),
  );
}

export function noteCall(parts: Parts, players: string[]): void {
  if (parts.load.note(parts.identity, players, parts.platform.now())) ask(parts, "load");
}

export function askIfLarge(parts: Parts): void {
  const { db } = parts;
  // A split leaves pages half empty sooner than free them, so the size must also have grown since the last.
  if (db.bytes > SPLIT.bytes && db.bytes > 1.1 * (db.get<number>("bytes after split") ?? 0)) ask(parts, "size");
}
