// How files with levels, teams and time zones are read, with no server.
import { expect, test } from "vitest";
import { fileReader } from "./import-support.ts";

const read = fileReader();
const LEVELS = { rules: { levels: true, order: "asc" as const } };
const TEAMS = { rules: { teams: { count: null } } };

const rows = (...lines: string[]) => lines.join("\n");

test("a mode without them reads a file as if it had no such columns", async () => {
  const plain = await read(rows("player_id,score", "ana,5", "ana,5"));
  expect(plain.scores).toHaveLength(1);
  expect(await read(rows("player_id,score,Level,Team,Time zone", "ana,5,1,red,Mars", "ana,5,2,blue,"))).toEqual(plain);

  const rules = { segments: ["team"], tiebreakers: [{ name: "level", order: "desc" as const }] };
  const { scores } = await read(rows("player_id,score,level,team", "ana,5,12,Côte d'Ivoire"), { rules });
  expect(JSON.parse(JSON.stringify(scores))).toEqual([
    {
      player_id: "ana",
      match_id: expect.any(String),
      score: 5,
      tiebreakers: { level: 12 },
      segments: { team: "côte d'ivoire" },
    },
  ]);
});

test.each([
  ["best", "player_id,level,score", ["ana,a,5", "ana,A,5"]],
  ["sum", "player_id,level,score", ["ana,a,5", "ana,A,5"]],
  ["latest", "player_id,level,score", ["ana,a,5", "ana,A,6"]],
  ["best", "player_id,level,score,match_id", ["ana,a,5,m", "ana,A,6,m"]],
  ["sum", "rank,player_id,level,score,achieved_at", ["1,ana,a,5,1700000000", "1,ana,A,6,1700000000"]],
] as const)("under %s, a row of %s is another score on another level", async (operator, header, lines) => {
  const found = await read(rows(header, ...lines), { rules: { levels: true, operator } });
  expect(found).toMatchObject({ scores: [{ level: "a" }, { level: "A" }], problems: [] });
});

test("a level is required, from a column or from --level", async () => {
  await expect(read(rows("player_id,score", "ana,5"), LEVELS)).rejects.toThrow('no column "level"');
  expect((await read(rows("player_id,score", "ana,5"), { ...LEVELS, level: "7" })).scores).toMatchObject([
    { level: "7" },
  ]);
  const file = rows("player_id,score,Track", "ana,5,007", "bo,5,", "cy,5,7.65612E+16");
  expect(await read(file, { ...LEVELS, column: { level: "Track" } })).toMatchObject({
    scores: [{ level: "007" }],
    problems: ["3: level is empty", expect.stringContaining("a spreadsheet has rounded this id")],
  });
});

test("places and gaps hold within each level, however the levels are mixed", async () => {
  const header = "place,player_id,level,score";
  const mixed = rows(header, "1,ana,long,3:20", "1,bo,short,0:40", "2,cy,long,+5", "2,di,short,+1");
  expect((await read(mixed, LEVELS)).scores.map(({ score }) => score)).toEqual([200, 40, 205, 41]);

  const apart = rows(header, "1,ana,long,3:20", "1,bo,short,0:40", "2,cy,short,0:41", "3,di,short,0:42");
  expect((await read(apart, LEVELS)).scores).toHaveLength(4);
  const wrong = rows(header, "1,ana,long,200", "1,bo,short,45", "2,cy,short,41");
  await expect(read(wrong, LEVELS)).rejects.toThrow("contradicts");
});

test("a team is optional, and a match has only one", async () => {
  const file = rows("player_id,match_id,score,team", "ana,m,5,red", "bo,m,5,", "ana,m,5,blue");
  expect(await read(file, TEAMS)).toMatchObject({
    scores: [{ team: "red" }, { team: undefined }],
    problems: [expect.stringContaining("another score, segment or team")],
  });
  const moved = await read(rows("player_id,score,team", "ana,5,red", "ana,5,blue"), TEAMS);
  expect(new Set(moved.scores.map(({ match_id }) => match_id)).size).toBe(2);
});

test("a row keeps its id when its sum gains teams, so it cannot count twice", async () => {
  const file = rows("player_id,score,team", "ana,5,red");
  const [before] = (await read(file, { rules: { operator: "sum" } })).scores;
  const [after] = (await read(file, { rules: { operator: "sum", ...TEAMS.rules } })).scores;
  expect(after).toMatchObject({ match_id: before!.match_id, team: "red" });
});

test("time zones and restricted segments are checked as the server would", async () => {
  const rules = {
    windows: ["local-daily" as const],
    segments: ["region"],
    segment_rules: { region: { values: ["eu"] } },
  };
  const file = rows("player_id,score,timezone,region", "ana,5,Asia/Tokyo,EU", "bo,5,Mars,eu", "cy,5,,na");
  expect(await read(file, { rules })).toMatchObject({
    scores: [{ time_zone: "Asia/Tokyo" }],
    problems: [expect.stringContaining("IANA"), expect.stringContaining("takes only")],
  });
});
