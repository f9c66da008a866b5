// Reads across all of an open window's boards, in the order in which they are stored.
import type { Bytes } from "../bytes.ts";
import { ensure } from "../collections.ts";
import type { Platform } from "../protocol/platform.ts";
import { indexOfKey } from "../ranking/range-map.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import { boardAt } from "../ranking/spans.ts";
import { boardId, boardKey, type BoardKey } from "../rules/board-id.ts";
import type { Mode } from "../rules/mode.ts";
import { boardOfKey } from "../rules/places.ts";
import { LiveWindow, unavailable } from "./live-window.ts";

/**
 * About `maxBytes` of the window's entries from a stored key on, or none at the end. It throws during a
 * rebuild of lost storage. The mode must not be marked `separateSegments`.
 */
export function scanStored(
  platform: Platform,
  mode: Mode,
  window: string,
  from: Bytes,
  maxBytes: number,
): Promise<Entry[]> {
  const live = new LiveWindow(platform, boardId(mode, boardKey(mode.activeRules, window, "")));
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
 * The first `limit` boards of a coordinator that have entries, each with its count in every shard that holds some.
 * Only the shards that hold a board which the map does not count are called.
 */
export function listBoards(
  platform: Platform,
  mode: Mode,
  host: BoardKey,
  limit: number,
): Promise<Map<BoardKey, number[]>> {
  const live = new LiveWindow(platform, boardId(mode, host));
  return live.read(async ({ value: { shards } }) => {
    const boards = new Map<BoardKey, number[]>();
    for (const [i, { id, low, count, first, last }] of shards.entries()) {
      const [head, tail] = [boardAt(low), boardAt(shards[i + 1]?.low)];
      const counted = new Map([
        [head, first],
        [tail, last],
      ]);
      const isKnown = boards.size >= limit || count === (head === tail ? first : first + last);
      const found = isKnown ? counted : await live.call(id, (shard) => shard.boards(limit + 1 - boards.size));
      for (const [prefix, entries] of found) {
        if (prefix === undefined || entries === 0) continue;
        const { board } = boardOfKey(host, prefix);
        if (boards.size < limit || boards.has(board)) ensure(boards, board, () => []).push(entries);
      }
    }
    return boards;
  });
}
