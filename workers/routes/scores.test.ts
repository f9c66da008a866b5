import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, REQUEST } from "../../shared/limits.ts";
import {
  abortAll,
  advance,
  api,
  calls,
  fail,
  get,
  listing,
  makeMode,
  now,
  ok,
  platform,
  runJob,
  scoreOf,
  setClock,
  settle,
  submit,
  submitAll,
  until,
} from "../../test/workerd/harness.ts";
import {
  BOARD,
  brief,
  callsDuring,
  idsInLedger,
  ladder,
  makeArena,
  useFewLedgers,
  withLimits,
} from "../../test/workerd/support/boards.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
import { Services } from "../services.ts";

useFewLedgers();

const post = (score, query = "") => api("POST", `/v1/scores${query}`, score);
const at = (offset) => ({ ended_at: new Date(now() + offset).toISOString() });
const windowsOf = ({ standings }) => standings.map(({ window }) => window);
const ALL_KINDS = { windows: ["daily", "weekly", "monthly", "all-time"] };

test("a full score is accepted, and shows as an entry on each of its boards", async () => {
  await makeMode("arena", {
    windows: ["daily", "all-time"],
    segments: ["region"],
    tiebreakers: [{ name: "deaths", order: "asc" }],
  });
  const more = { name: "Ana", tiebreakers: { deaths: 2 }, metadata: { hero: "sniper" } };
  const reply = await post(
    scoreOf("arena", "ana", 9000, { ...more, ended_at: "2026-10-16T13:04:11+02:00", segments: { region: "EU" } }),
  );
  const standings = ["daily-2026-10-16", "all-time"].flatMap((window) => [
    { window, score: 9000 },
    { window, segment: "region:eu", score: 9000 },
  ]);
  expect([reply.status, reply.body]).toEqual([
    202,
    { accepted: true, duplicate: false, counted: true, standings, closed: [], exhausted: [] },
  ]);
  await submit("arena", "bo", 1, { tiebreakers: { deaths: 0 } });
  await settle();
  expect(await listing("arena", "daily-2026-10-16", "segment=region:Eu")).toEqual([
    { rank: 1, player_id: "ana", score: 9000, achieved_at: "2026-10-16T11:04:11.000Z", ...more },
  ]);
  expect(await listing("arena")).toMatchObject([{ player_id: "ana" }, { player_id: "bo", name: null }]);
});

describe("a score's identity", () => {
  test("is its mode, player and match, and is remembered over many scores and a reset", async () => {
    await makeMode("arena", { operator: "sum" });
    await makeMode("other");
    const first = scoreOf("arena", "ana", 5);
    await post(first);
    await submitAll(
      "arena",
      Array.from({ length: 30 }, () => ["ana", 1]),
    );
    await abortAll();
    expect((await post({ ...first, score: "5.0" })).body).toMatchObject({
      duplicate: true,
      standings: [{ score: 35 }],
    });
    for (const other of [{ player_id: "bo" }, { player_id: "Ana" }, { mode: "other" }])
      expect((await post({ ...first, ...other })).body).toMatchObject({ duplicate: false, standings: [{ score: 5 }] });
  });

  test("counts once when sent twice at the same moment, or twice in a batch", async () => {
    await makeMode("arena", { operator: "sum" });
    const [first, second] = [scoreOf("arena", "ana", 5), scoreOf("arena", "ana", 7)];
    const replies = await Promise.all([post(first), post(first), post(first)]);
    expect(replies.filter(({ body }) => !body.duplicate)).toHaveLength(1);
    expect((await ok("POST", "/v1/scores/batch", { scores: [second, second] })).results).toEqual([
      { accepted: true, duplicate: false, counted: true },
      { accepted: true, duplicate: true, counted: true },
    ]);
    expect((await get(`${BOARD}/players/ana`)).score).toBe(12);
  });

  test("with another score or tiebreakers is a conflict, and the first stands", async () => {
    await makeMode("arena", { tiebreakers: [{ name: "kills" }] });
    const first = scoreOf("arena", "ana", 5, { tiebreakers: { kills: 1 } });
    await post(first);
    expectProblem(await post({ ...first, score: 6 }), 409, "match_conflict", "score");
    expectProblem(await post({ ...first, tiebreakers: { kills: 2 } }), 409, "match_conflict", "kills");
    expect((await post({ ...first, name: "Changed", metadata: { a: 1 } })).body.duplicate).toBe(true);
    const page = await get(`${BOARD}/players/ana`);
    expect([page.score, page.tiebreakers, page.name, page.metadata]).toEqual([5, { kills: 1 }, null, undefined]);
  });
});

