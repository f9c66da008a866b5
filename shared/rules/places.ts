// Where a board's entries are kept: under which coordinator, and behind which key prefix.
import type { Bytes } from "../bytes.ts";
import { boardEnd, segmentPrefix } from "../ranking/prefix.ts";
import type { BoardKey } from "./board-id.ts";
import type { Mode } from "./mode.ts";

export interface Place {
  /** With the mode's epoch and id, this names the coordinator. */
  host: BoardKey;
  /** Goes before each of the board's sort keys. */
  prefix: Bytes;
}

/** Every place that is sent the board's changes. Readers use the first. */
export function placesOf(_mode: Mode, board: BoardKey): [Place, ...Place[]] {
  return [{ host: board, prefix: "" }];
}

/** The board that a stored key belongs to, and its sort key there. */
export function boardOfKey(host: BoardKey, stored: Bytes): { board: BoardKey; key: Bytes } {
  return { board: host, key: stored };
}

/** The stored keys of a segment's board among those of its window: from `low`, its prefix, up to but not including `end`. */
export function keyRangeOf(segment: string): { low: Bytes; end: Bytes } {
  const low = segmentPrefix(segment);
  return { low, end: boardEnd(low) };
}
