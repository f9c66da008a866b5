// The server finds players by id alone, so a name is looked for by reading the board from the top.
import { type Board, type Entry, RostrumError } from "../../client/index.ts";
import { nameOf } from "../common/format.ts";

/** The largest page that the server gives. */
const PAGE_ROWS = 1000;

export interface NameSearch {
  text: string;
  /** The entries whose whole name is `text`, and those whose name only contains it. Each list is best first. */
  whole: Entry[];
  partial: Entry[];
  /** How many entries have been read. */
  depth: number;
  /** Where to read on from: undefined at the top, and null once the whole board has been read. */
  cursor?: string | null;
}

function fold(text: string): string {
  return text.trim().normalize().toLocaleLowerCase();
}

export function newSearch(text: string): NameSearch {
  return { text, whole: [], partial: [], depth: 0 };
}

/** The search, taken up to `pages` pages deeper. */
export async function deepen(board: Board, search: NameSearch, pages: number): Promise<NameSearch> {
  const wanted = fold(search.text);
  let { depth, cursor } = search;
  // By id, since a player who moves between two reads can be met twice.
  const matches = new Map([...search.whole, ...search.partial].map((entry) => [entry.player_id, entry]));
  for (let read = 0; read < pages && cursor !== null; read++) {
    const { entries, next_cursor } = await board.top({ limit: PAGE_ROWS, cursor });
    for (const entry of entries) {
      if (entry.player_id && fold(nameOf(entry)).includes(wanted)) matches.set(entry.player_id, entry);
    }
    depth += entries.length;
    cursor = next_cursor;
  }
  const found = [...matches.values()];
  const isWhole = (entry: Entry): boolean => fold(nameOf(entry)) === wanted;
  const partial = found.filter((entry) => !isWhole(entry));
  return { text: search.text, whole: found.filter(isWhole), partial, depth, cursor };
}

/** The id on this board that `text` is, as typed or without the spaces around it. */
export async function findId(board: Board, text: string): Promise<string | undefined> {
  for (const id of new Set([text, text.trim()])) {
    const player = await board.player(id, { around: 0 }).catch((error: unknown) => {
      // A name need not be a valid id.
      if (error instanceof RostrumError && !error.transient) return null;
      throw error;
    });
    if (player) return id;
  }
  return undefined;
}