test.for([
  ["best", "desc", 9, 1],
  ["best", "asc", -2, 2],
  ["latest", "desc", 0, 4],
  ["sum", "desc", 11, 3],
])("%s, %s: the standing is the same in either order of arrival", async ([operator, order, score, minute]) => {
  await makeMode("arena", { operator, order });
  const time = (n) => `2026-10-16T11:0${n}:00.000Z`;
  const played = [9, -2, 4, 0].map((value, i) => [value, { ended_at: time(i + 1), metadata: { n: i + 1 } }]);
  for (const row of played) await submit("arena", "ana", ...row);
  for (const row of played.toReversed()) await submit("arena", "bo", ...row);
  await settle();
  const standing = { score, achieved_at: time(minute), metadata: { n: operator === "sum" ? 4 : minute } };
  expect(await listing("arena")).toMatchObject([
    { player_id: "ana", ...standing },
    { player_id: "bo", ...standing },
  ]);
});

test("bad input gets a problem that names the field, and changes nothing", async () => {
  await makeMode("arena", { min_score: 0, max_score: 100, segments: ["region"], tiebreakers: [{ name: "kills" }] });
  const good = scoreOf("arena", "ana", 5, { tiebreakers: { kills: 1 } });
  const bad = [
    ...["mode", "player_id", "match_id", "score", "tiebreakers"].map((field) => [field, undefined]),
    ...["", ".", "..", "a\nb", "a\x7f", "\ud800", "é".repeat(65), 7].flatMap((id) => [
      ["player_id", id],
      ["match_id", id],
    ]),
    ...[null, true, "", "five", "0x10", "NaN", 1.5, -1, 101, 2 ** 53].map((score) => ["score", score]),
    ...["2026-10-16T11:00:00", "2026-02-30T00:00:00Z", 1792152000, at(6 * MINUTE).ended_at, at(-31 * DAY).ended_at].map(
      (time) => ["ended_at", time],
    ),
    ...[{}, { kills: 1.5 }, { kills: "1" }, { kills: 1, deaths: 1 }].map((columns) => ["tiebreakers", columns]),
    ...[{ platform: "pc" }, { region: "e\nu" }, { region: "" }].map((segments) => ["segments", segments]),
    ...[[], "text", { m: "x".repeat(1017) }].map((metadata) => ["metadata", metadata]),
    ["mode", "no spaces"],
    ["name", "é".repeat(129)],
    ["scroe", 5],
  ];
  for (const [field, value] of bad) expectProblem(await post({ ...good, [field]: value }), 400, undefined, field);
  expectProblem(await post({ ...good, score: 101 }), 400, undefined, "101", "100");
  for (const body of ["{", "[]", "null", new Uint8Array([0x22, 0xff, 0x22])]) expectProblem(await post(body), 400);
  expectProblem(await post(good, "?wiat=true"), 400, "unknown_field", "wiat");
  expectProblem(await post({ ...good, mode: "missing" }), 404, "unknown_mode");
  expect(calls.filter(({ kind }) => kind === "queue")).toEqual([]);
  expect((await post(good)).body).toMatchObject({ duplicate: false });
});

test("values at their limits are taken, and come back unchanged", async () => {
  await makeMode("arena", { min_score: 0, max_score: 100 });
  const ids = ["é".repeat(64), "a/b?c#d%2F e+f", "__proto__", "..."];
  const more = { name: "é".repeat(128), metadata: { m: "x".repeat(1016) } };
  for (const [i, id] of ids.entries()) {
    await submit("arena", id, i % 2 ? 0 : 100, { ...more, ...at(4 * MINUTE), match_id: id });
    expect(await get(`${BOARD}/players/${encodeURIComponent(id)}`)).toMatchObject({ player_id: id, ...more });
  }
});

