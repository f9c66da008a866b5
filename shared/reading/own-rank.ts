// A player's rank is the counts of the ranges above plus a position in one range. Their key comes
// from the ledger, so it may not be on the board yet, and their old one may not be off it.
import type { PlayerPage, RankedEntry } from "../api/replies.ts";
import { itemAt } from "../collections.ts";
import type { OwnEntry } from "../protocol/ledger.ts";
import type { Histogram } from "../ranking/histogram.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import { decodeColumn } from "../ranking/sort-key.ts";
import { isoTime } from "../rules/windows.ts";
import { percentile, rankEntries, rankStretch, withoutRepeats } from "./entries.ts";
import { estimatedRank, placingsOf } from "./ranks.ts";
import { beyond, type Ranking, type Readable, type Source, type Stretch, totalWith } from "./source.ts";

export type PlayerBoard = Pick<Readable, "ranking" | "own" | "read" | "histogramAfter">;

async function neighbourhood(
  source: Source,
  { rules }: Ranking,
  own: OwnEntry,
  around: number,
): Promise<Stretch & { index: number }> {
  const { map } = source;
  const { entry, demotedFrom } = own;
  if (map.ranges.length === 0) return { entries: [entry], position: 0, total: 1, index: 0 };
  const home = map.indexOfKey(entry.key);
  const probe = demotedFrom !== undefined && map.indexOfKey(demotedFrom) === home ? demotedFrom : undefined;
  // One spare each way, which the player's own entries may take.
  const slice = await source.slice(home, { at: entry.key, before: around + 1, after: around + 1, probe });
  const found = unpackEntries(slice.entries);
  const cut = Math.min(around + 1, slice.position);
  let [before, after]: [Entry[], Entry[]] = [found.slice(0, cut), found.slice(cut)];
  const arrived = after[0]?.key === entry.key;
  const [shortAbove, shortBelow] = [before.length < around, after.length - Number(arrived) < around];
  if (shortAbove || shortBelow) {
    const [higher, lower] = await Promise.all([
      shortAbove ? beyond(source, home, around + 1 - before.length, -1) : [],
      shortBelow ? beyond(source, home, around + 1 - after.length, 1) : [],
    ]);
    before = [...higher, ...before];
    after = [...after, ...lower];
  }

  // The player's own entry goes first, so that it is the one that stays.
  const others = withoutRepeats(rules, [entry, ...before, ...after.slice(Number(arrived))]).slice(1);
  const above = others.filter((other) => before.includes(other));
  const below = others.slice(above.length);
  const unseenOld =
    demotedFrom !== undefined && slice.probed !== false && before.every(({ key }) => key !== demotedFrom);
  const repeatsAbove = before.length - above.length + Number(unseenOld);
  const place = Math.max(above.length, map.before(home) + slice.position - repeatsAbove);
  const counted = totalWith(source, home, slice) + 1 - repeatsAbove - (after.length - below.length);
  const index = Math.min(around, above.length);
  const entries = [...above.slice(above.length - index), entry, ...below.slice(0, around)];
  return { entries, position: place - index, total: Math.max(counted, place + 1 + below.length), index };
}

/** `place` is the rank that the percentile goes by, if that is not the player's own. */
export function pageOf(ranked: RankedEntry[], index: number, total: number, asOf: number, place?: number): PlayerPage {
  const own = itemAt(ranked, index);
  const [above, below] = [ranked.slice(0, index), ranked.slice(index + 1)];
  return { ...own, as_of: isoTime(asOf), total, percentile: percentile(place ?? own.rank, total), above, below };
}

async function densePage(
  source: Source,
  ranking: Ranking,
  { entry, demotedFrom: without }: OwnEntry,
  stretch: Stretch & { index: number },
): Promise<PlayerPage> {
  const { entries, position, total, index } = stretch;
  const asked = [itemAt(entries, 0), entry].map(({ key }) => ({ key, without }));
  const placings = await placingsOf(source, ranking, asked);
  const ranked = rankEntries(ranking, stretch, Math.min(position + 1, itemAt(placings, 0).rank));
  return pageOf(ranked, index, total, source.asOf, Math.min(position + index + 1, itemAt(placings, 1).place));
}

export async function pageAround(source: Source, ranking: Ranking, own: OwnEntry, around: number): Promise<PlayerPage> {
  const stretch = await neighbourhood(source, ranking, own, around);
  const page =
    ranking.ties === "dense"
      ? await densePage(source, ranking, own, stretch)
      : pageOf(await rankStretch(source, ranking, stretch), stretch.index, stretch.total, source.asOf);
  if (source.stale) page.stale = true;
  return page;
}

/** Cuts a page that was read with twice `around` each way, so that a short side is made up for from the other. */
export function filled(page: PlayerPage, around: number): PlayerPage {
  const { above, below } = page;
  const higher = Math.min(above.length, Math.max(around, 2 * around - below.length));
  return { ...page, above: above.slice(above.length - higher), below: below.slice(0, 2 * around - higher) };
}

/** With a shard down, the histogram stands in, and there are no neighbours to show. */
function approximatePage(ranking: Ranking, histogram: Histogram, { entry }: OwnEntry, now: number): PlayerPage {
  const score = decodeColumn(entry.key, 0, "asc");
  const position = histogram.better(score);
  const total = Math.max(histogram.total, position + 1);
  const ranked = rankEntries(ranking, { entries: [entry], position, total }, estimatedRank(ranking, histogram, score));
  return { ...pageOf(ranked, 0, total, now, position + 1), approximate: true };
}

/** Undefined if the player has no standing. */
export async function playerPage(
  board: PlayerBoard,
  player: string,
  around: number,
  now: number,
): Promise<PlayerPage | undefined> {
  const own = await board.own(player);
  if (!own) return undefined;
  try {
    return await board.read((source) => pageAround(source, board.ranking, own, around));
  } catch (error) {
    return approximatePage(board.ranking, (await board.histogramAfter(error)).histogram, own, now);
  }
}
