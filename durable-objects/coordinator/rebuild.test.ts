// A rebuild while the registry's list of ledgers changes. The third ledger stands in for one that a split adds.
import { expect, test } from "vitest";
import { calls, intercept, now, ok, settle, until } from "../../test/workerd/harness.ts";
import { BOARD, expectBoard, ladder, logged, makeArena, useFewLedgers } from "../../test/workerd/support/boards.ts";

useFewLedgers();

const ledgersCalled = (method) =>
  [0, 1, 2].filter((index) => calls.some((call) => call.method === method && call.name.endsWith(`-${index}`)));

test("the swap waits out a split, takes in the new ledger, and is announced to it", async () => {
  await makeArena(ladder(30));
  const resume = intercept((call, proceed) =>
    call.from === "coordinator" && call.method === "ledgers" ? { partitions: 2, splitting: true } : proceed(),
  );
  await ok("POST", `${BOARD}/rebuild`);
  await until(() => ledgersCalled("delivered").length === 2);
  const end = now() + 5000;
  await until(() => now() > end);
  expect([ledgersCalled("backfill"), logged("rebuild_done")]).toEqual([[0, 1], []]);
  resume();
  await until(() => logged("rebuild_done").length > 0);
  await settle();
  expect(ledgersCalled("route")).toEqual([0, 1, 2]);
  await expectBoard(ladder(30));
});
