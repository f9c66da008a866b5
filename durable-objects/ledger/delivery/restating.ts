// What goes out for parked keys: their state as it is now.
import { type Bytes, fromUtf8 } from "../../../shared/bytes.ts";
import { itemAt } from "../../../shared/collections.ts";
import { isTask } from "../../../shared/protocol/messages.ts";
import { prefixOf } from "../../../shared/ranking/prefix.ts";
import { pack, packAll } from "../../../shared/ranking/records.ts";
import { playerOf } from "../../../shared/ranking/sort-key.ts";
import { type Address, type BoardKey, parseAddress, parseBoardId } from "../../../shared/rules/board-id.ts";
import { holds } from "../../../shared/rules/ledger-map.ts";
import { findRules, type Mode, type Rules } from "../../../shared/rules/mode.ts";
import { boardOfKey } from "../../../shared/rules/places.ts";
import { isLive } from "../../../shared/rules/window-state.ts";
import type { Parts } from "../parts.ts";
import { entriesOn } from "../queries.ts";
import type { Transaction } from "../transaction.ts";

/** The board that an address takes changes for, if it is still live. */
function liveHost({ stores }: Parts, address: Address): { mode: Mode; rules: Rules; host: BoardKey } | undefined {
  const { modeId, key: host, rules: id } = parseBoardId(parseAddress(address).board);
  const mode = stores.modes.get(modeId);
  const rules = mode && isLive(mode, host) ? findRules(mode, id) : undefined;
  return mode && rules && { mode, rules, host };
}

/** Those of some parked keys that this ledger must send. Both sides of a split have them all, and each leaves out the other's. */
export function keysToSend(parts: Parts, address: Address, keys: Bytes[]): Bytes[] {
  const { identity } = parts;
  if (isTask(address)) return keys.filter((key) => holds(identity, fromUtf8(key.slice(key.indexOf("/") + 1))));
  const live = liveHost(parts, address);
  // The empty key is no player's. Deleting it makes the window's coordinator.
  return keys.filter(
    (key) => live && (key === "" || holds(identity, playerOf(live.rules, boardOfKey(live.host, key).key))),
  );
}

/** One item of packed changes for each player on each board. A key that has moved goes with its new one, or its player would vanish until that arrives. */
export function restate(parts: Parts, tx: Transaction, address: Address, parked: Bytes[]): Bytes[] {
  const keys = keysToSend(parts, address, parked);
  const live = isTask(address) ? undefined : liveHost(parts, address);
  if (!live) return keys.map((key) => pack(key, null));
  const { mode, rules, host } = live;
  const placed = keys.map((stored) => ({ stored, ...boardOfKey(host, stored) }));
  tx.stored(
    mode,
    placed.map(({ key }) => playerOf(rules, key)),
  );
  const byEntry = Map.groupBy(
    placed,
    ({ board, key }) => `${board}
${playerOf(rules, key)}`,
  );
  return [...byEntry.values()].map((theirs) => {
    const { stored, board, key } = itemAt(theirs, 0);
    const [entry] = entriesOn(tx, mode, board, [playerOf(rules, key)]);
    const gone = theirs.filter((one) => one.key !== entry?.key).map((one) => ({ key: one.stored, value: null }));
    return packAll(entry ? [...gone, { key: prefixOf(stored) + entry.key, value: entry.value }] : gone);
  });
}
