import { describe, expect, test } from "vitest";
import { api, get, listing, makeMode, ok, settle, submit, submitAll } from "../../test/workerd/harness.ts";
import {
  BOARD,
  brief,
  holdQueue,
  ladder,
  makeArena,
  shardSizes,
  useFewLedgers,
} from "../../test/workerd/support/boards.ts";
import { seeded } from "../../test/workerd/support/properties.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";

useFewLedgers();

const SMALL = { max_shard_entries: 16 };
const minute = (n) => ({ ended_at: new Date(Date.UTC(2026, 9, 16, 9, n)).toISOString() });
const ids = (entries) => entries.map(({ player_id }) => player_id);
const page = (player, query = "") => get(`${BOARD}/players/${encodeURIComponent(player)}${query}`);

async function expectOwnRanksAgree(entries, around) {
  for (const [i, entry] of entries.entries()) {
    expect(await page(entry.player_id, `?around=${around}`)).toEqual({
      ...entry,
      as_of: expect.any(String),
      total: entries.length,
      percentile: expect.closeTo((100 * (entries.length - entry.rank)) / entries.length),
      above: entries.slice(Math.max(0, i - around), i),
      below: entries.slice(i + 1, i + 1 + around),
    });
  }
}

test.for([
  ["earliest", "asc"],
  ["shared", "desc"],
])("with ties %s and order %s, every read agrees across page and shard edges", async ([ties, order]) => {
  // Best first. One tie group is longer than a shard, and later players have smaller ids.
  const levels = [1, 2, 25, 1, 9, 12].flatMap((size, level) => Array(size).fill(level));
  const scoreOfLevel = (level) => (order === "asc" ? level - 2 : 2 - level);
  const rows = levels.map((level, i) => [`p${99 - i}`, scoreOfLevel(level), minute(i)]);
  await makeArena(rows.toReversed(), { ...SMALL, ties, order });
  expect((await shardSizes()).length).toBeGreaterThan(3);
  const expected = rows.map(([player, score], i) => [
    1 + (ties === "shared" ? levels.indexOf(levels[i]) : i),
    player,
    score,
  ]);
  for (const limit of [7, 10, 50])
    expect(brief(await listing("arena", "all-time", `limit=${limit}`))).toEqual(expected);
  for (const offset of [1, 9, 10, 27, 46, 50, 9999]) {
    const top = await get(`${BOARD}/top?limit=4&offset=${offset}`);
    expect([brief(top.entries), top.total, top.next_cursor === null]).toEqual([
      expected.slice(offset, offset + 4),
      50,
      offset >= 46,
    ]);
  }
  const entries = await listing("arena");
  await expectOwnRanksAgree(entries, 3);
  expect(await page("p74", "?around=100")).toMatchObject({ above: entries.slice(0, 25), below: entries.slice(26) });
  expect(await page("p74")).toMatchObject({ above: entries.slice(15, 25), below: entries.slice(26, 36) });
  for (let level = -1; level <= 6; level++) {
    const rank = 1 + levels.filter((other) => other < level).length;
    expect(await get(`${BOARD}/rank?score=${scoreOfLevel(level)}`)).toEqual({
      rank,
      total: 50,
      percentile: Math.max(0, 2 * (50 - rank)),
    });
  }
});

