// What a mode's competitions may be set to, and changed to.
import { expect, test } from "vitest";
import { activeRules } from "../../../shared/rules/mode.ts";
import { api, get, makeMode, ok, platform, settle, submit } from "../harness.ts";
import { expectProblem } from "../support/replies.ts";
import { close, refusal, replay, TODAY } from "./support.ts";

const put = (settings) => api("PUT", "/v1/modes/arena", settings);
const rules = async () => activeRules(await platform.registry.mode("arena"));
const cup = (more) => ({ schedules: [{ name: "cup", cron: "0 0 * * *", ...more }] });
const divisions = (...names) => names.map((name) => ({ name }));
const league = (more = {}) => ({ league: { rounds: "daily", divisions: divisions("bronze", "gold"), ...more } });
const season = (key, from, to) => ({ key, starts_at: `2026-${from}T00:00:00Z`, ends_at: `2026-${to}T00:00:00Z` });
const prize = (more) => ({ rewards: [{ window: "daily", reward: {}, ...more }] });

test("bad settings are a 400 that says why, for a new mode, a change and a replay alike", async () => {
  await ok("PUT", "/v1/modes/other", {});
  for (const [settings, words] of [
    [cup({ cron: "61 * * * *" }), "minute"],
    [cup({ cron: "0 0 0 * * *" }), "five fields"],
    [cup({ cron: "@daily" }), "five fields"],
    [cup({ cron: "2027-01-01T00:00:00 * * * *" }), "five fields"],
    [cup({ cron: "*/0 * * * *" }), "cron"],
    [cup({ cron: "0 0 30 2 *" }), "no date"],
    ...["2 days", "PT0S", "-P1D", "PT1.5S", "P99999Y", "P9999999999999999D"].map((duration) => [
      cup({ duration }),
      "ISO 8601",
    ]),
    [cup({ duration: "P8DT1S" }), "more than 8"],
    [cup({ cron: "* * * * *", duration: "P10Y" }), "more than 8"],
    [{ ...cup({ cron: "* * * * *" }), late_hours: 240 }, "less often"],
    ...["season", "daily", "local-daily", "all-time"].map((name) => [cup({ name }), "another kind"]),
    [cup({ name: "c".repeat(49) }), "48"],
    [cup({ max_attempts: 0 }), "max_attempts"],
    ...["cup", "cup-2026-10-16T0000"].map((key) => [
      { ...cup({}), seasons: [season(key, "10-01", "11-01")] },
      "belongs to",
    ]),
    [{ windows: ["local-daily"], seasons: [season("local-daily-2026-10-16", "10-01", "11-01")] }, "belongs to"],
    [{ segment_rules: { region: {} } }, "segments are only"],
    ...["all-time", "local-daily", "monthly", "cup"].map((rounds) => [
      { windows: ["local-daily", "all-time"], ...league({ rounds }) },
      "league.rounds",
    ]),
    [{ ...cup({ duration: "PT25H" }), ...league({ rounds: "cup" }) }, "overlap"],
    [
      { seasons: [season("a", "10-01", "11-02"), season("b", "11-01", "12-01")], ...league({ rounds: "seasons" }) },
      "overlap",
    ],
    [{ levels: true, ...league() }, "levels"],
    [league({ late_minutes: 366 * 24 * 60 + 1 }), "late_minutes"],
    [league({ size: 10, divisions: [{ name: "a", promote: 6, demote: 5 }] }), "must not pass size"],
    [{ order: "asc", teams: { count: null } }, "teams.count"],
    [prize({ window: "monthly" }), "rewards.0.window"],
    [prize({ division: "gold" }), "no league"],
    [{ ...league(), ...prize({ division: "tin" }) }, "has only"],
    [{ ...league(), ...prize({ window: "weekly", division: "gold" }) }, "rounds"],
    [prize({ reward: [] }), "JSON object"],
    [prize({ reward: { text: "x".repeat(1024) } }), "1024 bytes"],
  ]) {
    expectProblem(await put(settings), 400, "invalid_field", words);
    expectProblem(await api("PUT", "/v1/modes/other", settings), 400, "invalid_field", words);
    expectProblem(await api("POST", "/v1/modes/other/replay", settings), 400, "invalid_field", words);
  }
});

test.for([
  ["* * * * *", "PT8M"],
  ["0 0 * * *", "P8D"],
  ["0 0 1 * *", "P8M"],
  ["5/15 9-17 * JAN-mar mon-fri", undefined],
  ["0 0 29 2 *", "P10Y"],
])("the cron %s may have the duration %s", async ([cron, duration]) => {
  expect((await makeMode("arena", cup({ cron, duration }))).schedules).toEqual([{ name: "cup", cron, duration }]);
});

