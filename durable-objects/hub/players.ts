// The pages of the players that a hub's viewers follow, read together.
import type { PlayerPage } from "../../shared/api/replies.ts";
import { compareBytes } from "../../shared/bytes.ts";
import { runsOf, zip } from "../../shared/collections.ts";
import { LIVE } from "../../shared/limits.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import type { OwnEntry } from "../../shared/protocol/ledger.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { batched } from "../../shared/reading/batched.ts";
import { LiveBoard } from "../../shared/reading/live-board.ts";
import { pageAround } from "../../shared/reading/own-rank.ts";
import type { Readable, Source } from "../../shared/reading/source.ts";
import type { Viewer } from "./viewer.ts";

export interface Pages {
  /** Without the viewers whose player has no standing. */
  pages: Map<Viewer, PlayerPage>;
  /** The most calls that any one shard or ledger was sent. */
  calls: number;
}

/** One call to each ledger. An open board's ledgers also say if the mode has been replayed, which is not a ban. */
async function ownEntries(board: Readable, players: string[]): Promise<Map<string | undefined, OwnEntry | undefined>> {
  if (board instanceof LiveBoard) {
    const byLedger = Map.groupBy(new Set(players), (player) => board.ledgerOf(player));
    const found = await fanOut(byLedger.values(), async (theirs) =>
      zip(theirs, await board.ownOfEach(theirs.map((player) => [board.key, player]))),
    );
    return new Map(found.flat());
  }
  const entries = await board.entriesOf([...new Set(players)]);
  return new Map(entries.map((entry) => [playerOf(board.ranking.rules, entry.key), { entry }]));
}

export async function readPlayers(board: Readable, viewers: Viewer[]): Promise<Pages> {
  const owns = await ownEntries(
    board,
    viewers.flatMap(({ player }) => player ?? []),
  );
  const ranked = viewers.flatMap((viewer) => {
    const own = owns.get(viewer.player);
    return own ? { viewer, own } : [];
  });
  // In board order, so that a run calls few shards.
  ranked.sort((a, b) => compareBytes(a.own.entry.key, b.own.entry.key));
  const pages = new Map<Viewer, PlayerPage>();
  const calls = new Map<number, number>();
  for (const run of runsOf(ranked, LIVE.readEntries, ({ viewer }) => 2 * viewer.around + 2)) {
    await board.read((source) => {
      const slices: Source["slices"] = (index, queries) => {
        calls.set(index, (calls.get(index) ?? 0) + 1);
        return source.slices(index, queries);
      };
      const together = batched({ ...source, slices });
      return Promise.all(
        run.map(async ({ viewer, own }) =>
          pages.set(viewer, await pageAround(together, board.ranking, own, viewer.around)),
        ),
      );
    });
  }
  return { pages, calls: Math.max(1, ...calls.values()) };
}
