import { get, listing, settle } from "../harness.ts";
import { pairsOf } from "../operations/support.ts";

/** Ids that mean something in a path, a query, a header, a spreadsheet or a label, or differ only in case or spelling. */
export const AWKWARD = [
  "a/b",
  "a#1",
  "50%",
  "%41",
  "A",
  "a",
  '"q"\\',
  "=1+1",
  "&",
  "+x",
  "^x:1",
  "@",
  "!",
  "~7e",
  "a b",
  "é",
  "e\u0301",
  "😀",
  "\uffff",
];

export const on = (level: string) => `level=${encodeURIComponent(level)}`;

/** A level's board as [player, score], once nothing is pending. */
export async function levelBoard(level: string, window = "all-time", more = "") {
  await settle();
  return pairsOf(await listing("arena", window, on(level) + more));
}

/** Every page of a list. `path` has a query. */
export async function pagesOf(path: string, options?: object) {
  const pages: any[] = [await get(path, options)];
  while (pages.at(-1).next_cursor !== null)
    pages.push(await get(`${path}&cursor=${pages.at(-1).next_cursor}`, options));
  return pages;
}

export const boardsListed = async (query = "") =>
  (await pagesOf(`/v1/modes/arena/boards?${query}`)).flatMap(({ boards }) => boards);
