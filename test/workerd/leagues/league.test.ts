import { expect, test } from "vitest";
import { range } from "../../../shared/collections.ts";
import { api, get, makeMode, ok, outlastSettings, settle, submit, submitAll } from "../harness.ts";
import { ban, close, erase, rebuild, refusal, replay, unban, verify, voidScore } from "../operations/support.ts";
import { holdQueue, noDirect } from "../support/boards.ts";
import { makeKey, signed, tokenFor } from "../support/callers.ts";
import {
  divisionOf,
  groupReply,
  groupsOf,
  idsOf,
  inRound,
  makeLeague,
  nextOf,
  play,
  seatsOf,
  SILVER,
  zonesOf,
} from "./support.ts";

const setDivision = (player: string, division: string) =>
  ok("PUT", `/v1/modes/duo/players/${player}/league`, { division });

test("over three rounds, groups fill one at a time and each player moves as their zone said", async () => {
  await makeLeague();
  const players = idsOf(18);
  let expected = Object.fromEntries(players.map((player) => [player, "bronze"]));
  for (const round of [1, 2, 3]) {
    await play(round, round === 2 ? players.toReversed() : players);
    const groups = await groupsOf(round, players);
    expect(seatsOf(groups)).toEqual(expected);
    for (const [, theirs] of Map.groupBy(groups, ({ division }) => division)) {
      const sizes = theirs.sort((a, b) => a.group - b.group).map(({ entries }) => entries.length);
      expect(sizes.slice(0, -1)).toEqual(range(sizes.length - 1).map(() => 4));
    }
    expected = nextOf(groups);
    for (const { division, entries } of groups) {
      expect(entries.map(({ rank }) => rank)).toEqual(range(entries.length).map((i) => i + 1));
      for (const { player_id, zone } of entries) expect(zone === "stay").toBe(expected[player_id] === division);
    }
    await close("duo", `r${round}`);
    expect(await groupsOf(round, players)).toEqual(groups);
  }
  for (const player of players) expect(await divisionOf(player)).toBe(expected[player]);
  expect(Object.values(expected)).toContain("gold");
});

test("players who share a rank are zoned by position, and a group has no tiers", async () => {
  await makeLeague({}, { ties: "dense", tiers: [{ name: "all" }] });
  await submitAll(
    "duo",
    [9, 5, 5, 1].map((score, i) => [`p${i}`, score, inRound(1)]),
  );
  await settle();
  const { entries } = (await groupReply(1, "p0")).body;
  expect(entries.map(({ rank, zone, tier }) => [rank, zone, tier])).toEqual([
    [1, "promote", undefined],
    [2, "promote", undefined],
    [2, "stay", undefined],
    [3, "stay", undefined],
  ]);
});

test("a player's newest score shows in their group before the board has it", async () => {
  await makeLeague();
  await play(1, idsOf(3));
  await settle();
  noDirect();
  holdQueue();
  await submit("duo", "p0", 99, inRound(1));
  expect(await zonesOf(1, "p0")).toEqual([
    ["p0", "promote"],
    ["p2", "promote"],
    ["p1", "stay"],
  ]);
});

test("a player waits for their seat, without being pending, until the earlier round closes", async () => {
  await makeLeague();
  await play(1, idsOf(4));
  await settle();
  await play(2, idsOf(4));
  await settle();
  expect((await groupReply(2, "p3")).body.code).toBe("not_ranked");
  expect((await get("/v1/boards/duo/r2/players/p3")).rank).toBe(1);
  await close("duo", "r1");
  expect(seatsOf(await groupsOf(2, idsOf(4)))).toEqual({ p0: "bronze", p1: "bronze", p2: SILVER, p3: SILVER });
});

test.for([true, false])("with demote_idle %s, a round with no score", async (demote_idle) => {
  await makeLeague({ demote_idle });
  await play(1, idsOf(2));
  await close("duo", "r1");
  await play(2, ["p0"]);
  await close("duo", "r2");
  const expected = { p0: "gold", p1: demote_idle ? "bronze" : SILVER };
  expect({ p0: await divisionOf("p0"), p1: await divisionOf("p1") }).toEqual(expected);
  await play(3, idsOf(2));
  expect(seatsOf(await groupsOf(3, idsOf(2)))).toEqual(expected);
});

test("a division that is set holds for the next seat, and leaves the present one", async () => {
  await makeLeague();
  expect(await divisionOf("stranger")).toBe("bronze");
  await setDivision("p0", "gold");
  await play(1, idsOf(2));
  await settle();
  await setDivision("p1", "gold");
  expect(seatsOf(await groupsOf(1, idsOf(2)))).toEqual({ p0: "gold", p1: "bronze" });
  await close("duo", "r1");
  await play(2, idsOf(2));
  expect(seatsOf(await groupsOf(2, idsOf(2)))).toEqual({ p0: "gold", p1: "gold" });
});

