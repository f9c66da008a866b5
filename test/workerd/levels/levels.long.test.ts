import { describe, expect, test } from "vitest";
import { compareUtf8 } from "../../../shared/bytes.ts";
import { range } from "../../../shared/collections.ts";
import { ARCHIVE } from "../../../shared/limits.ts";
import { LISTING } from "../../../shared/limits/lists.ts";
import {
  api,
  fail,
  get,
  listing,
  makeMode,
  ok,
  outlastSettings,
  platform,
  runJob,
  scoreOf,
  settle,
  submit,
  submitAll,
} from "../harness.ts";
import {
  ban,
  board,
  close,
  erase,
  exported,
  loseAndRestore,
  rebuild,
  replay,
  TODAY,
  verify,
  voidScore,
} from "../operations/support.ts";
import { BOARD, callsDuring, makeArena, type Row, withLimits } from "../support/boards.ts";
import { makeKey, signed, tokenFor } from "../support/callers.ts";
import { expectProblem } from "../support/replies.ts";
import { AWKWARD, boardsListed, levelBoard, on, pagesOf } from "./support.ts";

const SCORES = "/v1/modes/arena/players/ana/scores";
const STANDINGS = "/v1/players/ana/standings";
const emptyLevel = (level: string) => runJob("DELETE", `/v1/modes/arena/levels/${encodeURIComponent(level)}`);

test("a score is named by its level and its match", async () => {
  const rows = ["x", "y/1"].map((level, i): Row => ["ana", 5 + i, { level, match_id: "m", team: "red" }]);
  await makeArena(rows, { levels: true, teams: {} });
  const listed = async (query: string) =>
    (await pagesOf(`${SCORES}?limit=1&${query}`)).flatMap(({ scores }) =>
      scores.map((one) => [one.level, one.match_id, one.team]),
    );
  expect(await listed("")).toEqual([
    ["y/1", "m", "red"],
    ["x", "m", "red"],
  ]);
  expect(await listed(on("x"))).toEqual([["x", "m", "red"]]);
  expectProblem(await api("DELETE", `${SCORES}/m`), 400, "missing_field", "level");
  expect(await ok("DELETE", `${SCORES}/m?${on("y/1")}`)).toMatchObject({ match_id: "m", level: "y/1", voided: true });
  expect([await levelBoard("x"), await levelBoard("y/1")]).toEqual([[["ana", 5]], []]);
  await rebuild("arena");
  expect(await verify("arena")).toMatchObject({ differences: 0 });
  expect(await levelBoard("x")).toEqual([["ana", 5]]);
});

test("a mode without levels refuses one", async () => {
  await makeArena([["ana", 1, { match_id: "m" }]]);
  const requests = [
    ["GET", `${SCORES}?level=x`],
    ["DELETE", `${SCORES}/m?level=x`],
    ["PUT", `${SCORES}/m/attachment?level=x`],
    ["GET", `${BOARD}/export?level=x`],
    ["POST", `${BOARD}/verify?level=x`],
    ["GET", `${STANDINGS}?mode=arena&level=x`],
    ["DELETE", "/v1/modes/arena/levels/x"],
  ];
  for (const [method, path] of requests) expectProblem(await api(method, path), 400, "unknown_field", "level");
});

