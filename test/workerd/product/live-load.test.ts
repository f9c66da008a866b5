// What viewers cost, by counting the calls that hubs make.
import { expect, test } from "vitest";
import { LIVE } from "../../../shared/limits.ts";
import { advance, calls, makeMode, settle, submit, submitAll, until } from "../harness.ts";
import { hubCalls, hubsCalled, ladder, polls, watch } from "./viewers.ts";

async function arena() {
  await makeMode("arena", { visibility: "public" });
  await submitAll("arena", ladder(60));
  await settle();
}

async function crowd(count: number, queryOf: (i: number) => string) {
  const viewers = [];
  for (let at = 0; at < count; at += 50)
    viewers.push(
      ...(await Promise.all(Array.from({ length: Math.min(50, count - at) }, (_, i) => watch(queryOf(at + i))))),
    );
  return viewers;
}

/** The hubs' calls to shards and ledgers while one new leader reaches every viewer. */
async function costOfChange(viewers: { view: any }[], score: number) {
  await polls(1);
  calls.length = 0;
  await submit("arena", `leader-${score}`, score);
  await until(() => viewers.every(({ view }) => view.top[0].score === score));
  await polls(1);
  return { shard: hubCalls("shard").length, ledger: hubCalls("ledger").length };
}

test("a change costs one shard call, whether one viewer watches the top or a hundred", async () => {
  await arena();
  const viewers = [await watch()];
  expect(await costOfChange(viewers, 1000)).toEqual({ shard: 1, ledger: 0 });
  calls.length = 0;
  viewers.push(...(await crowd(99, (i) => `limit=${i + 1}`)));
  expect(hubCalls("shard")).toEqual([]);
  expect(await costOfChange(viewers, 2000)).toEqual({ shard: 1, ledger: 0 });
});

test("followers share their calls to each shard and ledger, and an idle board makes none", async () => {
  await arena();
  const viewers = await crowd(60, (i) => `player_id=p${i}`);
  const { shard } = await costOfChange(viewers, 1000);
  expect(viewers.map(({ view }) => view.player.rank)).toEqual(viewers.map((_, i) => i + 2));
  expect(shard).toBe(2);
  const ledgers = hubCalls("ledger").map(({ name }) => name);
  expect(ledgers).toEqual([...new Set(ledgers)]);

  calls.length = 0;
  await polls(3);
  await advance(LIVE.busyMs);
  await polls(2);
  expect(hubCalls("coordinator").length).toBeGreaterThan(0);
  expect([...hubCalls("shard"), ...hubCalls("ledger")]).toEqual([]);
});

test("a full hub spills to one more, which serves the rest", async () => {
  await arena();
  const viewers = await crowd(LIVE.hubViewers, () => "limit=1");
  expect(hubsCalled()).toHaveLength(1);
  for (let i = 0; i < 30; i++) viewers.push(await watch("limit=1"));
  expect(hubsCalled()).toHaveLength(2);
  expect((await costOfChange(viewers, 1000)).shard).toBeLessThanOrEqual(2);
});
