// Live views of a league's group and of the teams.
import { evictDurableObject } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { LeagueMessage, TeamsMessage } from "../../../shared/api/live.ts";
import { DAY, LIVE, WATCH } from "../../../shared/limits.ts";
import { advance, api, calls, get, makeMode, now, ok, runJob, settle, stubOf, submit, submitAll } from "../harness.ts";
import { useFewLedgers, withLimits } from "../support/boards.ts";
import { expectProblem } from "../support/replies.ts";
import { calm, hubCalls, hubsCalled, ladder, playersOf, told, watch } from "./viewers.ts";

useFewLedgers();

describe("league=true", () => {
  const ROUND = "arena/daily-2026-10-16";
  const divisions = [
    { name: "bronze #1/2", promote: 1 },
    { name: "silver", demote: 1 },
  ];
  const follow = (player: string, more = "") => watch(`league=true&player_id=${player}${more}`, ROUND);
  const groupOf = (player: string) => get(`/v1/boards/${ROUND}/league?player_id=${player}`);

  async function makeLeague(players: number, size = 4) {
    await makeMode("arena", { visibility: "public", windows: ["daily"], league: { rounds: "daily", size, divisions } });
    await submitAll("arena", ladder(players));
    await settle();
  }

  test("a group's viewers share a hub, and see what the league's route gives", async () => {
    await makeLeague(3);
    const [first, last] = [await follow("p0"), await follow("p2", "&limit=2&around=1")];
    expect(hubsCalled()).toHaveLength(1);
    expect(LeagueMessage.parse(last.messages[0])).toEqual(last.messages[0]);
    expect(last.view.league).toEqual(await groupOf("p2"));
    expect([playersOf(last.view.top), playersOf(last.view.player.above)]).toEqual(["p0,p1", "p1"]);

    await submit("arena", "p2", 99);
    await told(() => last.view.player.rank === 1 && first.view.player.rank === 2);
    expect([last.view.player.zone, first.view.player.zone]).toEqual(["promote", "stay"]);
    expect(first.view.league).toEqual(await groupOf("p0"));
    expect(hubCalls("ledger")).toEqual([]);

    await ok("DELETE", "/v1/boards/arena/players/p2");
    await told(() => last.view.league === null && first.view.league.entries.length === 2);
  });

  test("a group is shown whole, past the most that a top has", async () => {
    await makeLeague(150, 200);
    const { view } = await follow("p149");
    expect([view.league.entries.length, view.player.rank]).toEqual([150, 150]);
  });

  test.for([0, 2])("a viewer with no seat, beside %i players, is told of it and follows the group", async (others) => {
    await makeLeague(others);
    const { messages, view } = await follow("ana");
    expect(messages).toEqual([{ type: "snapshot", top: [], player: null, league: null }]);
    const sleep = async () => {
      await calm();
      await evictDurableObject(stubOf("hub", hubsCalled()[0]));
    };
    await sleep();
    await submit("arena", "ana", 5);
    await told(() => view.league);
    await sleep();
    await submit("arena", "bo", 99);
    await told(() => view.player.rank === others + 2);
    expect(view.league).toEqual(await groupOf("ana"));
    expect(hubsCalled().join()).not.toContain("ana");
  });

  test("other groups' scores, and time, cost seated and waiting viewers nothing", async () => {
    await makeLeague(4);
    await Promise.all([follow("p0"), follow("ana")]);
    await calm();
    const before = calls.length;
    await submit("arena", "bo", 99);
    await calm();
    await advance(LIVE.checkMs / 2);
    expect(calls.slice(before).filter(({ from, kind }) => from === "hub" || kind === "hub")).toEqual([]);
  });

  test("a hub whose watch a ledger has no room for polls for the seat", async () => {
    withLimits(WATCH, { count: 0 });
    await makeLeague(1);
    const { view } = await follow("ana");
    await submit("arena", "ana", 5);
    await told(() => view.league);
  });

  test("a closed round shows its final groups and their revisions", async () => {
    await makeLeague(2);
    const waited = await follow("ana");
    await submit("arena", "ana", 5);
    await told(() => waited.view.league);
    const seated = await follow("ana");
    await runJob("POST", `/v1/boards/${ROUND}/close`);
    const late = await follow("ana");
    await ok("DELETE", "/v1/boards/arena/players/p1");
    await settle();
    await told(() => [waited, seated, late].every(({ view }) => view.league.entries.length === 2));
    for (const { view } of [waited, seated, late]) expect(view.league).toEqual(await groupOf("ana"));
    expect((await follow("nobody")).view.league).toBeNull();
  });

  test("a waiting viewer is seated once the round before has closed, in their new division", async () => {
    await makeLeague(2);
    await advance(DAY - (now() % DAY));
    const { view } = await watch("league=true&player_id=p0", "arena/daily-2026-10-17");
    await submit("arena", "p0", 1);
    await calm();
    expect(view.league).toBeNull();
    await runJob("POST", `/v1/boards/${ROUND}/close`);
    await told(() => view.league);
    expect(view.league).toMatchObject({ division: "silver", group: 1, entries: [{ player_id: "p0" }] });
  });

  test("a token follows its own player", async () => {
    await makeLeague(2);
    const { token } = await ok("POST", "/v1/players/p1/token");
    expect((await watch(`league=true&token=${token}`, ROUND)).view.player).toMatchObject({ player_id: "p1", rank: 2 });
  });
});

