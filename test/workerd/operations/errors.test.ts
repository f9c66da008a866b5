// An outage gives a lesser answer and a log line. A bug gives neither a lesser answer nor silence.
import { beforeEach, expect, test } from "vitest";
import { advance, api, get, intercept, logs, ok, scoreOf, settle, submit, until } from "../harness.ts";
import { BOARD, ladder, logged, makeArena } from "../support/boards.ts";
import { expectProblem } from "../support/replies.ts";
import { board, close } from "./support.ts";

const BUGS = [
  new TypeError("a bug"),
  new Error("invariant broken: a bug"),
  new Error("no such column: a bug: SQLITE_ERROR"),
];
const READS = ["/players/p002", "/rank?score=15", "/top"].map((path) => BOARD + path);

const throwFrom = (matching, error) =>
  intercept((call, proceed) => (matching(call) ? Promise.reject(error) : proceed()));

beforeEach(async () => {
  await makeArena(ladder(3));
  for (const path of [...READS, `${BOARD}/histogram`]) await get(path);
  await advance(1000);
});

test("with a shard down, each read says that it is inexact, and is logged", async () => {
  throwFrom(({ kind }) => kind === "shard", new Error("Network connection lost."));
  for (const path of READS) {
    logs.length = 0;
    const reply = await get(path);
    expect([reply.approximate ?? reply.stale, logs]).toMatchObject([true, [{ error: "Network connection lost." }]]);
  }
});

test.each(BUGS.flatMap((bug) => ["shard", "coordinator"].map((kind) => [bug, kind])))(
  "%s in a %s is a logged 500",
  async (bug, kind) => {
    throwFrom((call) => call.from === "worker" && call.kind === kind, bug);
    for (const path of READS) expectProblem(await api("GET", path), 500, "internal_error");
    expect(logged("request_failed")).toMatchObject(READS.map(() => ({ bug: true, stack: expect.any(String) })));
  },
);

test("a closed board whose entries cannot be read gives no rank from its coarse buckets", async () => {
  await close("arena", "all-time");
  throwFrom(({ method, args }) => method === "get" && args[0].includes("/chunks/"), new Error("R2 is down"));
  for (const path of READS.slice(0, 2)) expectProblem(await api("GET", path), 503);
});

test("a bug in the consumer is logged, and its changes arrive once it is gone", async () => {
  // A map with no shard in it is what the consumer's own code then trips over.
  const mend = intercept(({ method }, proceed) => ({ apply: "moved", route: [] })[method] ?? proceed());
  await submit("arena", "new", 99);
  await until(() => logged("apply_failed").some(({ bug }) => bug));
  mend();
  expect((await board("arena"))[0]).toEqual(["new", 99]);
});

test("a stored score is still answered 202 if its ranks cannot be read, and that is logged", async () => {
  throwFrom(({ method }) => method === "slices", BUGS[0]);
  const reply = ok("POST", "/v1/scores?wait=true", scoreOf("arena", "new", 99));
  await settle();
  expect([(await reply).standings, logged("ranks_failed")]).toMatchObject([[{ score: 99 }], [{ bug: true }]]);
});