test("an oversized body or batch is refused before any object is called", async () => {
  await makeMode("arena");
  const made = await callsDuring(async () => {
    expectProblem(await post(" ".repeat(REQUEST.bodyBytes + 1)), 413, undefined, String(REQUEST.bodyBytes));
    const scores = Array.from({ length: 1001 }, () => scoreOf("arena", "ana", 1));
    expectProblem(await api("POST", "/v1/scores/batch", { scores }), 400, undefined, "scores", "1001", "1000");
  });
  expect(made).toEqual([]);
});

test("latest needs ended_at, and a sum that would not fit is refused whole", async () => {
  await makeMode("latest", { operator: "latest" });
  expectProblem(await post(scoreOf("latest", "ana", 1)), 400, "missing_field", "ended_at");
  await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"] });
  await submit("arena", "ana", Number.MAX_SAFE_INTEGER, at(-DAY));
  expectProblem(await post(scoreOf("arena", "ana", 1)), 400, "sum_out_of_range");
  expectProblem(await api("GET", "/v1/boards/arena/daily-2026-10-16/players/ana"), 404, "not_ranked");
});

test("the rate limit is per player and minute, and duplicates do not count", async () => {
  await makeMode("arena", { max_scores_per_minute: 2 });
  const [first, second, third] = [1, 2, 3].map((score) => scoreOf("arena", "ana", score));
  for (const score of [first, first, first, second, second, scoreOf("arena", "bo", 1)])
    expect((await post(score)).status).toBe(202);
  const refused = await post(third);
  expectProblem(refused, 429, "rate_limited");
  await advance(Number(refused.headers.get("retry-after")) * 1000);
  expect((await post(third)).body).toMatchObject({ duplicate: false, standings: [{ score: 3 }] });
});

describe("windows", () => {
  test("a late score counts where it ended, until late_hours have passed", async () => {
    await makeMode("arena", { ...ALL_KINDS, late_hours: 13 });
    const late = { ended_at: "2026-10-15T23:59:59.999Z" };
    const longer = ["weekly-2026-W42", "monthly-2026-10", "all-time"];
    expect(windowsOf(await submit("arena", "ana", 1, late))).toEqual(["daily-2026-10-15", ...longer]);
    await advance(HOUR);
    const reply = await submit("arena", "bo", 1, late);
    expect([windowsOf(reply), reply.closed]).toEqual([longer, ["daily-2026-10-15"]]);
    expect(
      (await ok("POST", "/v1/scores/batch", { scores: [scoreOf("arena", "cy", 1, late)] })).results[0].closed,
    ).toEqual(reply.closed);
  });

  test("a season takes the scores from its start up to, and not at, its end", async () => {
    await makeMode("arena", {
      windows: [],
      seasons: [{ key: "s1", starts_at: "2026-10-16T01:00:00Z", ends_at: "2026-10-16T02:00:00Z" }],
    });
    const times = ["00:59:59.999", "01:00:00", "01:59:59.999", "02:00:00"];
    await submitAll(
      "arena",
      times.map((time) => [time, 1, { ended_at: `2026-10-16T${time}Z` }]),
    );
    await settle();
    expect((await listing("arena", "s1")).map(({ player_id }) => player_id)).toEqual(times.slice(1, 3));
  });

  test("the day on which the clocks go back has 25 hours, and week 53 runs into January", async () => {
    await setClock("2026-11-02T06:00:00Z");
    await makeMode("arena", { ...ALL_KINDS, time_zone: "America/New_York" });
    const windowsAt = async (ended_at) => windowsOf(await submit("arena", "ana", 1, { ended_at })).slice(0, 3);
    expect(await windowsAt("2026-11-02T04:59:59Z")).toEqual(["daily-2026-11-01", "weekly-2026-W44", "monthly-2026-11"]);
    expect(await windowsAt("2026-11-02T05:00:00Z")).toEqual(["daily-2026-11-02", "weekly-2026-W45", "monthly-2026-11"]);
    await setClock("2027-01-04T06:00:00Z");
    expect(await windowsAt("2027-01-04T04:59:59Z")).toEqual(["daily-2027-01-03", "weekly-2026-W53", "monthly-2027-01"]);
    expect(await windowsAt("2027-01-04T05:00:00Z")).toEqual(["daily-2027-01-04", "weekly-2027-W01", "monthly-2027-01"]);
  });
});

