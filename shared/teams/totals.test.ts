// Team totals as a consumer reads them from the shards, and as a correction reads them from a closed board.
import { expect, test } from "vitest";
import {
  abortAll,
  calls,
  destroy,
  fail,
  get,
  makeMode,
  platform,
  settle,
  submit,
  submitAll,
  until,
} from "../../test/workerd/harness.ts";
import { ban, close, erase, objectsOf, rebuild, TODAY } from "../../test/workerd/operations/support.ts";
import { logged, useFewLedgers, withLimits } from "../../test/workerd/support/boards.ts";
import { seeded } from "../../test/workerd/support/properties.ts";
import { FinalFiles } from "../archive/final-files.ts";
import { compareBytes } from "../bytes.ts";
import { range, sum } from "../collections.ts";
import { ARCHIVE } from "../limits.ts";
import { segmentPrefix } from "../ranking/prefix.ts";
import { pack } from "../ranking/records.ts";
import { encodeKey } from "../ranking/sort-key.ts";
import { spanOf } from "../ranking/spans.ts";
import { addressOf, shardName } from "../rules/board-id.ts";
import { labelOf } from "../rules/label.ts";
import { activeRules } from "../rules/mode.ts";
import { closedTeamStanding, liveTeamTotals } from "./totals.ts";

useFewLedgers();

const AT = Date.parse("2026-10-16T11:00:00Z");
const SIZES = { empty: 0, large: 45, "small/#": 4, solo: 1 };
const TEAMS = Object.keys(SIZES);
const TIEBREAKERS = [{ name: "laps", order: "asc" }];

async function makeTeams(settings) {
  const random = seeded(1);
  const rows = TEAMS.flatMap((team) =>
    range(SIZES[team]).map((i) => [
      `${team}-${i}`,
      random(40) - 10,
      { team, tiebreakers: { laps: random(3) }, ended_at: new Date(AT + random(1e6)).toISOString() },
    ]),
  );
  await makeMode("arena", { windows: ["daily"], max_shard_entries: 16, tiebreakers: TIEBREAKERS, ...settings });
  await submitAll("arena", rows);
  await settle();
  return rows;
}

function expectedStanding(rows, team, { order = "desc", teams: { count } }) {
  const time = ([, , { ended_at }]) => Date.parse(ended_at);
  const laps = ([, , { tiebreakers }]) => tiebreakers.laps;
  const theirs = rows.filter((row) => row[2].team === team);
  theirs.sort((a, b) => (order === "asc" ? 1 : -1) * (a[1] - b[1]) || laps(a) - laps(b) || time(a) - time(b));
  if (theirs.length < (order === "asc" ? count : 1)) return undefined;
  const counted = theirs.slice(0, count ?? undefined);
  const columns = [sum(counted, (row) => row[1]), sum(counted, laps)];
  return { columns, achievedAt: Math.max(...counted.map(time)), members: theirs.length };
}

async function read(teams = TEAMS, call = (_target, work) => work()) {
  const { coordinator } = await objectsOf("arena", TODAY);
  const rules = activeRules(await platform.registry.mode("arena"));
  const address = addressOf(coordinator, (await platform.coordinator(coordinator).progress()).generation);
  const labels = teams.map((team) => labelOf({ team }));
  return liveTeamTotals(platform, address, rules, labels, call);
}

async function shardsOfTeam(team) {
  const { coordinator } = await objectsOf("arena", TODAY);
  const { parts } = spanOf((await platform.coordinator(coordinator).view()).shards, segmentPrefix(labelOf({ team })));
  return parts.map(({ id }) => shardName(coordinator, id));
}

test.each([
  { teams: { count: null } },
  { teams: { count: 3 } },
  { teams: { count: 25 } },
  { teams: { count: 4 }, order: "asc" },
])(
  "totals under %j agree with a sorted list, open and closed",
  async (settings) => {
    withLimits(ARCHIVE, { chunkBytes: 300 });
    const rows = await makeTeams(settings);
    const expected = TEAMS.map((team) => expectedStanding(rows, team, settings));
    expect((await shardsOfTeam("large")).length).toBeGreaterThan(2);
    calls.length = 0;
    const { totals, failed } = await read();
    expect(failed).toEqual([]);
    expect(totals).toEqual(
      TEAMS.map((team, i) => ({ board: `1/${TODAY}/&`, team, stamp: totals[0].stamp, standing: expected[i] })),
    );
    const shards = calls.filter(({ kind }) => kind === "shard").map(({ name }) => name);
    expect(shards).toHaveLength(new Set(shards).size);

    await close("arena", TODAY);
    await erase("large-0");
    const mode = await platform.registry.mode("arena");
    const files = new FinalFiles(platform.bucket, mode.id, TODAY);
    for (const [i, team] of TEAMS.entries())
      expect(await closedTeamStanding(files, activeRules(mode), labelOf({ team }))).toEqual(expected[i]);
  },
  60_000,
);

