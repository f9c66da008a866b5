// Exports of more than one board: every level and segment, the teams, and a league's groups.
import { expect, test } from "vitest";
import { compareUtf8 } from "../../../shared/bytes.ts";
import { range } from "../../../shared/collections.ts";
import { ARCHIVE, EXPORT, LEDGER } from "../../../shared/limits.ts";
import { WINDOW_EXPORT } from "../../../shared/limits/lists.ts";
import { api, get, listing, outlastSettings, settle, submit, submitAll } from "../harness.ts";
import { ban, close, exported, gate, TODAY } from "../operations/support.ts";
import { BOARD, callsDuring, makeArena, type Row, withLimits } from "../support/boards.ts";
import { expectProblem } from "../support/replies.ts";
import { AWKWARD, on } from "./support.ts";

const exportAll = (more = "") => exported("arena", "all-time", `&all=true${more}`);
const csv = async (query: string, window = "all-time") =>
  (await api("GET", `/v1/boards/arena/${window}/export?${query}`)).text.trim().split("\n");

async function banned(player: string) {
  await ban("arena", player);
  await settle();
  await outlastSettings();
}

test.for(["earliest", "shared", "dense"])(
  "under %s ties, all=true is every board's listing: open, closed and revised",
  async (ties) => {
    withLimits(LEDGER, { scanRows: 3 });
    withLimits(EXPORT, { runBytes: 600, blockBytes: 150 });
    withLimits(ARCHIVE, { chunkBytes: 200, indexBytes: 100 });
    const levels = ["a/b", "e\u0301", "é"];
    const rows = levels.flatMap((level, i) =>
      range(2 + 9 * i).map((p): Row => [`p${p}`, p % 4, { level, team: `t${p}`, segments: { c: `v${p % 2}` } }]),
    );
    await makeArena(rows, {
      levels: true,
      ties,
      teams: {},
      segments: ["c"],
      tiers: [{ name: "gold", top_percent: 30 }],
    });
    const listings = async () => {
      const entries = [];
      for (const level of levels)
        for (const segment of [null, "c:v0", "c:v1"]) {
          const found = await listing("arena", "all-time", on(level) + (segment ? `&segment=${segment}` : ""));
          entries.push(...found.map((entry) => ({ ...entry, window: "all-time", level, segment })));
        }
      return entries;
    };
    await banned("p5");
    const first = await listings();
    expect(first).toHaveLength(2 * (rows.length - 2));
    expect(await exportAll()).toEqual(first);
    await close("arena", "all-time");
    expect(await exportAll()).toEqual(first);
    await banned("p3");
    expect(await exportAll()).toEqual(await listings());
    expect(await exportAll("&revision=2")).toEqual(await listings());
    expect(await exportAll("&revision=1")).toEqual(first);
    withLimits(WINDOW_EXPORT, { ownBoards: 2 });
    expectProblem(await api("GET", `${BOARD}/export?all=true`), 409, "export_too_large");
  },
);

test("without levels, all=true has the window's own board and its segments", async () => {
  await makeArena([["ana", 1, { segments: { c: "eu" } }]], { segments: ["c"] });
  const expected = [null, "c:eu"].map((segment) => ({ player_id: "ana", rank: 1, level: null, segment }));
  expect(await exportAll()).toMatchObject(expected);
  await close("arena", "all-time");
  expect(await exportAll()).toMatchObject(expected);
  expect(await exported("arena", "all-time")).toEqual([expect.not.objectContaining({ level: null })]);
});

test("a player who moves during an export of every level is listed once on each", async () => {
  const laps = (score: (p: number) => number) =>
    ["x", "y"].flatMap((level) => range(20).map((p): Row => [`p${p}`, score(p), { level }]));
  await makeArena(
    laps((p) => p),
    { levels: true, max_shard_entries: 16 },
  );
  withLimits(LEDGER, { scanRows: 3 });
  const rest = gate(({ method, args }) => method === "scanWindow" && args[2] !== "");
  const running = exportAll();
  await expect.poll(() => rest.waiting).toBe(2);
  await submitAll(
    "arena",
    laps((p) => 100 - p),
  );
  rest.release();
  const rows = await running;
  expect(new Set(rows.map(({ level, player_id }) => level + player_id)).size).toBe(40);
  expect(rows.map(({ rank }) => rank)).toEqual(range(40).map((i) => 1 + (i % 20)));
});

test("a closed window's small boards cost no read each", async () => {
  await makeArena(
    range(500).map((i): Row => ["ana", i, { level: `l${i}` }]),
    { levels: true },
  );
  await close("arena", "all-time");
  const made = await callsDuring(async () => {
    expect(await exportAll()).toHaveLength(500);
    expect((await get("/v1/modes/arena/boards")).boards).toHaveLength(500);
  });
  expect(made.filter(({ kind }) => kind === "bucket").length).toBeLessThan(20);
});

