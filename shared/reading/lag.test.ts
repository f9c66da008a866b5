// What readers see in the moments when the boards are behind the ledgers.
import { expect, test } from "vitest";
import { advance, calls, fail, get, makeMode, submit, until } from "../../test/workerd/harness.ts";
import { BOARD, ladder, makeArena, shardOf, useFewLedgers } from "../../test/workerd/support/boards.ts";

useFewLedgers();

test("a player who has dropped is not ranked behind their own old entry in a shard that is down", async () => {
  await makeArena(ladder(40), { max_shard_entries: 16, operator: "sum" });
  const old = await shardOf("p002");
  fail(({ name }) => name === old);
  await submit("arena", "p002", -385);
  await until(async () => (await get("/v1/status")).parked > 0);
  await advance(1000);
  expect(await get(`${BOARD}/players/p002?around=2`)).toMatchObject({ score: 5, rank: 40, total: 40 });
});

test("the histogram keeps a shard's entries from its split until the new shards are sampled", async () => {
  await makeArena(ladder(40));
  await makeMode("arena", { max_shard_entries: 16 });
  fail(({ method }) => method === "sample");
  await submit("arena", "p001", 999);
  await until(() => calls.some(({ method }) => method === "retire"));
  await advance(1000);
  expect(await get(`${BOARD}/rank?score=85&approximate=true`)).toMatchObject({ rank: 33, total: 40 });
  expect(await get(`${BOARD}/histogram`)).toMatchObject({ total: 40 });
});
