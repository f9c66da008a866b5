import { decodeCursor, encodeCursor, invalidCursor } from "../api/cursor.ts";
import type { TopPage } from "../api/replies.ts";
import type { Bytes } from "../bytes.ts";
import { itemAt } from "../collections.ts";
import { Problem } from "../problem.ts";
import type { Entry } from "../ranking/records.ts";
import { isoTime } from "../rules/windows.ts";
import { ClosedBoard } from "./closed-board.ts";
import { rankStretch, withoutRepeats } from "./entries.ts";
import type { Stamped } from "../protocol/pool.ts";
import { type Ranking, type Readable, readFrom, successor } from "./source.ts";

/** An open board goes on by key, which holds still as others move. On a closed one, erased entries share keys. */
function nextStart(board: Readable, last: Entry, position: number): Bytes | number {
  return board instanceof ClosedBoard ? position : successor(last.key);
}

function cursorAt(board: Readable, start: Bytes | number): string {
  return encodeCursor(board.name, `${board.ranking.rules.id}${typeof start === "number" ? "p" : "k"}${start}`);
}

export function startOf(board: Readable, cursor: string): Bytes | number {
  const [, rules, position, key] = /^(\d+)(?:p(\d{1,15})|k(.{14,}))$/s.exec(decodeCursor(board.name, cursor)) ?? [];
  if (rules === undefined) throw invalidCursor(cursor);
  if (Number(rules) !== board.ranking.rules.id)
    throw new Problem(409, "cursor_expired", "cursor is from before a replay: start again");
  return key ?? Number(position);
}

export function topPage(
  board: Readable,
  from: Bytes | number,
  limit: number,
  ranking: Ranking = board.ranking,
): Promise<Stamped<TopPage>> {
  return board.read(async (source) => {
    // One more than asked for tells whether this is the end.
    const { entries: found, position, total: counted } = await readFrom(source, from, limit + 1);
    const listed = found.slice(0, limit);
    const entries = withoutRepeats(board.ranking.rules, listed);
    const total = Math.max(counted - (listed.length - entries.length), position + entries.length);
    const page: TopPage = {
      as_of: isoTime(source.asOf),
      total,
      entries: await rankStretch(source, ranking, { entries, position, total }),
      next_cursor:
        found.length > limit ? cursorAt(board, nextStart(board, itemAt(listed, limit - 1), position + limit)) : null,
    };
    if (source.stale) page.stale = true;
    return { value: page, asOf: source.asOf };
  });
}
