// Reads across all of an open window's boards, in the order in which they are stored.
// The mode must not be marked `separateSegments`.
import type { Bytes } from "../bytes.ts";
import { ensure } from "../collections.ts";
import type { Platform } from "../protocol/platform.ts";
import { boardEnd, segmentOf, segmentPrefix } from "../ranking/prefix.ts";
import { indexOfKey } from "../ranking/range-map.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import { boardAt } from "../ranking/spans.ts";
import { boardId, boardKey } from "../rules/board-id.ts";
import type { Mode } from "../rules/mode.ts";
import type { BoardPlace } from "./board-walk.ts";
import { LiveWindow, unavailable } from "./live-window.ts";

function liveWindow(platform: Platform, mode: Mode, window: string): LiveWindow {
  return new LiveWindow(platform, boardId(mode, boardKey(mode.activeRules, window, "")));
}

/** About `maxBytes` of the window's entries from a stored key on, or none at the end. It throws during a rebuild of lost storage. */
export function scanStored(
  platform: Platform,
  mode: Mode,
  window: string,
  from: Bytes,
  maxBytes: number,
): Promise<Entry[]> {
  const live = liveWindow(platform, mode, window);
  return live.read(async ({ value: { shards, health } }) => {
    if (health !== "sound") throw unavailable();
    for (const { id } of shards.slice(indexOfKey(shards, from))) {
      const { packed } = await live.call(id, (shard) => shard.scan(from, maxBytes));
      if (packed !== "") return unpackEntries(packed);
    }
    return [];
  });
}

/**
 * The first `limit` of a window's boards after a place that have entries, each with its count in every shard
 * that holds some. A shard that lies wholly inside one board is not called.
 */
export function listSegments(
  platform: Platform,
  mode: Mode,
  { window, segment: after }: BoardPlace,
  limit: number,
): Promise<(BoardPlace & { counts: number[] })[]> {
  const live = liveWindow(platform, mode, window);
  const from = boardEnd(segmentPrefix(after));
  return live.read(async ({ value: { shards } }) => {
    const found = new Map<string, number[]>();
    const rest = shards.slice(indexOfKey(shards, from));
    for (const [i, { id, low, first, last }] of rest.entries()) {
      const [head, tail] = [boardAt(low), boardAt(rest[i + 1]?.low)];
      const atEdges = new Map([
        [head, first],
        [tail, last],
      ]);
      const isKnown = found.size >= limit || (head !== undefined && head === tail);
      // One more, since its first board may go on from the shard before.
      const boards = isKnown ? atEdges : await live.call(id, (shard) => shard.boards(from, limit + 1 - found.size));
      for (const [prefix, entries] of boards) {
        if (prefix === undefined || prefix < from || entries === 0) continue;
        const segment = segmentOf(prefix);
        if (found.size < limit || found.has(segment)) ensure(found, segment, () => []).push(entries);
      }
    }
    return [...found].map(([segment, counts]) => ({ window, segment, counts }));
  });
}