test("a league that is added during a round seats those who have played", async () => {
  await makeLeague({}, { league: null });
  await play(3, ["p0", "p1"]);
  await settle();
  await makeLeague();
  await outlastSettings();
  expect(await groupsOf(3, ["p0", "p1"])).toHaveLength(1);
});

test("with demote_idle, a round that has ended costs a division only once it has closed", async () => {
  await makeLeague({ demote_idle: true });
  await play(1, ["p0"]);
  await close("duo", "r1");
  expect(await divisionOf("p0")).toBe(SILVER);
  await close("duo", "r2");
  expect(await divisionOf("p0")).toBe("bronze");
});

test("a banned player leaves their group, and those below move up", async () => {
  await makeLeague();
  await play(1, idsOf(4));
  await settle();
  await ban("duo", "p3");
  await settle();
  expect((await groupReply(1, "p3")).body.code).toBe("not_ranked");
  await close("duo", "r1");
  expect(await Promise.all(idsOf(4).map(divisionOf))).toEqual(["bronze", SILVER, SILVER, "bronze"]);

  await unban("duo", "p3");
  await settle();
  expect(await zonesOf(1, "p3")).toEqual([
    ["p3", "stay"],
    ["p2", "promote"],
    ["p1", "promote"],
    ["p0", "stay"],
  ]);
  expect(await divisionOf("p3")).toBe("bronze");
});

test("a ban, a void and an erasure revise a closed group, and its zones still say who moved", async () => {
  await makeLeague();
  await play(1, idsOf(4));
  await submit("duo", "p2", 1, inRound(1));
  await close("duo", "r1");
  await ban("duo", "p3");
  await voidScore("duo", "p2", "r1");
  await erase("p1");
  await settle();
  expect(await zonesOf(1, "p0")).toEqual([
    [null, "stay"],
    ["p0", "stay"],
    ["p2", "promote"],
  ]);
  expect([await divisionOf("p0"), await divisionOf("p2")]).toEqual(["bronze", SILVER]);
  for (const gone of ["p1", "p3"]) expect((await groupReply(1, gone)).body.code).toBe("not_ranked");
});

test("a rebuild and a replay keep every seat", async () => {
  await makeLeague();
  await play(3, idsOf(6));
  const groups = await groupsOf(3, idsOf(6));
  await rebuild("duo", "r3");
  expect(await groupsOf(3, idsOf(6))).toEqual(groups);
  await replay("duo", { order: "asc" });
  const members = (list: any[]) => list.map(({ entries }) => entries.map(({ player_id }) => player_id));
  expect(members(await groupsOf(3, idsOf(6)))).toEqual(members(groups).map((ids) => ids.toReversed()));
  expect(await verify("duo", "r3")).toMatchObject({ differences: 0 });
});

test("a closed round keeps the league that it closed with", async () => {
  await makeLeague();
  await play(1, idsOf(3));
  await close("duo", "r1");
  const zones = await zonesOf(1, "p0");
  await makeLeague({ divisions: [{ name: "bronze", promote: 1 }, { name: SILVER }, { name: "gold" }] });
  await outlastSettings();
  expect(await zonesOf(1, "p0")).toEqual(zones);
  expect(zones[1]).toEqual(["p1", "promote"]);
});

test("who may read a group and set a division, and what is refused", async () => {
  await makeLeague({}, { visibility: "private", windows: ["all-time"] });
  await makeMode("plain");
  await play(3, ["p0"]);
  await settle();
  const token = await tokenFor(undefined, "p0");
  expect((await get("/v1/boards/duo/r3/league", token)).entries).toMatchObject([{ player_id: "p0" }]);
  expect((await groupReply(3, "p0", { token: null })).status).toBe(401);
  const path = "/v1/modes/duo/players/p0/league";
  expect((await api("GET", path, undefined, { token: null })).status).toBe(401);
  expect((await api("PUT", path, { division: "gold" }, token)).status).toBe(403);
  for (const [fields, status] of [
    [{ scopes: ["read"] }, 403],
    [{ modes: ["plain"] }, 403],
    [{ scopes: ["submit"] }, 200],
  ] as const)
    expect((await signed(await makeKey(fields), "PUT", path, { division: "gold" })).status).toBe(status);

  expect(await refusal("PUT", path, { division: "tin" })).toEqual([400, "unknown_division"]);
  expect(await refusal("GET", "/v1/boards/duo/r3/league")).toEqual([400, "missing_field"]);
  expect(await refusal("GET", "/v1/boards/duo/r9/league?player_id=p0")).toEqual([404, "unknown_window"]);
  expect(await refusal("GET", "/v1/boards/duo/all-time/league?player_id=p0")).toEqual([404, "no_league"]);
  await close("duo", "all-time");
  expect(await refusal("GET", "/v1/boards/duo/all-time/league?player_id=p0")).toEqual([404, "no_league"]);
  expect(await refusal("GET", "/v1/modes/plain/players/p0/league")).toEqual([404, "no_league"]);
});
