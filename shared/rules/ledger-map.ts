// Which ledger holds a player. A ledger holds the slots that leave one remainder, its index, under its
// modulus. All start with the modulus `partitions`. A split doubles one ledger's modulus, and gives
// the other half of its slots to a new ledger, whose index is the old index plus the old modulus.
import { range } from "../collections.ts";

export interface LedgerMap {
  /** How many ledgers the deployment began with. */
  partitions: number;
  /** The indexes of the ledgers that splits have added, in rising order. */
  splits?: number[];
}

/**
 * One of 65,536 slots: FNV-1a over the id's UTF-16 units, mixed by the MurmurHash3 finaliser.
 * Stored data depends on it. An erasure keeps the slot, so a restore can route what it left.
 */
export function slotOf(player: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < player.length; i++) hash = Math.imul(hash ^ player.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) & 0xffff;
}

/** The index of the player's ledger. If the map is out of date, that ledger passes the call on to the new owner. */
export function ledgerOf(player: string, { partitions, splits = [] }: LedgerMap): number {
  const slot = slotOf(player);
  let index = slot % partitions;
  for (let modulus = partitions; splits.includes(index + modulus); modulus *= 2) index = slot % (2 * modulus);
  return index;
}

/** In rising order, with gaps if some ledgers have split more often than others. */
export function ledgerIndexes({ partitions, splits = [] }: LedgerMap): number[] {
  return [...range(partitions), ...splits];
}

/** One ledger's own knowledge of the slots that it holds. */
export interface Share {
  index: number;
  partitions: number;
  /** Absent while it is `partitions`. */
  modulus?: number;
}

export function modulusOf({ partitions, modulus }: Share): number {
  return modulus ?? partitions;
}

export function holds(share: Share, player: string): boolean {
  return slotOf(player) % modulusOf(share) === share.index;
}

/** The indexes of the ledgers that have split off from this one, oldest first. */
export function childrenOf(share: Share): number[] {
  const children: number[] = [];
  for (let modulus = share.partitions; modulus < modulusOf(share); modulus *= 2)
    if (share.index < modulus) children.push(share.index + modulus);
  return children;
}

/** The ledger itself if it holds the player, or else the child to which they went. */
export function nextHolder(share: Share, player: string): number {
  const slot = slotOf(player);
  return childrenOf(share).find((child) => slot % (2 * (child - share.index)) === child) ?? share.index;
}