describe("teams=true", () => {
  const TEAMS = "/v1/boards/arena/all-time/teams";

  test("the top and a followed team are as the teams' routes give them, through a rename and a close", async () => {
    await makeMode("arena", { visibility: "public", levels: true, teams: { count: null } });
    const level = "a/b";
    await submit("arena", "ana", 5, { level, team: "red" });
    await settle();
    const { messages, view } = await watch("teams=true&team_id=blue&level=a/b");
    const top = [{ rank: 1, team_id: "red", name: null, score: 5, members: 1 }];
    expect(messages).toEqual([{ type: "snapshot", top, team: null }]);

    for (const player of ["bo", "cy"]) await submit("arena", player, 3, { level, team: "blue" });
    await ok("PUT", "/v1/teams/red", { name: "Reds" });
    await told(() => view.team?.score === 6 && view.team.below[0]?.name);
    await runJob("POST", "/v1/boards/arena/all-time/close");
    await calm();
    expect(view.top).toEqual((await get(`${TEAMS}?level=a/b`)).entries);
    expect(await get(`${TEAMS}/blue?level=a/b`)).toMatchObject({ ...view.team, as_of: expect.any(String) });
    for (const message of messages) expect(TeamsMessage.parse(message)).toEqual(message);
  });

  test("a replay that turns teams off ends the view", async () => {
    await makeMode("arena", { visibility: "public", teams: { count: null } });
    await submit("arena", "ana", 5, { team: "red" });
    await settle();
    const viewer = await watch("teams=true");
    await runJob("POST", "/v1/modes/arena/replay", { teams: null });
    expect(await told(() => viewer.ending)).toMatchObject({ code: 4404 });
  });
});

test("a view that the mode lacks, or that mixes two, is refused", async () => {
  await makeMode("arena");
  const refusals = {
    "league=true": [400, "missing_field", "player_id"],
    "league=true&player_id=a": [404, "no_league"],
    "teams=true": [404, "no_teams"],
    "teams=true&league=true": [400, "invalid_field", "not both"],
    "teams=true&player_id=a": [400, "invalid_field", "team_id"],
    "teams=true&segment=a:b": [400, "invalid_field", "segment"],
    "team_id=a": [400, "invalid_field", "teams=true"],
  };
  for (const [query, refusal] of Object.entries(refusals))
    expectProblem(await api("GET", `/v1/boards/arena/all-time/live?${query}`), ...refusal);
});
