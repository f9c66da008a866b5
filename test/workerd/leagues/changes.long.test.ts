import { expect, test } from "vitest";
import { range } from "../../../shared/collections.ts";
import { ARCHIVE } from "../../../shared/limits.ts";
import { REWARD_CHANGES } from "../../../shared/limits/rewards.ts";
import { api, calls, get, makeMode, newIsolate, ok, settle, submitAll, until } from "../harness.ts";
import {
  ban,
  close,
  crowd,
  erase,
  exported,
  gate,
  loseAndRestore,
  refusal,
  TODAY,
  unban,
  voidScore,
} from "../operations/support.ts";
import { withLimits } from "../support/boards.ts";
import { seeded } from "../support/properties.ts";
import { groupReply, groupsOf, idsOf, inRound, makeLeague, pagesOf, play, SILVER } from "./support.ts";

const changesOf = async (board: string, query: string) =>
  (await pagesOf(`${board}/changes?${query}`, "changes")).flat();
const byPlayer = ([a]: any[], [b]: any[]) => a.localeCompare(b);
const brief = (changes: any[]) =>
  changes.map(({ player_id, before, after }) => [player_id, before, after]).sort(byPlayer);

test("a ban's changes name who lost and gained, with their claims, and read only the chunks that matter", async () => {
  withLimits(ARCHIVE, { chunkBytes: 400 });
  const rewards = [
    { window: "daily", top: 1, reward: { gems: 100 } },
    { window: "daily", top: 2, reward: { gems: 10, hat: true } },
    { window: "daily", top: 100, reward: { hat: true, gems: 10 } },
  ];
  await makeMode("prize", { windows: ["daily"], rewards });
  await submitAll(
    "prize",
    crowd(400).map(([player, score]) => [player, score, { name: player.toUpperCase() }]),
  );
  await close("prize", TODAY);
  const board = `/v1/boards/prize/${TODAY}`;
  await ok("POST", `${board}/players/p399/claim`, { claim_id: "paid" });
  await ban("prize", "p399");
  await settle();
  newIsolate();
  calls.length = 0;
  expect(await changesOf(board, "from=1&to=2")).toEqual([
    { player_id: "p399", name: "P399", before: { gems: 100 }, after: null, claim_id: "paid" },
    { player_id: "p398", name: "P398", before: rewards[1].reward, after: { gems: 100 } },
    { player_id: "p299", name: "P299", before: null, after: rewards[2].reward },
  ]);
  expect(calls.filter(({ kind, args }) => kind === "bucket" && `${args[0]}`.includes("/chunks/"))).toHaveLength(3);
  expect(await changesOf(board, "from=2&to=2")).toEqual([]);
  expect(await refusal("GET", `${board}/changes?from=1&to=3`)).toEqual([404, "unknown_revision"]);
  expect(await refusal("GET", `${board}/changes?from=1`)).toEqual([400, "missing_field"]);
  expect(await refusal("GET", `${board}/changes?from=0&to=1`)).toEqual([400, "invalid_field"]);
});

test("each level has changes of its own", async () => {
  await makeMode("prize", { windows: ["daily"], levels: true, rewards: [{ window: "daily", top: 1, reward: {} }] });
  await submitAll("prize", [...crowd(3, { level: "a/b" }), ...crowd(2, { level: "c" })]);
  await close("prize", TODAY);
  await ban("prize", "p2");
  await settle();
  const board = `/v1/boards/prize/${TODAY}`;
  expect(brief(await changesOf(board, "from=1&to=2&level=a/b"))).toEqual([
    ["p1", null, {}],
    ["p2", {}, null],
  ]);
  expect(await refusal("GET", `${board}/changes?from=1&to=2&level=c`)).toEqual([404, "unknown_revision"]);
});

const ROWS = [
  { top: 2 },
  { division: SILVER, top: 1 },
  { top_percent: 25 },
  { division: "bronze", top_percent: 50 },
  { top: 20, top_percent: 60 },
  { division: SILVER },
].map((bounds: any, row) => ({ window: "r1", ...bounds, reward: { row } }));

