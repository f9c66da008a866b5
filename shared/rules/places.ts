// Where a board's entries are kept: under which coordinator, and behind which key prefix. All of a window's
// boards share the coordinator that is named for its unsegmented board.
import type { Bytes } from "../bytes.ts";
import { prefixOf, segmentOf, segmentPrefix } from "../ranking/prefix.ts";
import { boardKey, type BoardKey, parseBoardKey } from "./board-id.ts";
import type { Mode } from "./mode.ts";

export interface Place {
  /** With the mode's epoch and id, this names the coordinator. */
  host: BoardKey;
  /** Goes before each of the board's sort keys. */
  prefix: Bytes;
}

/** The only labels that version 0.1.0 had. */
const SEPARATE = /^[\w-]+:[\w-]+$/;

/** Every place that is sent the board's changes. Readers use the first. */
export function placesOf(mode: Mode, board: BoardKey): [Place, ...Place[]] {
  const { rules, window, segment } = parseBoardKey(board);
  const shared = { host: boardKey(rules, window, ""), prefix: segmentPrefix(segment) };
  return mode.separateSegments && SEPARATE.test(segment) ? [{ host: board, prefix: "" }, shared] : [shared];
}

/** Whether a coordinator of this name is sent changes. One of a single segment is, only until the upgrade. */
export function isHost(mode: Mode, host: BoardKey): boolean {
  return placesOf(mode, host)[0].host === host;
}

/** The board that a stored key belongs to, and its sort key there. */
export function boardOfKey(host: BoardKey, stored: Bytes): { board: BoardKey; key: Bytes } {
  const prefix = prefixOf(stored);
  return { board: host + segmentOf(prefix), key: stored.slice(prefix.length) };
}
