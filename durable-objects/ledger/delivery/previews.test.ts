import { runInDurableObject } from "cloudflare:test";
import { beforeEach, expect, test } from "vitest";
import { HOUR, LEDGER } from "../../../shared/limits.ts";
import {
  abortAll,
  advance,
  calls,
  get,
  intercept,
  ok,
  scoreOf,
  settle,
  stubOf,
  submit,
  until,
} from "../../../test/workerd/harness.ts";
import {
  BOARD,
  expectBoard,
  idsInLedger,
  makeArena,
  shardOf,
  useFewLedgers,
  withLimits,
} from "../../../test/workerd/support/boards.ts";

useFewLedgers();

/** Long, so that a slow machine cannot reach the next save by itself. */
const SAVE_MS = HOUR;
let players;

beforeEach(async () => {
  withLimits(LEDGER, { saveIntervalMs: SAVE_MS });
  players = idsInLedger(0, 6);
  await makeArena([[players[0], 1]], { operator: "sum" });
  // The first run of an interval is a batch, and the rest are previews.
  await advance(SAVE_MS);
  await waitFor(players[0], 1);
});

const waitFor = (player, score) => ok("POST", "/v1/scores?wait=true", scoreOf("arena", player, score));
const sent = () => calls.filter(({ kind }) => kind === "queue").map(({ args }) => args[0]);
const journalRows = async (name) =>
  runInDurableObject(
    stubOf("shard", name),
    (_shard, { storage }) => storage.sql.exec("SELECT count(*) AS n FROM journal").one().n,
  );

test("a trickle of scores shows at once, and costs the shard one row in all", async () => {
  const shard = await shardOf(players[0]);
  // Sampling a board this small would save it after every change.
  const resume = intercept((call, proceed) =>
    call.from === "coordinator" ? Promise.reject(new Error("held")) : proceed(),
  );
  const before = await journalRows(shard);
  calls.length = 0;
  for (const [i, player] of players.slice(1).entries())
    expect((await waitFor(player, 10 + i)).standings).toMatchObject([{ rank: 1 }]);
  expect(sent().map(({ preview }) => preview)).toEqual(Array(5).fill(true));
  expect(await get(`${BOARD}/players/${players[0]}`)).toMatchObject({ rank: 6 });
  expect(await journalRows(shard)).toBe(before);

  expect(await get("/v1/status")).toMatchObject({ pending: 5, lag_ms: 0 });
  await until(async () => (await get("/v1/status")).pending === 0);
  expect(await journalRows(shard)).toBe(before + 1);
  resume();
});

test("what was only previewed comes back after every object is reset", async () => {
  await waitFor(players[1], 10);
  await waitFor(players[0], 20);
  await abortAll();
  await settle();
  await expectBoard([
    [players[0], 22],
    [players[1], 10],
  ]);
});

test("a preview that is lost is made up for by the next batch, with nobody asking", async () => {
  intercept((call, proceed) => (call.kind === "queue" && call.args[0].preview ? undefined : proceed()));
  await submit("arena", players[1], 10);
  await until(() => sent().at(-1).preview);
  await advance(SAVE_MS);
  await until(async () => (await get(BOARD)).total === 2);
  await expectBoard([
    [players[0], 2],
    [players[1], 10],
  ]);
});

test("a large run is not sent twice", async () => {
  withLimits(LEDGER, { previewBytes: 10 });
  calls.length = 0;
  await waitFor(players[1], 10);
  await settle();
  expect(sent().map(({ preview }) => preview)).toEqual([undefined]);
});
