// What competitions cost a ledger, and the cases that only a fault or a long wait brings about.
import { beforeEach, expect, test } from "vitest";
import { range } from "../../../shared/collections.ts";
import { DAY, HOUR, LEDGER } from "../../../shared/limits.ts";
import {
  abortAll,
  api,
  calls,
  destroy,
  get,
  intercept,
  jobEnd,
  listing,
  makeMode,
  now,
  ok,
  runJob,
  settle,
  submit,
  submitAll,
  until,
} from "../../../test/workerd/harness.ts";
import {
  archived,
  ban,
  close,
  gate,
  start,
  configure,
  iso,
  loseAndRestore,
  objectsOf,
  pairsOf,
  passDays,
  replay,
  voidScore,
} from "../../../test/workerd/operations/support.ts";
import { countRows, meterRows } from "../../../test/workerd/support/ledgers.ts";

beforeEach(() => configure({ partitions: 1 }));

const season = (key, from, to, more = {}) => ({
  key,
  starts_at: iso(now() + from * HOUR),
  ends_at: iso(now() + to * HOUR),
  ...more,
});
const shown = async (query, window = "all-time") => pairsOf(await listing("arena", window, query));
const players = (count, more = {}, from = 0) => range(count).map((i) => [`p${from + i}`, from + i, more]);
const divisions = [{ name: "low", promote: 1 }, { name: "high" }];

async function groupSizes(window, count) {
  const sizes = new Map();
  for (const i of range(count)) {
    const { division, group, entries } = await get(`/v1/boards/arena/${window}/league?player_id=p${i}`);
    sizes.set(`${division} ${group}`, entries.length);
  }
  return Object.fromEntries(sizes);
}

test("a score reads no row for the player's other levels: only the search for a repeat grows, by one for each block", async () => {
  await makeMode("arena", { levels: true, max_scores_per_minute: 100_000 });
  const rowsFor = async (player, levels) => {
    await submitAll(
      "arena",
      range(levels).map((i) => [player, 1, { level: `l${i}` }]),
    );
    await passDays(1);
    const rows = await meterRows(0);
    await submit("arena", player, 2, { level: "l15" });
    return rows();
  };
  const [few, many] = [await rowsFor("few", 20), await rowsFor("many", 2000)];
  expect(many.written).toBeLessThanOrEqual(few.written + 1);
  expect(few.read).toBeGreaterThan(0);
  expect(many.read).toBeLessThanOrEqual(few.read + 2000 / LEDGER.blockScores);
});

test("seating a thousand players takes one call to the counter, and waiting takes one row", async () => {
  const seasons = [season("r1", -2, -1), season("r2", -1, 5)];
  await makeMode("arena", {
    windows: [],
    seasons,
    league: { rounds: "seasons", size: 30, late_minutes: 600, divisions },
  });
  await submitAll("arena", players(1000, { ended_at: iso(now() - 1.5 * HOUR) }));
  await settle();
  expect(calls.filter(({ method }) => method === "grantSeats")).toHaveLength(1);
  await submitAll("arena", players(1000));
  await settle();
  expect(await countRows(0, "waiting")).toBe(1);
  expect((await api("GET", "/v1/boards/arena/r2/league?player_id=p0")).status).toBe(404);
  await abortAll();
  await close("arena", "r1");
  await settle();
  expect(await countRows(0, "waiting")).toBe(0);
  expect((await get("/v1/boards/arena/r2/league?player_id=p999")).division).toBe("high");
});

test("seats whose answer is lost stay empty, and a restore goes on after the last seat", async () => {
  await makeMode("arena", {
    windows: [],
    seasons: [season("r1", -1, 5)],
    league: { rounds: "seasons", size: 4, divisions },
  });
  let isLost = true;
  intercept(async (call, proceed) => {
    const answer = await proceed();
    if (call.method !== "grantSeats" || !isLost) return answer;
    isLost = false;
    throw new Error("lost");
  });
  await submitAll("arena", players(3));
  await settle();
  expect(await groupSizes("r1", 3)).toEqual({ "low 1": 1, "low 2": 2 });
  await archived();
  await loseAndRestore(2);
  await submitAll("arena", players(3, {}, 3));
  await settle();
  expect(await groupSizes("r1", 6)).toEqual({ "low 1": 1, "low 2": 4, "low 3": 1 });
});

test("attempts are counted through a limit added later, a void and a restore", async () => {
  const cup = season("cup", -1, 5);
  await makeMode("arena", { operator: "sum", seasons: [cup] });
  await submit("arena", "ana", 1, { match_id: "first" });
  await makeMode("arena", { seasons: [{ ...cup, max_attempts: 3 }] });
  const left = async () =>
    (await submit("arena", "ana", 1)).standings.find(({ window }) => window === "cup")?.attempts_left;
  expect(await left()).toBe(1);
  await voidScore("arena", "ana", "first");
  await archived();
  await loseAndRestore(2);
  expect(await left()).toBe(0);
  const late = () => submit("arena", "ana", 1, { match_id: "late" });
  expect(await late()).toMatchObject({ exhausted: ["cup"], closed: [] });
  await close("arena", "cup");
  expect(await late()).toMatchObject({ duplicate: true, exhausted: ["cup"], closed: [] });
});