describe("the list of boards", () => {
  test.for(["packs", "files of their own"])(
    "has every level with its total, open and then closed in %s",
    async (kept) => {
      if (kept !== "packs") withLimits(ARCHIVE, { chunkBytes: 20, indexBytes: 100 });
      const levels = AWKWARD.toSorted(compareUtf8);
      const rows = levels.flatMap((level, i) =>
        range(1 + (i % 3)).map((p): Row => [
          `p${p}`,
          10 * i + p,
          { level, team: level, segments: p ? {} : { c: "Côte/#%" } },
        ]),
      );
      await makeArena(rows, { levels: true, segments: ["c"], teams: {}, max_shard_entries: 16 });
      const expected = (state: string, most = 3) =>
        levels.flatMap((level, i) => [
          { window: "all-time", level, segment: null, state, total: Math.min(most, 1 + (i % 3)) },
          { window: "all-time", level, segment: "c:côte/#%", state, total: 1 },
        ]);
      for (const limit of [3, 5000]) expect(await boardsListed(`limit=${limit}`)).toEqual(expected("open"));
      await close("arena", "all-time");
      await outlastSettings();
      for (const query of ["limit=3", "window=all-time"]) expect(await boardsListed(query)).toEqual(expected("closed"));
      await ban("arena", "p2");
      await settle();
      await outlastSettings();
      withLimits(LISTING, { countedBoards: 2 });
      expect(await boardsListed()).toEqual(expected("closed", 2));
      for (const [i, level] of levels.entries()) expect((await levelBoard(level)).at(-1)).toEqual(["p0", 10 * i]);
    },
  );

  test("passes over teams and groups without reading them all, and so do the metrics", async () => {
    const rows = range(60).map((i): Row => [`p${i}`, i, { team: `t${i}`, segments: { A: '"x\\', z: "y" } }]);
    const league = { rounds: "daily", size: 2, divisions: [{ name: "bronze" }] };
    await makeArena(rows, { windows: ["daily"], segments: ["A", "z"], teams: {}, league, max_shard_entries: 16 });
    withLimits(LISTING, { roundBoards: 2 });
    const expected = (state: string) =>
      [null, 'A:"x\\', "z:y"].map((segment) => ({ window: TODAY, segment, state, total: 60 }));
    const shardCalls = await callsDuring(async () => expect(await boardsListed("limit=3")).toEqual(expected("open")));
    // Where shards split depends on timing, so the calls are measured against how many there are.
    const { name } = shardCalls.find(({ kind }) => kind === "coordinator")!;
    const { shards } = await platform.coordinator(name).view();
    expect(shardCalls.filter(({ method }) => method === "boards").length).toBeLessThan(shards.length / 2);
    expect((await api("GET", "/v1/metrics")).text.match(/(?<=^rostrum_board_entries.*,segment=).*/gm)).toEqual([
      '""} 60',
      String.raw`"A:\"x\\"} 60`,
      '"z:y"} 60',
    ]);
    await close("arena", TODAY);
    await outlastSettings();
    expect(await boardsListed("limit=2")).toEqual(expected("closed"));
  });

  test("is in the metrics by level", async () => {
    await makeArena([["ana", 1, { level: 'a"b', team: "red" }]], { levels: true, teams: {} });
    expect((await api("GET", "/v1/metrics")).text.match(/^rostrum_board_entries.*level.*/gm)).toEqual([
      String.raw`rostrum_board_entries{mode="arena",window="all-time",level="a\"b",segment=""} 1`,
    ]);
  });

  test("refuses another list's cursor, and a limit of 0", async () => {
    await makeArena([["ana", 1]], { windows: ["daily", "all-time"] });
    const { next_cursor } = await get("/v1/modes/arena/boards?limit=1");
    expectProblem(
      await api("GET", `/v1/modes/arena/boards?window=all-time&cursor=${next_cursor}`),
      400,
      "invalid_cursor",
    );
    expectProblem(await api("GET", `${STANDINGS}?cursor=${next_cursor}`), 400, "invalid_cursor");
    expectProblem(await api("GET", "/v1/modes/arena/boards?limit=0"), 400, "invalid_field");
  });
});

