// Reads all of a window's boards as they are stored: in key order, each key behind its board's prefix.
import type { Bytes } from "../bytes.ts";
import type { Platform } from "../protocol/platform.ts";
import type { Entry } from "../ranking/records.ts";
import type { Mode } from "../rules/mode.ts";
import { LiveBoard, unavailable } from "./live-board.ts";
import { scanFrom } from "./source.ts";

/**
 * About `maxBytes` of the window's entries from a stored key on, or none at the end. It throws during a
 * rebuild of lost storage. `segment` is that of the registry's row, for a board with a coordinator of its own.
 */
export function scanStored(
  platform: Platform,
  mode: Mode,
  window: string,
  from: Bytes,
  maxBytes: number,
  segment = "",
): Promise<Entry[]> {
  return new LiveBoard(platform, { mode, window, segment }).read(async (source) => {
    if (source.stale) throw unavailable();
    return (await scanFrom(source, from, maxBytes)).entries;
  });
}