describe("faults that other leaderboards have shipped", () => {
  test.for([
    ["best", 1],
    ["sum", 0],
  ])("with %s, a further score of %i moves nobody", async ([operator, score]) => {
    await makeArena(
      [
        ["ana", 5, minute(1)],
        ["bo", 5, minute(2)],
        ["cy", 3],
      ],
      { operator },
    );
    const before = await listing("arena");
    await submit("arena", "ana", score, minute(3));
    await expectOwnRanksAgree(before, 2);
    await settle();
    expect(await listing("arena")).toEqual(before);
    expect(ids(before)).toEqual(["ana", "bo", "cy"]);
  });

  test("rank 2's neighbours include rank 1", async () => {
    await makeArena(ladder(3));
    for (const around of [1, 2, 10])
      expect(brief((await page("p002", `?around=${around}`)).above)).toEqual([[1, "p001", 30]]);
  });

  test.for(["best", "sum"])("with %s, a score of 0 is a score", async (operator) => {
    await makeArena(
      [
        ["zero", 0],
        ["minus", -1],
        ["plus", 1],
      ],
      { operator, tiers: [{ name: "even", score: 0 }] },
    );
    expect(brief(await listing("arena"))).toEqual([
      [1, "plus", 1],
      [2, "zero", 0],
      [3, "minus", -1],
    ]);
    expect(await page("zero")).toMatchObject({ rank: 2, score: 0, tier: "even" });
    expect((await get(`${BOARD}/friends?id=zero`)).entries).toMatchObject([{ score: 0 }]);
    expect((await get(BOARD)).tiers).toEqual([{ name: "even", score: 0, cutoff: 0 }]);
  });

  test("scores above 2^31 and near 2^53 keep their order and value", async () => {
    const high = [2 ** 53 - 1, 2 ** 53 - 2, 2 ** 32, 2 ** 32 - 1, 2 ** 31, 2 ** 31 - 1];
    const scores = [...high, ...high.toReversed().map((score) => -score)];
    await makeArena(scores.map((score, i) => [`p${99 - i}`, i % 2 ? String(score) : score, minute(99 - i)]));
    expect((await listing("arena")).map(({ score }) => score)).toEqual(scores);
    for (const [i, score] of scores.entries()) expect((await get(`${BOARD}/rank?score=${score}`)).rank).toBe(i + 1);
  });

  test("the best score is taken whole, never the best of each column", async () => {
    const played = (deaths, n) => ({ tiebreakers: { deaths }, metadata: { n } });
    const rows = [
      ["ana", 10, played(5, 1)],
      ["ana", 9, played(0, 2)],
      ["bo", 10, played(4, 3)],
      ["bo", 10, played(6, 4)],
    ];
    await makeArena(rows, { ties: "shared", tiebreakers: [{ name: "deaths", order: "asc" }] });
    expect(await listing("arena")).toMatchObject([
      { rank: 1, player_id: "bo", score: 10, ...played(4, 3) },
      { rank: 2, player_id: "ana", score: 10, ...played(5, 1) },
    ]);
  });

  test("a rename shows on every open board, and a delayed score does not undo it", async () => {
    await makeMode("other");
    await submit("other", "ana", 1, { name: "Old", ...minute(1) });
    await makeArena(
      [
        ["ana", 5, { segments: { region: "eu" } }],
        ["bo", 4],
      ],
      { segments: ["region"] },
    );
    await ok("PUT", "/v1/players/ana", { name: "New" });
    await submit("arena", "ana", 1, { name: "Old", ...minute(2) });
    await settle();
    const entries = [
      (await listing("other"))[0],
      (await listing("arena"))[0],
      (await listing("arena", "all-time", "segment=region:eu"))[0],
      await page("ana"),
      (await page("bo")).above[0],
      (await get(`${BOARD}/friends?id=ana`)).entries[0],
    ];
    expect(entries.map(({ name }) => name)).toEqual(Array(6).fill("New"));
    await submit("arena", "ana", 1, { name: "Newer" });
    await settle();
    expect((await listing("other"))[0].name).toBe("Newer");
  });

  test("decimal sums do not drift", async () => {
    await makeArena([...Array.from({ length: 300 }, () => ["ana", 0.1]), ["bo", "29.99"], ["bo", 0.010001]], {
      operator: "sum",
      decimals: 2,
      ties: "shared",
    });
    expect((await listing("arena")).map(({ rank, score }) => [rank, score])).toEqual([
      [1, 30],
      [1, 30],
    ]);
    expect((await get(`${BOARD}/rank?score=29.99`)).rank).toBe(3);
  });

  test("ids are ordered as UTF-8, within shards and across their edges", async () => {
    const players = ["Z", "a", "é", "\uff5e", "😀"].flatMap((first) =>
      ["0", "1", "\ue000", "\ufffd", "😀", "😁", "😂"].map((second) => first + second),
    );
    await makeArena(
      players.toSorted().map((player) => [player, 1, minute(0)]),
      SMALL,
    );
    const entries = await listing("arena", "all-time", "limit=4");
    expect(ids(entries)).toEqual(players);
    await expectOwnRanksAgree(entries, 1);
    expect(
      ids((await get(`${BOARD}/friends?${players.map((id) => `id=${encodeURIComponent(id)}`).join("&")}`)).entries),
    ).toEqual(players);
  });
});

test("own rank shows an undelivered score at once, and counts the player once", async () => {
  await makeArena(ladder(40), { ...SMALL, operator: "sum" });
  holdQueue();
  const moves = [
    ["p030", 15, 29],
    ["p035", 900, 1],
    ["p010", -15, 11],
    ["p002", -385, 40],
    ["new", 205, 21],
  ];
  for (const [player, delta, rank] of moves) {
    await submit("arena", player, delta);
    const own = await page(player, "?around=3");
    expect(own.rank, player).toBe(rank);
    expect(ids([...own.above, ...own.below])).not.toContain(player);
  }
});

test("on skewed scores the approximate rank is within 0.5%, and the histogram counts everyone", async () => {
  const random = seeded(5);
  const scores = Array.from({ length: 2500 }, () => Math.floor(1e6 / (1 + random(3000))));
  await makeArena(
    scores.map((score, i) => [`p${i}`, score]),
    { max_shard_entries: 700 },
  );
  for (const score of [0, 2e6, ...scores.slice(0, 100)]) {
    const reply = await get(`${BOARD}/rank?score=${score}&approximate=true`);
    expect(reply).toMatchObject({ approximate: true, total: 2500 });
    expect(Math.abs(reply.rank - 1 - scores.filter((other) => other > score).length)).toBeLessThanOrEqual(12.5);
  }
  const { total, buckets } = await get(`${BOARD}/histogram`);
  expect([total, buckets.reduce((sum, { count }) => sum + count, 0)]).toEqual([2500, 2500]);
  for (const { from, to, count } of buckets)
    expect(scores.filter((score) => from <= score && score <= to).length).toBe(count);
  expect((await get(`${BOARD}/top`)).entries).toHaveLength(100);
});