/** By player, from a revision's whole listing. */
function rewardsIn(players: string[], groups: any[]) {
  const isWithin = ({ top = Infinity, top_percent = 100 }, player: string, list: string[]) =>
    list.indexOf(player) + 1 <= Math.min(top, (list.length * top_percent) / 100);
  const rewardOf = (player: string) => {
    const { division, entries } = groups.find((one) => one.entries.some(({ player_id }) => player_id === player));
    const members = players.filter((id) => entries.some(({ player_id }) => player_id === id));
    return ROWS.find((row) =>
      row.division ? row.division === division && isWithin(row, player, members) : isWithin(row, player, players),
    )?.reward;
  };
  return new Map(players.map((player) => [player, rewardOf(player)]));
}

test.for([1, 2, 3])("between any two revisions, the changes are those of the full listings (seed %i)", async (seed) => {
  const pick = seeded(seed);
  withLimits(ARCHIVE, { chunkBytes: 200 });
  await makeLeague({}, { rewards: ROWS, operator: "sum" });
  const players = idsOf(30);
  for (const player of players.slice(0, 12))
    await ok("PUT", `/v1/modes/duo/players/${player}/league`, { division: SILVER });
  for (const match_id of ["a", "b"])
    await submitAll(
      "duo",
      players.map((player) => [player, 1 + pick(12), inRound(1, { match_id })]),
    );
  const groups = await groupsOf(1, players);
  await ban("duo", "p0");
  await close("duo", "r1");

  const top = async () => (await get("/v1/boards/duo/r1/top?limit=14")).entries[pick(14)].player_id;
  const banned: string[] = [];
  const banOne = async () => ban("duo", (banned[banned.length] = await top()));
  const steps = [
    banOne,
    async () => voidScore("duo", await top(), "a"),
    () => unban("duo", "p0"),
    async () => [await banOne(), await voidScore("duo", await top(), "b")],
    () => unban("duo", banned[1]),
  ];
  for (const step of steps) await step().then(settle);
  const { revision } = await get("/v1/boards/duo/r1");
  expect(revision).toBeGreaterThan(4);
  const listings = await Promise.all(range(revision).map((i) => exported("duo", "r1", `&revision=${i + 1}`)));
  const rewards = listings.map((rows) =>
    rewardsIn(
      rows.map(({ player_id }) => player_id),
      groups,
    ),
  );
  for (const player of players) {
    const [result] = (await get(`/v1/players/${player}/results`)).results;
    expect(result?.reward, player).toEqual(rewards.at(-1).get(player));
  }

  // Their groups can then be found only from the files.
  await erase(banned[0]);
  withLimits(REWARD_CHANGES, { budget: [3200, 210, 450][seed - 1] });
  for (const [from, before] of rewards.entries()) {
    for (const [to, after] of rewards.entries()) {
      const expected = players
        .filter((player) => player !== banned[0] && before.get(player) !== after.get(player))
        .map((player) => [player, before.get(player) ?? null, after.get(player) ?? null]);
      const query = `from=${from + 1}&to=${to + 1}&limit=${seed * 2}`;
      expect(brief(await changesOf("/v1/boards/duo/r1", query)), query).toEqual(expected.sort(byPlayer));
    }
  }
});

test("while a revision has yet to reach a group, its changes are refused for a moment", async () => {
  await makeLeague({}, { rewards: [{ window: "r1", division: "bronze", top: 1, reward: {} }] });
  await play(1, idsOf(3));
  await close("duo", "r1");
  const held = gate(({ method, args }) => method === "put" && `${args[0]}`.includes("/boards/^"));
  await ban("duo", "p2");
  const read = () => api("GET", "/v1/boards/duo/r1/changes?from=1&to=2");
  await until(async () => held.waiting > 0 && (await read()).status !== 404);
  expect((await read()).body.code).toBe("revision_under_way");
  held.release();
  await settle();
  expect(brief((await read()).body.changes)).toEqual([
    ["p1", null, {}],
    ["p2", {}, null],
  ]);
});

test.each(["as it was", "restored"])(
  "a void that is lifted rounds later gives the player their seat back, %s",
  async (how) => {
    await makeLeague();
    await play(1, idsOf(3));
    await settle();
    await voidScore("duo", "p2", "r1");
    for (const round of [1, 2, 3]) {
      await close("duo", `r${round}`);
      if (round < 3) await play(round + 1, idsOf(3));
      await settle();
    }
    if (how === "restored") await loseAndRestore(2);
    await ok("POST", "/v1/modes/duo/players/p2/scores/r1/restore");
    await settle();
    const { entries } = (await groupReply(1, "p0")).body;
    expect(entries.map(({ player_id }) => player_id)).toEqual(["p2", "p1", "p0"]);
  },
);
