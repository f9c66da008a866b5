import { expect, test } from "vitest";
import { GATHER } from "../../shared/limits.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { api, fail, get, pause, platform } from "../../test/workerd/harness.ts";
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
const paths = [...ROWS.map(([player], i) => `${BOARD}/players/${player}?around=${i % 3}`), `${BOARD}/players/nobody`];
const withoutTime = ({ as_of: _asOf, ...page }) => page;

/** An isolate in a rush, whose gathering lasts until all of the reads have joined. */
async function rush() {
  withLimits(GATHER, { busyReads: 0, entries: 10_000, stragglerMs: 60_000 });
  const time = platform.now();
  const services = new Services({ ...platform, now: () => time, sleep: () => pause(50) });
  await get(paths[0], { services });
  return () =>
    Promise.all(paths.map(async (path) => withoutTime((await api("GET", path, undefined, { services })).body)));
}

async function readAlone() {
  withLimits(GATHER, { busyReads: Infinity });
  const [services, pages] = [new Services(platform), []];
  for (const path of paths) pages.push(withoutTime((await api("GET", path, undefined, { services })).body));
  return pages;
}

test("reads in a rush get the same answers from one call to each ledger, and few to each shard", async () => {
  await makeArena(ROWS, { max_shard_entries: 16 });
  const alone = await readAlone();
  const readAll = await rush();
  const made = await callsDuring(async () => expect(await readAll()).toEqual(alone));
  expect(made.filter(({ kind }) => kind === "ledger")).toHaveLength(platform.partitions);
  // One for the players in it, and one for each neighbour's edge.
  expect(made.filter(({ kind }) => kind === "shard").length).toBeLessThanOrEqual(3 * (await shardSizes()).length);
});

test("a shard that is down makes only its own players' ranks approximate", async () => {
  await makeArena(ROWS, { max_shard_entries: 16 });
  const [readAll, dead] = [await rush(), await shardOf("p030")];
  fail(({ name }) => name === dead);
  const pages = await readAll();
  expect([pages[0].approximate, pages[0].rank, pages[29].approximate]).toEqual([undefined, 1, true]);
});

test("a ledger that is down fails only its own players, and is not asked again", async () => {
  await makeArena(ROWS);
  const readAll = await rush();
  fail(({ kind, name }) => kind === "ledger" && name.endsWith("-0"));
  let pages;
  const made = await callsDuring(async () => (pages = await readAll()));
  const expected = ROWS.map(([player], i) => (ledgerOf(player, platform) === 0 ? "unavailable" : i + 1));
  expect(pages.slice(0, ROWS.length).map(({ rank, code }) => rank ?? code)).toEqual(expected);
  expect(made.filter(({ kind }) => kind === "ledger")).toHaveLength(platform.partitions);
});
