// Callers keep the map of ledgers for a while, so a ledger passes on the calls for players who have moved to its children.
import { SPLIT } from "../../../shared/limits.ts";
import { ledgerAt } from "../../../shared/protocol/fan-out.ts";
import type { LedgerApi } from "../../../shared/protocol/ledger.ts";
import { noteOutage, type Remote } from "../../../shared/protocol/platform.ts";
import { playerMoved } from "../../../shared/protocol/refusals.ts";
import { childrenOf, type LedgerMap, nextHolder } from "../../../shared/rules/ledger-map.ts";
import type { Parts } from "../parts.ts";
import { noteCall } from "./asking.ts";
import { handOver } from "./parent.ts";

/** Calls a child, once it has been handed its players. */
export async function callChild<T>(
  parts: Parts,
  index: number,
  call: (child: Remote<LedgerApi>) => Promise<T>,
): Promise<T> {
  const { platform, identity, split } = parts;
  if (split?.child === index && split.stage === "handing over") {
    const isOpen = await platform
      .deadline(handOver(parts, index), SPLIT.holdMs)
      .catch((error: unknown) => noteOutage(platform, "child_down", { ledger: index }, error));
    if (!isOpen) throw playerMoved();
  }
  return call(ledgerAt(platform, identity, index));
}

/** Runs `here` at once if the ledger holds the player, so that no cut can come between the check and the work. */
export function forPlayer<T>(
  parts: Parts,
  player: string,
  here: () => T | Promise<T>,
  there: (child: Remote<LedgerApi>) => Promise<T>,
): T | Promise<T> {
  const holder = nextHolder(parts.identity, player);
  if (holder !== parts.identity.index) return callChild(parts, holder, there);
  noteCall(parts, [player]);
  return here();
}

/** As forPlayer, with an answer from each ledger that holds some of the players. */
export function forPlayers<T>(
  parts: Parts,
  players: string[],
  here: (players: string[]) => T | Promise<T>,
  there: (child: Remote<LedgerApi>, players: string[]) => Promise<T>,
): Promise<T[]> {
  const groups = [...Map.groupBy(players, (player) => nextHolder(parts.identity, player))];
  return Promise.all(
    groups.map(async ([holder, theirs]) => {
      if (holder !== parts.identity.index) return callChild(parts, holder, (child) => there(child, theirs));
      noteCall(parts, theirs);
      return here(theirs);
    }),
  );
}

/** For a call to every ledger: makes it to the children that the caller's map lacks. Call it in the same turn as the ledger's own part. */
export function forUnlisted<T>(
  parts: Parts,
  map: LedgerMap,
  call: (child: Remote<LedgerApi>) => Promise<T>,
): Promise<T[]> {
  const unlisted = childrenOf(parts.identity).filter((index) => !map.splits?.includes(index));
  return Promise.all(unlisted.map((index) => callChild(parts, index, call)));
}