test("the first tier whose bounds all hold applies, seats go by position, and a cutoff is the last member's score", async () => {
  const tiers = [
    { name: "legend", top: 3, score: 395 },
    { name: "nobody", score: 1000 },
    { name: "gold", top_percent: 10 },
    { name: "silver", score: 200 },
  ];
  // p005 ties with p004, and only one seat is left.
  const rows = ladder(40)
    .with(4, ["p005", 370])
    .map(([player, score], i) => [player, score, minute(i)]);
  await makeArena(rows, { ...SMALL, ties: "shared", tiers });
  const entries = await listing("arena", "all-time", "limit=7");
  expect(entries.map(({ tier }) => tier)).toEqual(
    [
      ["legend", 1],
      ["gold", 3],
      ["silver", 17],
      [undefined, 19],
    ].flatMap(([tier, size]) => Array(size).fill(tier)),
  );
  expect((await get(BOARD)).tiers.map(({ cutoff }) => cutoff)).toEqual([400, null, 370, 200]);
  await expectOwnRanksAgree(entries, 1);
});

test("friends are the player and their stored or given list, ranked among themselves", async () => {
  await makeArena(ladder(9));
  const friends = async (query) =>
    (await get(`${BOARD}/friends?${query}`)).entries.map((entry) => [entry.rank_among_friends, entry.player_id]);
  expect(await friends("player_id=p005")).toEqual([[1, "p005"]]);
  await ok("PUT", "/v1/players/p005/friends", { ids: ["p001"] });
  await ok("PUT", "/v1/players/p005/friends", { ids: ["p009", "p002", "p002", "p005", "unranked"] });
  expect(await friends("player_id=p005")).toEqual([
    [1, "p002"],
    [2, "p005"],
    [3, "p009"],
  ]);
  expect(await friends("player_id=p005&id=p007")).toEqual([
    [1, "p005"],
    [2, "p007"],
  ]);
  const many = ladder(10_001).map(([player]) => player);
  expectProblem(await api("PUT", "/v1/players/p005/friends", { ids: many }), 400, undefined, "ids", "10000");
  await ok("PUT", "/v1/players/p005/friends", { ids: many.slice(1) });
  expect(await friends("player_id=p005")).toHaveLength(8);
});

test("a player's standings list their boards, in one mode or in all", async () => {
  await makeMode("arena", { windows: ["daily"], segments: ["region"] });
  await makeMode("other");
  await submitAll("arena", [["ana", 5, { segments: { region: "eu" } }]]);
  await submit("other", "ana", 0);
  const inArena = { mode: "arena", window: "daily-2026-10-16", score: 5 };
  const inOther = { mode: "other", window: "all-time", score: 0 };
  expect((await get("/v1/players/ana/standings?mode=other")).standings).toEqual([inOther]);
  expect(new Set((await get("/v1/players/ana/standings")).standings)).toEqual(
    new Set([inArena, { ...inArena, segment: "region:eu" }, inOther]),
  );
});

test("a valid window with no scores is an empty board, and anything else is a problem", async () => {
  await makeMode("arena", { windows: ["daily", "all-time"], segments: ["region"] });
  const day = "/v1/boards/arena/daily-2026-10-16";
  expect(await get(day)).toMatchObject({
    state: "open",
    total: 0,
    starts_at: "2026-10-16T00:00:00.000Z",
    ends_at: "2026-10-17T00:00:00.000Z",
    tiers: [],
  });
  expect(await get(`${day}/top`)).toEqual({
    as_of: expect.stringMatching(/^2026-10-16T12:\d\d:\d\d\.\d{3}Z$/),
    total: 0,
    entries: [],
    next_cursor: null,
  });
  expect(await get(`${day}/rank?score=1`)).toEqual({ rank: 1, total: 0, percentile: 0 });
  expect(await get(`${day}/histogram`)).toEqual({ total: 0, buckets: [] });
  expectProblem(await api("GET", `${day}/players/ana`), 404, "not_ranked");
  for (const path of [
    "missing/all-time",
    "arena/weekly-2026-W42",
    "arena/season-1",
    "arena/current",
    "arena/all-time/nothing",
  ])
    expectProblem(await api("GET", `/v1/boards/${path}`), 404);
  expectProblem(await api("GET", "/v1/boards/arena/daily-2026-02-30"), 400, undefined, "window");
  const queries = [
    "top?limit=1001",
    "top?limit=0",
    "top?limit=1.5",
    "top?offset=-1",
    "top?cursor=abc",
    "top?limt=5",
    "top?segment=eu",
    "top?segment=platform:pc",
    "players/ana?around=101",
    "rank?score=1.5",
    "rank?score=",
    "rank?approximate=maybe&score=1",
  ];
  for (const query of queries)
    expectProblem(await api("GET", `${day}/${query}`), 400, undefined, /\?(\w+)/.exec(query)[1]);
  for (const path of ["rank", "friends", "players/%FF", "players/%0A"])
    expectProblem(await api("GET", `${day}/${path}`), 400);
});