test("a level's id stays text in a spreadsheet and in the file's name", async () => {
  await makeArena(
    AWKWARD.map((level): Row => ["ana", -1, { level }]),
    { levels: true },
  );
  expect((await exportAll()).map(({ level }) => level)).toEqual(AWKWARD.toSorted(compareUtf8));
  const [header, ...lines] = await csv("all=true");
  expect(header).toBe("rank,player_id,name,score,achieved_at,metadata,window,level,segment");
  expect(lines.map((line) => line.split("all-time,")[1])).toEqual(
    expect.arrayContaining(["'=1+1,", "'+x,", "'@,", '"""q""\\",']),
  );
  for (const level of AWKWARD) {
    const { headers, text } = await api("GET", `${BOARD}/export?format=ndjson&${on(level)}`);
    expect(JSON.parse(text).level).toBe(level);
    expect(headers.get("content-disposition")).toMatch(/^attachment; filename="arena_all-time_[\w-]+\.ndjson"$/);
  }
});

test("teams=true gives the teams of one level or of all, open and closed", async () => {
  const play = (player: string, score: number, team: string, level: string): Row => [player, score, { team, level }];
  const rows = [
    play("ana", 1, "=red", "x"),
    play("bo", 2, "=red", "x"),
    play("cy", 2, "blue", "x"),
    play("ana", 7, "blue", "y"),
  ];
  await makeArena(rows, { levels: true, teams: {}, tiers: [{ name: "gold", top_percent: 50 }] });
  const team = (rank: number, team_id: string, score: number, members: number, level: string) => ({
    rank,
    team_id,
    name: null,
    score,
    members,
    window: "all-time",
    level,
  });
  const expected = [team(1, "=red", 3, 2, "x"), team(2, "blue", 2, 1, "x"), team(1, "blue", 7, 1, "y")];
  const check = async () => {
    expect(await exportAll("&teams=true")).toEqual(expected);
    expect(await exported("arena", "all-time", "&teams=true&level=y")).toEqual(expected.slice(2));
    expect((await csv("teams=true&level=x")).slice(0, 2)).toEqual([
      "rank,team_id,name,score,members,window,level",
      "1,'=red,,3,2,all-time,x",
    ]);
  };
  await check();
  await close("arena", "all-time");
  await check();
});

test("league=true gives each group with its zones, which a revision leaves as they were", async () => {
  const league = { rounds: "daily", size: 3, divisions: [{ name: "-bronze", promote: 1 }, { name: "silver" }] };
  await makeArena([], { windows: ["daily", "all-time"], league });
  for (const [score, player] of ["a", "b", "c", "d"].entries()) {
    await submit("arena", player, score);
    await settle();
  }
  const results = async (more = "") =>
    (await exported("arena", TODAY, `&league=true${more}`)).map(
      (row) => `${row.division} ${row.group}: ${row.rank} ${row.player_id} ${row.zone}`,
    );
  const first = ["-bronze 1: 1 c promote", "-bronze 1: 2 b stay", "-bronze 1: 3 a stay", "-bronze 2: 1 d promote"];
  expect(await results()).toEqual(first);
  await close("arena", TODAY);
  expect(await results()).toEqual(first);
  await banned("c");
  expect(await results()).toEqual(["-bronze 1: 1 b stay", "-bronze 1: 2 a stay", first[3]]);
  expect(await results("&revision=1")).toEqual(first);
  const [header, line] = await csv("league=true", TODAY);
  expect([header.split("metadata,")[1], line.split(",,").at(-1)]).toEqual([
    "window,division,group,zone",
    `${TODAY},'-bronze,1,stay`,
  ]);
  expectProblem(await api("GET", `${BOARD}/export?league=true`), 404, "no_league");
});

test("an export that names no one thing is refused", async () => {
  await makeArena([["ana", 1, { level: "x" }]], { levels: true, segments: ["c"] });
  const refusals = [
    ["", 400, "missing_field"],
    ["teams=true", 400, "missing_field"],
    ["all=true&level=x", 400, "invalid_field"],
    ["all=true&segment=c:eu", 400, "invalid_field"],
    ["teams=true&level=x&segment=c:eu", 400, "invalid_field"],
    ["league=true&teams=true", 400, "invalid_field"],
    ["all=true&revision=1", 404, "unknown_revision"],
    ["all=true&teams=true", 404, "no_teams"],
    ["league=true", 404, "no_league"],
  ] as const;
  for (const [query, status, code] of refusals)
    expectProblem(await api("GET", `${BOARD}/export?${query}`), status, code);
});
