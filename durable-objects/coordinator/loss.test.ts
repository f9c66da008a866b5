import { expect, test } from "vitest";
import {
  advance,
  api,
  calls,
  destroy,
  fail,
  get,
  newIsolate,
  platform,
  runJob,
  settle,
  submit,
  until,
} from "../../test/workerd/harness.ts";
import {
  BOARD,
  deliver,
  expectBoard,
  holdQueue,
  ladder,
  logged,
  makeArena,
  shardOf,
  useFewLedgers,
} from "../../test/workerd/support/boards.ts";

useFewLedgers();

const ROWS = ladder(40);
const makeBoard = () => makeArena(ROWS, { max_shard_entries: 16 });
const rebuilt = () => until(() => logged("rebuild_done").length > 0).then(settle);

test("moved from a shard still in the map makes a write start a rebuild", async () => {
  await makeBoard();
  await destroy("shard", await shardOf("p020"));
  await submit("arena", "ana", 205);
  await rebuilt();
  expect(logged("shard_lost")).toHaveLength(1);
  await expectBoard([...ROWS, ["ana", 205]]);
});

test("a read that meets a lost shard says it is not exact, and starts the rebuild too", async () => {
  await makeBoard();
  await destroy("shard", await shardOf("p020"));
  expect(await get(`${BOARD}/players/p020`)).toMatchObject({ rank: 20, approximate: true });
  await rebuilt();
  await expectBoard(ROWS);
});

test("a lost coordinator never passes for an empty board, and is rebuilt", async () => {
  await makeBoard();
  await destroy("coordinator", calls.find(({ kind }) => kind === "coordinator").name);
  newIsolate();
  const reply = await api("GET", `${BOARD}/top`);
  expect([reply.status, reply.headers.get("retry-after")]).toEqual([503, "1"]);
  await rebuilt();
  await expectBoard(ROWS);
});

test("a change for a retired generation counts as applied", async () => {
  await makeBoard();
  const { held, release } = holdQueue();
  await submit("arena", "ana", 205);
  await until(() => held.length > 0);
  release();
  await runJob("POST", `${BOARD}/rebuild`);
  const from = calls.length;
  await deliver(held[0]);
  const [[receipt]] = calls.slice(from).find(({ method }) => method === "confirm").args;
  expect(receipt).toMatchObject({ last: held[0].last, failed: [] });
  await expectBoard([...ROWS, ["ana", 205]]);
});

test("a change for an abandoned generation counts as applied, even before the rebuild can start", async () => {
  await makeBoard();
  await destroy("shard", await shardOf("p020"));
  const resume = fail(({ method }) => method === "reserveNumbers");
  await submit("arena", "ana", 205);
  await until(async () => (await get("/v1/status")).pending === 0);
  await advance(1000);
  expect(await get(`${BOARD}/top?limit=3`)).toMatchObject({ stale: true });
  resume();
  await rebuilt();
  await expectBoard([...ROWS, ["ana", 205]]);
});

test("an old report cannot take a count back", async () => {
  await makeArena([["ana", 1]]);
  const { name, args } = calls.find(({ method }) => method === "report");
  await submit("arena", "bo", 2);
  await settle();
  await platform.coordinator(name).report(...args);
  expect((await platform.coordinator(name).view()).shards).toMatchObject([{ count: 2 }]);
});
