import { expect, test } from "vitest";
import { advance, api, get, listing, makeMode, platform, scoreOf, settle, submit } from "../../test/workerd/harness.ts";
import { BOARD, brief, useFewLedgers } from "../../test/workerd/support/boards.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
import { Services } from "../services.ts";

useFewLedgers();

const put = (settings, name = "arena") => api("PUT", `/v1/modes/${name}`, settings);
const season = (key, from, to) => ({
  key,
  starts_at: `2026-${from}T00:00:00.000Z`,
  ends_at: `2026-${to}T00:00:00.000Z`,
});

test("a new mode has the contract's defaults, and works at once where it was unknown", async () => {
  await makeMode("first");
  const elsewhere = { services: new Services(platform) };
  expectProblem(await api("GET", `${BOARD}/top`, undefined, elsewhere), 404, "unknown_mode");
  expect((await put({})).body).toMatchObject({
    order: "desc",
    operator: "best",
    decimals: 0,
    tiebreakers: [],
    time_zone: "UTC",
    ties: "earliest",
    windows: ["daily", "weekly", "all-time"],
    seasons: [],
    segments: [],
    visibility: "private",
    client_scores: false,
    min_score: null,
    max_score: null,
    max_scores_per_minute: 600,
    late_hours: 24,
    history_days: 30,
    tiers: [],
  });
  expect(await get(`${BOARD}/top`, elsewhere)).toMatchObject({ total: 0 });
  expect((await get("/v1/modes")).modes.map(({ name }) => name)).toEqual(["arena", "first"]);
});

test("an omitted field keeps its value, and seasons merge by key", async () => {
  await put({ order: "asc", max_score: 9, seasons: [season("s1", "10-01", "11-01"), season("s2", "11-01", "12-01")] });
  const seasons = [season("s1", "10-01", "11-01"), season("s2", "11-02", "12-02"), season("s3", "12-02", "12-31")];
  expect((await put({ ties: "shared", seasons: seasons.slice(1) })).body).toMatchObject({
    order: "asc",
    max_score: 9,
    ties: "shared",
    seasons,
  });
});

test("a season that has begun keeps its start, and cannot be ended in the past", async () => {
  await put({ seasons: [season("s1", "10-01", "11-01")] });
  expectProblem(await put({ seasons: [season("s1", "10-02", "11-01")] }), 409, undefined, "starts_at");
  expectProblem(await put({ seasons: [season("s1", "10-01", "10-15")] }), 409, undefined, "ends_at");
  expect((await put({ seasons: [season("s1", "10-01", "10-20")] })).status).toBe(200);
});

test("a rule cannot be changed, and the refusal changes nothing else", async () => {
  const { body } = await put({});
  const changes = {
    order: "asc",
    operator: "sum",
    decimals: 1,
    tiebreakers: [{ name: "kills" }],
    time_zone: "Asia/Tokyo",
  };
  for (const [field, value] of Object.entries(changes)) {
    expectProblem(await put({ [field]: value, ties: "shared" }), 409, "rule_change", field);
    expect((await put({ [field]: body[field] })).body).toEqual(body);
  }
});

test("bad settings are refused by name, and make no mode", async () => {
  const five = ["a", "b", "c", "d", "e"];
  const bad = [
    { order: "up" },
    { decimals: 7 },
    { decimals: 1.5 },
    { time_zone: "Mars/Olympus" },
    { time_zone: "+02:00" },
    { windows: ["hourly"] },
    { windows: ["daily", "daily"] },
    { segments: five },
    { tiebreakers: five.map((name) => ({ name })) },
    { seasons: [season("s1", "11-01", "10-01")] },
    { seasons: [season("all-time", "10-01", "11-01")] },
    { max_shard_entries: 15 },
    { min_score: 2, max_score: 1 },
    { tiers: [{ name: "gold", top_percent: 101 }] },
    { visibilty: "public" },
  ];
  for (const settings of bad) expectProblem(await put(settings), 400, undefined, Object.keys(settings)[0]);
  for (const name of ["a".repeat(65), "a.b", "%C3%A9"]) expectProblem(await put({}, name), 400, undefined, "mode");
  expect((await get("/v1/modes")).modes).toEqual([]);
});

test("current lists the windows that contain a time, now by default", async () => {
  await put({ time_zone: "Asia/Tokyo", windows: ["daily", "all-time"], seasons: [season("s1", "10-01", "11-01")] });
  expect((await get("/v1/modes/arena")).current).toEqual([
    {
      key: "daily-2026-10-16",
      kind: "daily",
      starts_at: "2026-10-15T15:00:00.000Z",
      ends_at: "2026-10-16T15:00:00.000Z",
    },
    { key: "all-time", kind: "all-time", starts_at: null, ends_at: null },
    { ...season("s1", "10-01", "11-01"), kind: "season" },
  ]);
  expect((await get("/v1/modes/arena?at=2026-11-01T16:00:00%2B01:00")).current.map(({ key }) => key)).toEqual([
    "daily-2026-11-02",
    "all-time",
  ]);
});

test("a window added later starts empty", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 9);
  await put({ windows: ["monthly", "all-time"] });
  await submit("arena", "ana", 1);
  await settle();
  expect(brief(await listing("arena", "monthly-2026-10"))).toEqual([[1, "ana", 1]]);
  expect(brief(await listing("arena"))).toEqual([[1, "ana", 9]]);
});

test("a mode made private is closed to anyone within 5 s, in every isolate", async () => {
  await makeMode("arena", { visibility: "public" });
  const anyone = { token: null, services: new Services(platform) };
  await get(`${BOARD}/top`, anyone);
  await put({ visibility: "private" });
  await advance(5000);
  expectProblem(await api("GET", `${BOARD}/top`, undefined, anyone), 401);
});

test("a partition count that is no whole number in range is refused before anything is stored", async () => {
  for (const partitions of [0, 1.5, 2000, Number.NaN]) {
    const options = { services: new Services({ ...platform, partitions }) };
    const requests = [
      ["POST", "/v1/scores", scoreOf("arena", "ana", 2)],
      ["PUT", "/v1/players/ana", { name: "Ana" }],
      ["GET", `${BOARD}/players/ana`],
      ["GET", "/v1/status"],
    ];
    for (const [method, path, body] of requests)
      expectProblem(await api(method, path, body, options), 503, "misconfigured", "LEDGER_PARTITIONS");
  }
  expect(await get("/v1/status")).toMatchObject({ partitions: null });
});