test("a reward comes back as it was sent, or is refused", async () => {
  const body = (reward) => `{"rewards": [{"window": "season", "reward": ${reward}}]}`;
  const reward = '{"gems":9007199254740991,"odds":[0.1,null],"id":"12345678901234567890","in":{"__proto__":1}}';
  await ok("PUT", "/v1/modes/arena", body(reward));
  expect((await api("GET", "/v1/modes/arena")).text).toContain(reward);
  for (const number of ["9007199254740993", "1e400"])
    expectProblem(await put(body(`{"a": [${number}]}`)), 400, "invalid_field", "rewards.0.reward.a.0", "string");
  expectProblem(await put(body('{"__proto__": 1}')), 400, "invalid_field", "reserved");
});

test("a reward's row may outlast its kind of window", async () => {
  await put(prize({}));
  expect((await put({ windows: ["all-time"] })).status).toBe(200);
});

test("levels are fixed when the mode is made", async () => {
  await makeMode("arena");
  expect(await refusal("PUT", "/v1/modes/arena", { levels: true })).toEqual([409, "rule_change"]);
  expect(await refusal("POST", "/v1/modes/arena/replay", { levels: true })).toEqual([409, "rule_change"]);
});

test("teams are turned on at once the first time, and change only by a replay", async () => {
  await makeMode("arena");
  await put({ teams: { count: 2 } });
  expect(await rules()).toMatchObject({ id: 1, teams: { count: 2 } });
  for (const teams of [null, { count: 3 }]) expectProblem(await put({ teams }), 409, "rule_change", "teams", "replay");
  await replay("arena", { teams: null });
  expect((await rules()).teams).toBeUndefined();
  expectProblem(await put({ teams: { count: 2 } }), 409, "rule_change");
});

test("only a segment that was never declared can start to follow its players without a replay", async () => {
  await makeMode("arena", { segments: ["region", "club"] });
  await put({ segments: ["region"] });
  const following = (name) => ({
    segments: [...new Set(["region", name])],
    segment_rules: { [name]: { follows_player: true } },
  });
  for (const name of ["region", "club"]) expectProblem(await put(following(name)), 409, "rule_change", name);
  await put(following("city"));
  expect(await rules()).toMatchObject({ id: 1, follows: ["city"] });
  expectProblem(await put({ segment_rules: {} }), 409, "rule_change", "city");
  await replay("arena", following("region"));
  expect((await rules()).follows).toEqual(["region"]);
});

test("a league changes freely until it is played, and then strands no player", async () => {
  await put(league({ rounds: "weekly", divisions: divisions("tin") }));
  await ok("PUT", "/v1/modes/arena", league());
  await submit("arena", "ana", 1);
  await settle();
  const refused = async (settings) => {
    expect(await refusal("PUT", "/v1/modes/arena", settings)).toEqual([409, "league_change"]);
    expect(await refusal("POST", "/v1/modes/arena/replay", settings)).toEqual([409, "league_change"]);
  };
  for (const names of [["bronze"], ["gold", "bronze"], ["tin", "bronze", "gold"]])
    await refused(league({ divisions: divisions(...names) }));
  for (const settings of [
    league({ rounds: "weekly" }),
    league({ size: 29 }),
    { league: null },
    { time_zone: "Asia/Tokyo" },
  ])
    await refused(settings);
  const grown = league({ size: 40, divisions: divisions("bronze", "silver", "gold", "star") });
  await ok("PUT", "/v1/modes/arena", grown);

  await close("arena", TODAY);
  await ok("PUT", "/v1/modes/arena", { league: null });
  await refused(league());
  await ok("PUT", "/v1/modes/arena", { league: { ...grown.league, size: 10 } });
  expect((await get("/v1/modes/arena")).league.size).toBe(10);
});

test("settings that would not fit the mode's record are refused", async () => {
  const values = Array.from({ length: 1000 }, (_, i) => `${i}`.padEnd(60, "x"));
  const seasons = Array.from({ length: 5000 }, (_, i) => season(`${i}`.padEnd(64, "s"), "01-01", "01-02"));
  const segments = ["a", "b", "c", "d"];
  await makeMode("arena", { segments, segment_rules: Object.fromEntries(segments.map((name) => [name, { values }])) });
  await ok("PUT", "/v1/modes/arena", { seasons });
  const { id } = await platform.registry.mode("arena");
  const { refusal: refused } = await platform.registry.beginReplay(id, { rules: 9, body: {}, requestedAt: 0 });
  expect(refused).toMatchObject({ status: 409, code: "mode_too_large" });
});
