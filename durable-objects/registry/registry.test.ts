import { expect, test } from "vitest";
import { abortAll, api, calls, get, newIsolate, platform, scoreOf, submit } from "../../test/workerd/harness.ts";
import { callsDuring, makeArena } from "../../test/workerd/support/boards.ts";
import { setPartitions } from "../../test/workerd/support/watch.ts";
import { Services } from "../../workers/services.ts";

test("a board's shard numbers are never handed out twice, also after a reset", async () => {
  await makeArena([["ana", 1]]);
  const board = calls.find(({ kind }) => kind === "coordinator").name;
  const first = await platform.registry.reserveNumbers(board, 3);
  await abortAll();
  expect(first).toBeGreaterThan((await platform.coordinator(board).view()).shards.at(-1).id);
  expect(await platform.registry.reserveNumbers(board, 1)).toBeGreaterThanOrEqual(first + 3);
});

test("it sits on no warm submission", async () => {
  await makeArena([["ana", 1]]);
  const time = platform.now();
  const services = new Services({ ...platform, now: () => time });
  const post = () => api("POST", "/v1/scores", scoreOf("arena", "ana", 1), { services });
  await post();
  expect((await callsDuring(post)).map(({ kind }) => kind)).toEqual(["ledger"]);
});

test("redeployed with another partition count, it keeps the ledgers that it has", async () => {
  setPartitions(4);
  await makeArena([["ana", 1]], { operator: "sum" });
  setPartitions(8);
  await abortAll();
  newIsolate();
  expect(await submit("arena", "ana", 2)).toMatchObject({ standings: [{ score: 3 }] });
  expect(await get("/v1/status")).toMatchObject({ partitions: 4, healthy: true });
});