test("a sum past the range of a score is exact, and a team whose last member has left has no standing", async () => {
  await makeMode("arena", { windows: ["daily"], teams: { count: null } });
  await submitAll(
    "arena",
    range(3).map((i) => [`p${i}`, Number.MAX_SAFE_INTEGER, { team: "giants" }]),
  );
  await submit("arena", "ana", 5, { team: "solo" });
  await ban("arena", "ana");
  await settle();
  const { totals } = await read(["giants", "solo"]);
  expect(totals.map(({ standing }) => standing?.columns)).toEqual([["27021597764222973"], undefined]);
});

test("a member who is in two shards for a moment counts once among the best", async () => {
  const settings = { teams: { count: 25 } };
  const rows = await makeTeams(settings);
  const [player, score] = rows.toSorted((a, b) => b[1] - a[1]).find((row) => row[2].team === "large");
  const rules = activeRules(await platform.registry.mode("arena"));
  const { coordinator } = await objectsOf("arena", TODAY);
  const old = segmentPrefix("+large") + encodeKey(rules, [score - 12, 0], AT, player);
  const { id } = (await platform.coordinator(coordinator).view()).shards.findLast(({ low }) => low <= old);
  await platform
    .shard(shardName(coordinator, id))
    .apply([{ ledger: 99, version: 1, watermark: 0, changes: pack(old, "") }]);
  expect((await read(["large"])).totals[0].standing).toEqual(expectedStanding(rows, "large", settings));
});

test("stamps rise through resets, a rebuild and the loss of the coordinator, and a dead shard fails only its teams", async () => {
  await makeTeams({ teams: { count: null } });
  const stamps = [];
  const stamp = async () => stamps.push((await read()).totals[0].stamp);
  await stamp();
  await stamp();
  await abortAll();
  await stamp();
  await rebuild("arena", TODAY);
  await settle();
  await stamp();
  await destroy("coordinator", (await objectsOf("arena", TODAY)).coordinator);
  await objectsOf("arena", TODAY);
  await until(() => logged("rebuild_done").length === 2);
  await settle();
  await stamp();
  expect([...new Set(stamps)].sort(compareBytes)).toEqual(stamps);

  const [, dead] = await shardsOfTeam("large");
  fail(({ name }) => name === dead);
  const { totals, failed } = await read();
  expect([totals.map(({ team }) => team), failed]).toEqual([["empty", "small/#", "solo"], ["+large"]]);
});

const shownScores = async () =>
  Object.fromEntries(
    (await get(`/v1/boards/arena/${TODAY}/teams`)).entries.map(({ team_id, score }) => [team_id, score]),
  );

test("a slow reading of a team that spans shards never replaces one that began later", async () => {
  const rows = await makeTeams({ teams: { count: null } });
  const shards = await shardsOfTeam("large");
  const held = Promise.withResolvers();
  let answered = 0;
  const slow = read(["large"], async ({ name }, work) => {
    if (name === shards.at(-1)) await held.promise;
    return work().finally(() => answered++);
  });
  // The coordinator and every shard but the last.
  await until(() => answered === shards.length);
  // The first changes the team in a shard that has been read. The others change the shard that has not, but not the team.
  await submit("arena", "star", 1000, { team: "large", tiebreakers: { laps: 0 } });
  for (const i of range(3)) await submit("arena", `late-${i}`, 1, { team: "large!", tiebreakers: { laps: 0 } });
  await settle();
  const [later] = (await read(["large"])).totals;
  held.resolve();
  const [earlier] = (await slow).totals;
  const before = sum(rows, (row) => (row[2].team === "large" ? row[1] : 0));
  expect([earlier, later].map(({ standing }) => standing.columns[0])).toEqual([before, before + 1000]);
  expect(earlier.stamp < later.stamp).toBe(true);
});

test("a rebuild never shows part of a team, and scores that come while a shard is lost are counted", async () => {
  await makeTeams({ teams: { count: null } });
  const before = await shownScores();
  calls.length = 0;
  await rebuild("arena", TODAY);
  await settle();
  const given = calls.filter(({ method }) => method === "setTeams").flatMap(({ args: [, totals] }) => totals);
  expect(given.filter(({ team, standing }) => standing?.members !== SIZES[team])).toEqual([]);

  await destroy("shard", (await shardsOfTeam("large"))[1]);
  await submit("arena", "star", 1000, { team: "large", tiebreakers: { laps: 0 } });
  await ban("arena", "solo-0");
  await until(() => logged("rebuild_done").length === 2);
  await settle();
  expect(await shownScores()).toEqual({ large: before.large + 1000, "small/#": before["small/#"] });
});
