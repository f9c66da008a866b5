import { expect, test } from "vitest";
import { abortAll, api, calls, makeMode, platform, scoreOf, submit } from "../../test/workerd/harness.ts";
import { callsDuring, makeArena } from "../../test/workerd/support/boards.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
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

test("redeployed with another partition count, it changes nothing until the count is set back", async () => {
  setPartitions(4);
  await makeMode("arena");
  setPartitions(8);
  await abortAll();
  expectProblem(await api("PUT", "/v1/modes/arena", { max_score: 0 }), 503, "misconfigured", "8", "4");
  setPartitions(4);
  expect(await submit("arena", "ana", 1)).toMatchObject({ accepted: true });
});
