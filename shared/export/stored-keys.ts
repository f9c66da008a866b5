// An open window's boards go through one sort, under their stored keys, and are told apart again afterwards.
import { type FinalPlayer, finalEntry } from "../archive/final-files.ts";
import { segmentOf, prefixOf, segmentPrefix } from "../ranking/prefix.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import { type BoardKind, isOfKind } from "../reading/board-walk.ts";
import type { Ranking } from "../reading/source.ts";
import type { Run } from "./runs.ts";
import type { Sorter } from "./sorter.ts";

/**
 * Tiers need a board's total before its first entry, and there may be too many boards to count in memory.
 * So each part of a scan adds its count under this key, which sorts before all of the board's entries.
 */
const COUNT = "\0";

/** The players' entries on the boards of a kind. */
export function storedEntries(players: FinalPlayer[], kind: BoardKind, { rules, tiers }: Ranking): Entry[] {
  const entries = players.flatMap((player) =>
    player.standings
      .filter(({ segment }) => !player.banned && isOfKind(segment, kind))
      .map((standing) => {
        const { key, value } = finalEntry(rules, player, standing);
        return { key: segmentPrefix(standing.segment) + key, value };
      }),
  );
  if (tiers.length === 0) return entries;
  const boards = [...Map.groupBy(entries, ({ key }) => prefixOf(key))];
  return [...entries, ...boards.map(([prefix, theirs]) => ({ key: prefix + COUNT, value: String(theirs.length) }))];
}

/** The runs of a sorter that was given `storedEntries`. */
export async function* storedRuns(sorter: Sorter): AsyncGenerator<Run, void> {
  let board = { prefix: "", position: 0, total: 0 };
  for await (const block of sorter.sorted()) {
    for (const [prefix, stored] of Map.groupBy(unpackEntries(block), ({ key }) => prefixOf(key))) {
      if (prefix !== board.prefix) board = { prefix, position: 0, total: 0 };
      const entries: Entry[] = [];
      for (const { key, value } of stored) {
        if (key === prefix + COUNT) board.total += Number(value);
        else entries.push({ key: key.slice(prefix.length), value });
      }
      if (entries.length > 0) yield { label: segmentOf(prefix), entries, position: board.position, total: board.total };
      board.position += entries.length;
    }
  }
}
