// How far direct delivery has taken each unconfirmed commit to each address, and when it may go on.
// It is kept only in memory: losing it costs time, and never a change.
import { ensure, firstWhere } from "../../../shared/collections.ts";
import { directIntervalMs } from "../../../shared/delivery/pace.ts";
import { DIRECT, LEDGER } from "../../../shared/limits.ts";
import { isTask } from "../../../shared/protocol/messages.ts";
import type { Address } from "../../../shared/rules/board-id.ts";
import { modulusOf, type Share } from "../../../shared/rules/ledger-map.ts";
import type { Pending } from "./outbox.ts";

/** One commit's changes for one address. */
export interface Item {
  commit: Pending;
  /** The commit's items that are not yet shown. They all share this. */
  siblings: { unshown: number };
  /** It has yet to be searched for moves at the top of a board. */
  isNew: boolean;
  /** All of it is on its boards, and counted in their ranks. */
  isShown: boolean;
  /** How much of it has been sent, and whether that was for a caller who waited. */
  bytes: number;
  wasAwaited: boolean;
  /** Since when a shard has held some of it in memory alone. */
  unsavedSince: number;
}

export interface Lane {
  address: Address;
  /** In order of commit. */
  items: Item[];
  hasNew: boolean;
  /** A caller waits for all of its items. */
  isAwaited: boolean;
  isSending: boolean;
  /** The earliest next delivery, and the earliest that no one waits on. */
  freeAt: number;
  newAt: number;
  /** When its shards are to save what they hold in memory. */
  saveAt: number;
}

export function isShown(item: Item): boolean {
  return item.isShown || item.commit.shown;
}

export function dueAt({ isSending, isAwaited, hasNew, freeAt, newAt, saveAt }: Lane): number {
  return isSending ? Infinity : Math.max(freeAt, Math.min(isAwaited ? 0 : saveAt, hasNew ? newAt : Infinity));
}

export class Lanes {
  readonly #share: Share;
  readonly #lanes = new Map<Address, Lane>();
  #lastAddedAt = -Infinity;

  constructor(share: Share) {
    this.#share = share;
  }

  all(): Lane[] {
    return [...this.#lanes.values()];
  }

  add(commit: Pending, addresses: Address[], now: number): void {
    // When a window opens, every busy ledger has changes for it at once. A quiet one need not wait its turn.
    const freeAt = now < this.#lastAddedAt + this.#interval ? this.#turnAfter(now) : 0;
    const boards = addresses.filter((address) => !isTask(address));
    const siblings = { unshown: addresses.length };
    for (const address of boards) {
      const lane = ensure(this.#lanes, address, () => {
        const idle = { hasNew: false, isAwaited: false, isSending: false };
        return { address, items: [], ...idle, freeAt, newAt: 0, saveAt: Infinity };
      });
      lane.items.push({
        commit,
        siblings,
        isNew: true,
        isShown: false,
        bytes: 0,
        wasAwaited: false,
        unsavedSince: Infinity,
      });
      lane.hasNew = true;
    }
    this.#lastAddedAt = now;
  }

  /** Forgets the commits up to the watermark, whose rows may be overwritten, and the lanes that have gone quiet. */
  pass(watermark: number, now: number): void {
    for (const lane of this.#lanes.values()) {
      const { address, items, isSending, freeAt } = lane;
      items.splice(
        0,
        firstWhere(items, ({ commit }) => commit.id > watermark),
      );
      if (items.length === 0 && !isSending && freeAt + DIRECT.idleMs <= now) this.#lanes.delete(address);
    }
  }

  /** The lanes under these prefixes that have yet to show something accepted by `mark`. */
  behind(prefixes: string[], mark: number): Lane[] {
    return this.all().filter(
      ({ address, items }) =>
        prefixes.some((prefix) => address.startsWith(prefix)) &&
        items.some((item) => item.commit.since <= mark && !isShown(item)),
    );
  }

  /** On each tick. What was sent before the last tick and is still unconfirmed must be saved, or an idle shard would forget it. */
  noteTick(now: number): void {
    const overdue = now - LEDGER.tickMs;
    for (const lane of this.#lanes.values())
      if (lane.items.some(({ unsavedSince }) => unsavedSince <= overdue))
        lane.saveAt = Math.min(lane.saveAt, this.#turnAfter(now));
  }

  /** For each delivery that makes a call. */
  noteCall(lane: Lane, now: number): void {
    lane.freeAt = Math.max(lane.freeAt, now + this.#interval);
  }

  get #interval(): number {
    return directIntervalMs(modulusOf(this.#share));
  }

  /** Spreads the ledgers evenly over one interval. */
  #turnAfter(now: number): number {
    return now + (this.#interval * this.#share.index) / modulusOf(this.#share);
  }
}