describe("a player's standings", () => {
  test("page over modes, windows and levels, and can be narrowed to some", async () => {
    await makeArena(
      AWKWARD.map((level): Row => ["ana", 1, { level, team: "red" }]),
      { levels: true, teams: {}, windows: ["daily", "all-time"] },
    );
    await makeMode("other");
    await submit("other", "ana", 7);
    const all = await get(STANDINGS);
    expect([all.standings.length, all.next_cursor]).toEqual([2 * AWKWARD.length + 1, null]);
    expect((await pagesOf(`${STANDINGS}?limit=3`)).flatMap(({ standings }) => standings)).toEqual(all.standings);
    expect((await get(`${STANDINGS}?window=${TODAY}&${on("a/b")}&${on("é")}&level=none`)).standings).toEqual(
      ["a/b", "é"].map((level) => ({ mode: "arena", window: TODAY, level, score: 1 })),
    );
    expectProblem(await api("GET", `${STANDINGS}?limit=2001`), 400, "invalid_field");
  });

  test("are not crowded off a page by a mode that the caller cannot read", async () => {
    for (const mode of ["arena", "other"]) {
      await makeMode(mode, { levels: true });
      await submitAll(
        mode,
        range(4).map((i): Row => ["ana", i, { level: `${mode}${i}` }]),
      );
    }
    for (const mode of ["arena", "other"]) {
      const pages = await pagesOf(`${STANDINGS}?limit=2`, await tokenFor(await makeKey({ modes: [mode] }), "ana"));
      expect(pages.map(({ standings }) => standings.map(({ level }) => level))).toEqual([
        [`${mode}0`, `${mode}1`],
        [`${mode}2`, `${mode}3`],
      ]);
    }
  });

  test.for([
    ["earliest", 4],
    ["shared", 3],
    ["dense", 2],
  ] as const)("on 200 levels are ranked under %s ties with one call to each shard", async ([ties, rank]) => {
    const levels = range(200).map((i) => `l${String(i).padStart(3, "0")}`);
    const rivals = (level: string, i: number) =>
      (i % 2 ? [9, 9, 5, 1] : []).map((score, p): Row => [`a${p}`, score, { level }]);
    await makeArena([...levels.flatMap(rivals), ...levels.map((level): Row => ["ana", 5, { level }])], {
      levels: true,
      ties,
      max_shard_entries: 128,
    });
    let standings;
    const made = await callsDuring(async () => ({ standings } = await get(`${STANDINGS}?ranks=true`)));
    expect(standings.map((one) => [one.level, one.rank, one.total])).toEqual(
      levels.map((level, i) => [level, ...(i % 2 ? [rank, 5] : [1, 1])]),
    );
    const called = (wanted: string) => made.filter(({ kind }) => kind === wanted).map(({ name }) => name);
    expect([called("ledger").length, called("coordinator").length]).toEqual([1, 1]);
    expect(called("shard").length).toBeGreaterThan(3);
    expect(called("shard")).toEqual([...new Set(called("shard"))]);
    const again = await callsDuring(() => get(`${STANDINGS}?ranks=true`));
    expect(again.filter(({ kind }) => kind === "coordinator")).toEqual([]);
  });

  test("lack ranks only in a window that is down, and say how many attempts are left", async () => {
    const seasons = [
      { key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-11-01T00:00:00Z", max_attempts: 3 },
    ];
    await makeArena([["ana", 1]], { seasons });
    fail(({ kind, name }) => kind === "shard" && name.includes("all-time"));
    expect((await get(`${STANDINGS}?ranks=true`)).standings).toEqual([
      { mode: "arena", window: "all-time", score: 1 },
      { mode: "arena", window: "cup", score: 1, attempts_left: 2, rank: 1, total: 1 },
    ]);
  });

  test("say how many attempts are left to a player with no standing", async () => {
    const seasons = [
      { key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-11-01T00:00:00Z", max_attempts: 3 },
    ];
    await makeArena([["ana", 1, { match_id: "m" }]], { seasons });
    await api("DELETE", "/v1/modes/arena/players/ana/scores/m");
    await settle();
    const left = async (player: string, window: string) => {
      const { standings, attempts_left } = await get(`/v1/players/${player}/standings?mode=arena&window=${window}`);
      return [standings.length, attempts_left];
    };
    expect(await left("ana", "cup")).toEqual([0, 2]);
    expect(await left("new", "cup")).toEqual([0, 3]);
    expect(await left("new", "all-time")).toEqual([0, undefined]);
  });
});

test("emptying a level clears its open boards for good, and nothing else", async () => {
  const lap = (player: string, score: number, level: string): Row => [
    player,
    score,
    { level, match_id: "m", team: "red", segments: { c: "eu" } },
  ];
  await makeArena([lap("ana", 9, "a/b"), lap("bo", 8, "a/b"), lap("ana", 7, "a")], {
    levels: true,
    segments: ["c"],
    teams: {},
    windows: ["daily", "all-time"],
  });
  await close("arena", TODAY);
  expectProblem(await signed(await makeKey(), "DELETE", "/v1/modes/arena/levels/a"), 403);
  await emptyLevel("a/b");
  expect(await ok("POST", "/v1/scores", scoreOf("arena", ...lap("ana", 9, "a/b")))).toMatchObject({ duplicate: true });
  await submit("arena", "bo", 2, { level: "a/b" });
  const check = async () => {
    await outlastSettings();
    expect([
      await levelBoard("a/b"),
      await levelBoard("a/b", "all-time", "&segment=c:eu"),
      await levelBoard("a"),
    ]).toEqual([[["bo", 2]], [], [["ana", 7]]]);
    expect((await get(`${BOARD}/teams?${on("a/b")}`)).entries).toEqual([]);
    expect(await levelBoard("a/b", TODAY)).toEqual([
      ["ana", 9],
      ["bo", 8],
    ]);
  };
  await check();
  await ban("arena", "ana");
  await ok("POST", "/v1/boards/arena/players/ana/restore");
  await check();
  await replay("arena", { operator: "sum" });
  await check();
  await loseAndRestore(3);
  await check();
});

describe("a segment's rules", () => {
  const from = (country: string, minute: number, more = {}) => ({
    segments: { country },
    ended_at: `2026-10-16T11:0${minute}:00Z`,
    ...more,
  });
  const inCountry = (country: string) => board("arena", "all-time", encodeURIComponent(`country:${country}`));

  test("keep a player under their latest value alone, through a void, a replay, a restore and closing", async () => {
    await makeMode("arena", { segments: ["country"], segment_rules: { country: { follows_player: true } } });
    await submit("arena", "ana", 1, from("Chad", 3, { match_id: "last" }));
    await submit("arena", "ana", 2, from("Côte d'Ivoire", 2));
    await submit("arena", "ana", 5, from("Peru", 1));
    await submit("arena", "ana", 3);
    const where = async () => [await inCountry("peru"), await inCountry("CÔTE D'IVOIRE"), await inCountry("chad")];
    expect(await where()).toEqual([[], [], [["ana", 5]]]);
    await voidScore("arena", "ana", "last");
    await settle();
    await outlastSettings();
    expect(await where()).toEqual([[], [["ana", 5]], []]);
    await replay("arena", { operator: "sum" });
    expect(await where()).toEqual([[], [["ana", 10]], []]);
    await loseAndRestore(3);
    expect(await where()).toEqual([[], [["ana", 10]], []]);
    await close("arena", "all-time");
    expect(await where()).toEqual([[], [["ana", 10]], []]);
  });

  test("follow a player over all of a mode's levels", async () => {
    await makeMode("arena", {
      levels: true,
      segments: ["country"],
      segment_rules: { country: { follows_player: true } },
    });
    await submit("arena", "ana", 5, from("Peru", 1, { level: "x" }));
    await submit("arena", "ana", 2, from("Chad", 2, { level: "y" }));
    expect(
      (await get(STANDINGS)).standings
        .filter(({ segment }) => segment)
        .map(({ level, segment, score }) => [level, segment, score]),
    ).toEqual([
      ["x", "country:chad", 5],
      ["y", "country:chad", 2],
    ]);
  });

  test("restrict its values, in any letter case", async () => {
    await makeMode("arena", { segments: ["country"], segment_rules: { country: { values: ["Peru"] } } });
    await submit("arena", "ana", 1, from("PERU", 1));
    expectProblem(await api("POST", "/v1/scores", scoreOf("arena", "ana", 2, from("Chad", 1))), 400, "unknown_segment");
    expect(await inCountry("peru")).toEqual([["ana", 1]]);
  });
});

test.for([
  ["Großbritannien", "GROSSBRITANNIEN"],
  ["Türkiye", "TÜRKİYE"],
  ["οδοσ", "ΟΔΟΣ"],
  ["Côte", "CO\u0302TE"],
  ["É".repeat(32), "é".repeat(32)],
  // Its lower case takes 96 bytes.
  ["Ⱥ".repeat(32), "Ⱥ".repeat(32)],
])("%s and %s are one segment value, whose board is read as it is listed", async (values) => {
  const rows = values.map((c, i): Row => [`p${i}`, i, { segments: { c } }]);
  await makeArena(rows, { segments: ["c"] });
  const [, ...listed] = await boardsListed();
  expect(listed).toHaveLength(1);
  for (const segment of [listed[0].segment, ...values.map((value) => `c:${value}`)])
    expect((await get(`${BOARD}/top?segment=${encodeURIComponent(segment)}`)).total).toBe(2);
});

test("an erased player is on no level, and is anonymous on the closed ones", async () => {
  await makeArena(
    ["é", "a/b"].flatMap((level): Row[] => [
      ["ana", 2, { level, name: "Ana" }],
      ["bo", 1, { level }],
    ]),
    { levels: true, windows: ["daily", "all-time"] },
  );
  await close("arena", TODAY);
  await erase("ana");
  const players = async (window: string) =>
    (await exported("arena", window, "&all=true")).map(({ player_id, name }) => name ?? player_id);
  expect([await players("all-time"), await players(TODAY)]).toEqual([
    ["bo", "bo"],
    [null, "bo", null, "bo"],
  ]);
  expect(await listing("arena", TODAY, on("é"))).toHaveLength(2);
});

test("a player's token names only the team that it was issued for", async () => {
  await makeMode("arena", { client_scores: true, teams: {} });
  const [red, none] = [
    { token: (await ok("POST", "/v1/players/ana/token", { team: "red" })).token },
    await tokenFor(null, "ana"),
  ];
  const statuses = async (options: object) => {
    const replies = [];
    for (const team of ["red", "Red", undefined])
      replies.push(await api("POST", "/v1/scores", scoreOf("arena", "ana", 1, { team }), options));
    return replies.map(({ status }) => status);
  };
  expect([await statuses(red), await statuses(none)]).toEqual([
    [202, 403, 202],
    [403, 403, 202],
  ]);
  const scores = ["blue", "red"].map((team) => scoreOf("arena", "ana", 1, { team }));
  expect((await ok("POST", "/v1/scores/batch", { scores }, red)).results).toMatchObject([
    { code: "forbidden" },
    { accepted: true },
  ]);
});
