import type { RankedEntry } from "../api/replies.ts";
import { ARCHIVE } from "../limits.ts";
import type { ClosedBoard } from "../reading/closed-board.ts";
import { rankStretch } from "../reading/entries.ts";
import { scanFrom } from "../reading/source.ts";

/** One revision of a closed board, a bounded run at a time. It goes on by position, since erased entries share keys. */
export async function* closedBoardEntries(board: ClosedBoard): AsyncGenerator<RankedEntry[]> {
  for (let position = 0; ;) {
    const run = await board.read(async (source) =>
      rankStretch(source, board.ranking, await scanFrom(source, position, ARCHIVE.chunkBytes)),
    );
    if (run.length === 0) return;
    position += run.length;
    yield run;
  }
}
