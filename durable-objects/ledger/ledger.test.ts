import { expect, test } from "vitest";
import { abortAll, calls, get, makeMode, platform, submitAll, until } from "../../test/workerd/harness.ts";
import { expectBoard, ladder, makeArena } from "../../test/workerd/support/boards.ts";

test("by default players spread over 16 ledgers, and a batch calls each once", async () => {
  await makeArena(ladder(640));
  const sizes = calls.filter(({ method }) => method === "submit").map(({ args }) => args[0][0].submissions.length);
  expect(sizes).toHaveLength(16);
  expect(Math.min(...sizes)).toBeGreaterThan(20);
  await abortAll();
  await expectBoard(ladder(640));
});

test("the status counts what is not yet in the bucket, until it is", async () => {
  await makeMode("arena");
  await until(async () => (await get("/v1/status")).unarchived === 0);
  await submitAll("arena", ladder(3));
  expect((await get("/v1/status")).unarchived).toBe(3);
  await until(async () => (await get("/v1/status")).unarchived === 0);
  expect(await get("/v1/status")).toMatchObject({ pending: 0, lag_ms: 0, partitions: platform.partitions });
});