test("a home that was given by a forgotten score comes back after a void, a replay and a restore", async () => {
  await makeMode("arena", { windows: ["all-time"], history_days: 1, segments: ["land"] });
  await submit("arena", "ana", 9, { segments: { land: "peru" }, ended_at: iso(now() - HOUR) });
  await submit("arena", "ana", 5, { segments: { land: "chad" } });
  await passDays(3);
  await submit("arena", "ana", 1, { match_id: "trip", segments: { land: "fiji" } });
  await replay("arena", { segment_rules: { land: { follows_player: true } } });
  const homes = async () => {
    await settle();
    return Promise.all(["peru", "chad", "fiji"].map((land) => shown(`segment=land:${land}`)));
  };
  expect(await homes()).toEqual([[], [], [["ana", 9]]]);
  await voidScore("arena", "ana", "trip");
  expect(await homes()).toEqual([[], [["ana", 9]], []]);
  await archived();
  await loseAndRestore(2);
  expect(await homes()).toEqual([[], [["ana", 9]], []]);
});

test("an emptied level stays empty of forgotten scores through a replay and a restore, and its closed window keeps them", async () => {
  await makeMode("arena", {
    levels: true,
    operator: "sum",
    windows: ["all-time"],
    history_days: 2,
    seasons: [season("cup", -1, 24 * 30)],
  });
  await submit("arena", "ana", 100, { level: "a" });
  await submit("arena", "ana", 7, { level: "ab" });
  await submit("arena", "ana", 20, { level: "a", match_id: "bugged" });
  await close("arena", "cup");
  await runJob("DELETE", "/v1/modes/arena/levels/a");
  await ok("DELETE", "/v1/modes/arena/players/ana/scores/bugged?level=a");
  await submit("arena", "ana", 1, { level: "a" });
  await passDays(40);
  await submit("arena", "ana", 2, { level: "a", ended_at: iso(now() - DAY) });
  for (const upset of [settle, () => replay("arena", {}), () => archived().then(() => loseAndRestore(2))]) {
    await upset();
    await settle();
    expect([await shown("level=a"), await shown("level=ab"), await shown("level=a", "cup")]).toEqual([
      [["ana", 3]],
      [["ana", 7]],
      [["ana", 100]],
    ]);
  }
});

test("a closing window is sent the entries that it had at its fence, whoever is banned since", async () => {
  await makeMode("arena", { windows: [], seasons: [season("cup", -1, 5)], teams: { count: null } });
  await submitAll("arena", players(3, { team: "red" }));
  await settle();
  const held = gate(({ method }) => method === "scanWindow");
  const job = await start("POST", "/v1/boards/arena/cup/close");
  await until(() => held.waiting > 0);
  await ban("arena", "p2");
  // This reads the ledger as a rebuild does.
  expect(pairsOf((await get("/v1/boards/arena/cup/friends?id=p2")).entries)).toEqual([["p2", 2]]);
  held.release();
  await jobEnd(job);
  await settle();
  expect((await get("/v1/boards/arena/cup/teams")).entries).toMatchObject([{ team_id: "red", score: 1 }]);
});

test("a score that holds only a contribution keeps no attachment", async () => {
  await makeMode("arena", { windows: ["all-time"], teams: { count: null } });
  const upload = async () => (await api("PUT", "/v1/modes/arena/players/ana/scores/old/attachment", "ghost")).status;
  await submit("arena", "ana", 1, { match_id: "old", team: "red" });
  expect(await upload()).toBe(204);
  await submit("arena", "ana", 2, { team: "blue" });
  expect([await countRows(0, "attachments"), await upload()]).toEqual([0, 409]);
});

test("a closing writes its files again if a rebuild has added its teams up meanwhile", async () => {
  await makeMode("arena", { windows: [], seasons: [season("cup", -1, 5)], teams: { count: null } });
  await submitAll("arena", players(3, { team: "red" }));
  await settle();
  const { coordinator } = await objectsOf("arena", "cup");
  const held = gate(({ method }) => method === "scanWindow");
  const job = await start("POST", "/v1/boards/arena/cup/close");
  await until(() => held.waiting > 0);
  await destroy("coordinator", coordinator);
  const before = calls.length;
  held.release();
  await jobEnd(job);
  expect(calls.slice(before).some(({ kind, method }) => kind === "shard" && method === "scan")).toBe(true);
  expect(await get("/v1/boards/arena/cup/teams/red")).toMatchObject({ rank: 1, total: 1, score: 3 });
});
