import { expect, test } from "vitest";
import { compareUtf8 } from "../bytes.ts";
import { firstWhere, range } from "../collections.ts";
import { LISTING } from "../limits/lists.ts";
import { labelOf } from "../rules/label.ts";
import { type BoardKind, type BoardPlace, isOfKind, walkBoards } from "./board-walk.ts";

function windowOf(labels: string[]) {
  const sorted = labels.toSorted(compareUtf8);
  const work = { listings: 0, boards: 0 };
  const list = async (after: BoardPlace, limit: number) => {
    const start = firstWhere(sorted, (label) => compareUtf8(label, after.segment) > 0);
    const found = sorted.slice(start, start + limit);
    work.listings++;
    work.boards += found.length;
    return found.map((segment) => ({ window: "w", segment }));
  };
  const page = (kind: BoardKind, limit: number, from: BoardPlace = { window: "w", segment: "" }) =>
    walkBoards(list, kind, from, limit);
  return { sorted, work, page };
}

/** Segments' names sort before, between and after the other kinds. */
const boardsOfLevel = (level: string | undefined, teams: number, groups = 0) => [
  ...["", "-:a", "0:a", "Z:a", "_:a", "z:\u{10ffff}"].map((segment) => labelOf({ level, segment })).filter(Boolean),
  labelOf({ level, teams: true }),
  ...range(teams).map((i) => labelOf({ level, team: `${i % 2 ? "\u{10ffff}" : " "}${i}` })),
  ...range(groups).map((group) => labelOf({ group: { division: "\u{10ffff}", group } })),
];

test.for([
  ["teams and groups", boardsOfLevel(undefined, 30, 30)],
  ["levels", ["a", "a b", "a~", "~", "é"].flatMap((level, i) => boardsOfLevel(level, 3 * i))],
  ["more runs of teams than one page passes", range(20).flatMap((i) => boardsOfLevel(`l${i}`, LISTING.roundBoards))],
] as const)("with %s, pages give every board of a kind once", async ([, labels]) => {
  const { sorted, page } = windowOf(labels);
  for (const kind of ["players", "teams", "groups"] as const) {
    for (const limit of [1, 4, 1000]) {
      const found: string[] = [];
      for (let from: BoardPlace | null | undefined; from !== null;) {
        const { boards, next } = await page(kind, limit, from);
        found.push(...boards.map(({ segment }) => segment));
        from = next;
      }
      expect(found).toEqual(sorted.filter((label) => isOfKind(label, kind)));
    }
  }
});

test("the work of a page does not grow with the teams and groups that it passes", async () => {
  const works = [];
  for (const size of [5000, 25_000]) {
    const { work, page } = windowOf(boardsOfLevel(undefined, size, size));
    expect(await page("players", 100)).toMatchObject({ boards: { length: 5 }, next: null });
    works.push(work);
  }
  expect(works[1]).toEqual(works[0]);
  expect(works[0].listings).toBe(3);
});
