// What a hub reads. A board's state has a signature that changes whenever the board does, so an
// idle board costs one look at its map. The top goes through the data centre's cache, so all the
// hubs there make one read between them, however many viewers they have.
import { runsOf } from "../../shared/collections.ts";
import { LIVE } from "../../shared/limits.ts";
import { playerOf } from "../../shared/sort-key.ts";
import { batched } from "../readers/batched.ts";
import { Boards } from "../readers/boards.ts";
import type { RankedEntry } from "../readers/entries.ts";
import type { BoardAddress } from "../readers/live-board.ts";
import { pageAround, type PlayerPage } from "../readers/own-rank.ts";
import { ShortCache } from "../readers/short-cache.ts";
import type { Source } from "../readers/source.ts";
import { topPage } from "../readers/top.ts";
import type { Platform } from "../runtime/platform.ts";

export interface Top {
  signature: string;
  entries: RankedEntry[];
  stale?: true;
}

export interface Followed {
  player: string;
  around: number;
}

export interface OwnView {
  signature: string;
  page: PlayerPage | null;
}

function signatureOf({ mode }: BoardAddress, { map, stale }: Source): string {
  // A range is a shard, whose version counts its changes, or a chunk of a closed board's revision.
  const ranges = map.ranges as readonly { id: number; version?: number; revision?: number }[];
  return `${mode.version} ${stale} ${ranges.map(({ id, version, revision }) => `${id}:${version ?? revision}`).join()}`;
}

export class Feed {
  readonly #boards: Boards;
  readonly #tops: ShortCache<Top>;

  constructor(platform: Platform) {
    this.#boards = new Boards(platform, LIVE.cacheMs);
    this.#tops = new ShortCache(platform, {
      ms: LIVE.cacheMs,
      shared: "live",
      size: (top) => JSON.stringify(top).length,
    });
  }

  async top(address: BoardAddress): Promise<Top> {
    const { mode, window, segment } = address;
    const key = `${mode.epoch}/${mode.id}/${mode.version}/${window}/${segment}`;
    const top = await this.#tops.getStamped(key, async () => {
      const board = await this.#boards.open(address);
      const { signature, asOf } = await board.read(async (source) => ({
        signature: signatureOf(address, source),
        asOf: source.asOf,
      }));
      const last = this.#tops.last(key);
      // An erasure changes a closed board and leaves its signature, so every so often it is read anyway.
      const recheck = Math.floor(asOf / LIVE.recheckMs);
      if (last?.value.signature === signature && Math.floor(last.asOf / LIVE.recheckMs) === recheck)
        return { value: last.value, asOf };
      const { entries, stale } = (await topPage(board, 0, LIVE.topEntries)).value;
      return { value: { signature, entries, stale }, asOf };
    });
    return top!.value;
  }

  /** One call to each ledger and shard concerned for a whole run of players. */
  async own(address: BoardAddress, followed: Followed[]): Promise<OwnView[]> {
    const board = await this.#boards.open(address);
    const views: OwnView[] = [];
    for (const run of runsOf(followed, LIVE.readEntries, ({ around }) => 2 * around + 2)) {
      // The map is taken before the ledgers are asked, so a change that they miss changes the signature.
      const found = await board.read(async (source) => {
        const entries = await board.entriesOf([...new Set(run.map(({ player }) => player))]);
        const byPlayer = new Map(entries.map((entry) => [playerOf(board.ranking.rules, entry.key), entry]));
        const [signature, together] = [signatureOf(address, source), batched(source)];
        return Promise.all(
          run.map(async ({ player, around }) => {
            const entry = byPlayer.get(player);
            return { signature, page: entry ? await pageAround(together, board.ranking, { entry }, around) : null };
          }),
        );
      });
      views.push(...found);
    }
    return views;
  }
}

const feeds = new WeakMap<Platform, Feed>();

/** Hubs that share an isolate share its caches. */
export function feedOf(platform: Platform): Feed {
  if (!feeds.has(platform)) feeds.set(platform, new Feed(platform));
  return feeds.get(platform)!;
}
