import { expect, test, vi } from "vitest";
import { RANK_READS } from "../../shared/limits.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { api, fail, get, intercept, makeMode, pause, platform, settle, submitAll } from "../../test/workerd/harness.ts";
import {
  BOARD,
  callsDuring,
  ladder,
  makeArena,
  shardOf,
  shardSizes,
  useFewLedgers,
  withLimits,
} from "../../test/workerd/support/boards.ts";
import { Services } from "../services.ts";

useFewLedgers();

const ROWS = ladder(30);
const PATHS = [...ROWS.map(([player], i) => `${BOARD}/players/${player}?around=${i % 3}`), `${BOARD}/players/nobody`];
const withoutTime = ({ as_of: _asOf, ...page }) => page;

/** A member whose ledgers are slow: each holds its first call until all of the reads have arrived. */
async function rush(paths = PATHS) {
  withLimits(RANK_READS, { entries: 10_000, waitMs: 60_000 });
  const time = platform.now();
  const services = new Services({ ...platform, now: () => time });
  await get(paths[0], { services });
  const page = vi.spyOn(services.ranks, "page");
  intercept(async (call, proceed) => {
    while (call.method === "own" && page.mock.calls.length < paths.length) await pause(5);
    return proceed();
  });
  return () =>
    Promise.all(paths.map(async (path) => withoutTime((await api("GET", path, undefined, { services })).body)));
}

async function readAlone(paths = PATHS) {
  const [services, pages] = [new Services(platform), []];
  for (const path of paths) pages.push(withoutTime((await api("GET", path, undefined, { services })).body));
  return pages;
}

test("reads that wait for a ledger get the same answers from one more call to it, and few to each shard", async () => {
  await makeArena(ROWS, { max_shard_entries: 16 });
  const alone = await readAlone();
  const readAll = await rush();
  const made = await callsDuring(async () => expect(await readAll()).toEqual(alone));
  expect(made.filter(({ kind }) => kind === "ledger")).toHaveLength(2 * platform.partitions);
  // For each group: one for the players in it, and one for each neighbour's edge.
  const most = platform.partitions * (2 + 2 * (await shardSizes()).length);
  expect(made.filter(({ kind }) => kind === "shard").length).toBeLessThanOrEqual(most);
  expect(most).toBeLessThan(PATHS.length);
});

test("a shard that is down makes only its own players' ranks approximate", async () => {
  await makeArena(ROWS, { max_shard_entries: 16 });
  const [dead, readAll] = [await shardOf("p030"), await rush()];
  fail(({ name }) => name === dead);
  const pages = await readAll();
  expect([pages[0].approximate, pages[0].rank, pages[29].approximate]).toEqual([undefined, 1, true]);
});

test("a ledger that is down fails only its own players", async () => {
  await makeArena(ROWS);
  const readAll = await rush();
  fail(({ kind, name }) => kind === "ledger" && name.endsWith("-0"));
  let pages;
  const made = await callsDuring(async () => (pages = await readAll()));
  const expected = ROWS.map(([player], i) => (ledgerOf(player, platform) === 0 ? "unavailable" : i + 1));
  expect(pages.slice(0, ROWS.length).map(({ rank, code }) => rank ?? code)).toEqual(expected);
  expect(made.filter(({ kind }) => kind === "ledger")).toHaveLength(2 * platform.partitions);
});

test("a read waits only so long behind a call that hangs", async () => {
  await makeArena(ROWS);
  const [hung, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const resume = intercept((call, proceed) =>
    call.method === "own" ? (hung.resolve(), released.promise.then(proceed)) : proceed(),
  );
  const first = get(PATHS[0]);
  await hung.promise;
  resume();
  expect((await get(PATHS[0])).rank).toBe(1);
  released.resolve();
  await first;
});

test("reads of different levels share their calls too", async () => {
  await makeMode("arena", { levels: true });
  await submitAll(
    "arena",
    ROWS.map(([player, score], i) => [player, score, { level: `l${i % 10}` }]),
  );
  await settle();
  const onLevels = ROWS.map(([player], i) => `${BOARD}/players/${player}?level=l${i % 10}`);
  const [alone, readAll] = [await readAlone(onLevels), await rush(onLevels)];
  expect(alone.map(({ total }) => total)).toEqual(ROWS.map(() => 3));
  const made = await callsDuring(async () => expect(await readAll()).toEqual(alone));
  for (const kind of ["ledger", "shard"])
    expect(made.filter((call) => call.kind === kind).length).toBeLessThanOrEqual(2 * platform.partitions);
});
