import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { PLATFORM } from "../../shared/limits.ts";
import { api, get, makeMode, platform, stubOf, submit, submitAll, until } from "./harness.ts";
import { ladder, withLimits } from "./support/boards.ts";
import { assertWithinLimits, invocation } from "./support/guard.ts";

const exec = (statement, ...values) =>
  runInDurableObject(
    stubOf("shard", "scratch"),
    (_shard, { storage }) => storage.sql.exec(statement, ...values).toArray().length,
  );
const bind = (count) => exec(`SELECT 1 IN (${Array(count).fill("?").join()})`, ...Array(count).fill(1));
const messages = (count, length) => Array.from({ length: count }, () => ({ body: "x".repeat(length) }));

test.for(
  Object.entries({
    rowBytes: () => exec("SELECT ?, ?", new Uint8Array(1_000_001), "é".repeat(500_000)),
    boundParameters: () => bind(101),
    statementBytes: () => exec(`SELECT '${"x".repeat(100_000)}'`),
    messageBytes: () => env.CHANGES.send({ text: "\0".repeat(22_000) }),
    sendBatchMessages: () => env.CHANGES.sendBatch(messages(101, 1)),
    sendBatchBytes: () => env.CHANGES.sendBatch(messages(3, 90_000)),
    rpcBytes: () => platform.shard("scratch").positions(["x".repeat(PLATFORM.rpcBytes)]),
  }),
)("passing %s throws, and is remembered", async ([limit, breach]) => {
  await expect(async () => breach()).rejects.toThrow(limit);
  expect(assertWithinLimits).toThrow(limit);
});

test("a value at its limit passes", async () => {
  expect([await bind(100), await exec("SELECT length(?)", new Uint8Array(2_000_000))]).toEqual([1, 1]);
});

test("each invocation has its own budget of subrequests", async () => {
  withLimits(PLATFORM, { subrequests: 2 });
  const make = (count) =>
    invocation(() =>
      Promise.all(
        Array.from({ length: count }, (_, i) => (i % 2 ? platform.bucket.head("a") : platform.registry.deployment())),
      ),
    );
  await make(2);
  await make(2);
  await expect(make(3)).rejects.toThrow("subrequests");
  expect(assertWithinLimits).toThrow("subrequests is 3");
});

test("a request that the Worker turns into a 503 is still caught", async () => {
  await makeMode("arena");
  withLimits(PLATFORM, { subrequests: 5 });
  expect((await api("GET", "/v1/modes/arena/bans")).status).toBe(503);
  expect(assertWithinLimits).toThrow("subrequests");
});

test("the Queue's consumer is counted", async () => {
  await makeMode("arena");
  await submitAll("arena", ladder(1));
  await until(async () => (await get("/v1/status")).pending === 0);
  withLimits(PLATFORM, { subrequests: 2 });
  await submit("arena", "p001", 99);
  await expect(until(assertWithinLimits)).rejects.toThrow("subrequests is 3");
});

test.fails("a breach that the code swallows fails the test", async () => {
  await bind(101).catch(() => {});
});