describe("a batch", () => {
  test("answers in order, across modes, and one bad score stops no other", async () => {
    await makeMode("arena");
    await makeMode("other");
    const first = scoreOf("arena", "ana", 1);
    const scores = [
      first,
      null,
      scoreOf("missing", "ana", 1),
      scoreOf("other", "bo", 2),
      { ...first, score: 2 },
      scoreOf("arena", "cy", 0.5),
      first,
    ];
    const { status, body } = await api("POST", "/v1/scores/batch", { scores });
    expect(status).toBe(202);
    expect(body.results.map(({ accepted, duplicate, code }) => (accepted ? duplicate : code))).toEqual([
      false,
      "invalid_field",
      "unknown_mode",
      false,
      "match_conflict",
      "invalid_field",
      true,
    ]);
  });

  test("of 1,000 that meets a ledger that is down is 503, and can be sent again", async () => {
    await makeMode("arena", { operator: "sum" });
    const scores = ladder(1000).map((row) => scoreOf("arena", ...row));
    const resume = fail(({ kind, name }) => kind === "ledger" && name.endsWith("-1"));
    expectProblem(await api("POST", "/v1/scores/batch", { scores }), 503);
    await until(() => calls.some(({ kind }) => kind === "queue"));
    resume();
    const { results } = await ok("POST", "/v1/scores/batch", { scores });
    expect(new Set(results.map(({ duplicate }) => duplicate))).toEqual(new Set([true, false]));
    await settle();
    expect(brief(await listing("arena"))).toEqual(ladder(1000).map((row, i) => [i + 1, ...row]));
  });
});

describe("wait=true", () => {
  test("adds each standing's rank, singly and in a batch", async () => {
    await makeArena(ladder(40), { max_shard_entries: 16, ties: "shared", segments: ["region"] });
    expect(
      (await post(scoreOf("arena", "ana", 200, { segments: { region: "eu" } }), "?wait=true")).body.standings.map(
        ({ rank }) => rank,
      ),
    ).toEqual([21, 1]);
    const { results } = await ok("POST", "/v1/scores/batch?wait=true", {
      scores: [scoreOf("arena", "p040", 999), scoreOf("arena", "p001", 1)],
    });
    expect(results.map(({ standings }) => standings)).toEqual([
      [{ window: "all-time", score: 999, rank: 1, previous_rank: 41 }],
      [{ window: "all-time", score: 400, rank: 2, previous_rank: 2 }],
    ]);
  });

  test("answers without ranks if the boards do not catch up in time", async () => {
    withLimits(REQUEST, { waitMs: 50 });
    await makeMode("arena");
    fail(({ kind }) => kind === "shard");
    const { status, body } = await post(scoreOf("arena", "ana", 1), "?wait=true");
    expect([status, body.standings]).toEqual([202, [{ window: "all-time", score: 1 }]]);
  });
});

test("a Worker whose copy of a mode is out of date gets the ledger's newer one", async () => {
  const [ana, bo] = idsInLedger(0, 2);
  const time = now();
  const services = new Services({ ...platform, now: () => time });
  const stale = (score) => api("POST", "/v1/scores", scoreOf("arena", ana, score), { services });
  await makeMode("arena");
  await stale(1);
  await makeMode("arena", { max_score: 10 });
  await submit("arena", bo, 1);
  expectProblem(await stale(11), 400, "out_of_bounds");
  await runJob("DELETE", "/v1/modes/arena");
  await makeMode("arena");
  expect((await stale(0)).body.standings).toEqual([{ window: "all-time", score: 0 }]);
  await settle();
  expect(brief(await listing("arena"))).toEqual([[1, ana, 0]]);
});
