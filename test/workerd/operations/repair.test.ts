// Rebuilding and verifying a board.
import { expect, test } from "vitest";
import { pack, unpackEntries } from "../../../shared/ranking/records.ts";
import {
  advance,
  api,
  destroy,
  fail,
  get,
  jobEnd,
  logs,
  makeMode,
  newIsolate,
  platform,
  settle,
  submit,
  submitAll,
  until,
} from "../harness.ts";
import { boardObjects } from "./storage.ts";
import { bestFirst, board, crowd, objectsOf, passDays, rebuild, start, verify } from "./support.ts";

const PATH = "/v1/boards/arena/all-time";
const PLAYERS = crowd(40);
const logged = (event: string) => logs.filter((line) => line.event === event);

async function play() {
  await makeMode("arena", { operator: "sum", max_shard_entries: 16 });
  await submitAll("arena", PLAYERS);
  await settle();
  const objects = await objectsOf("arena");
  expect(objects.shards.length).toBeGreaterThan(2);
  return objects;
}

test("a rebuild takes reads and writes throughout, and the old shards are deleted", async () => {
  const before = await play();
  const totals = new Map(PLAYERS.map(([player, score]) => [player, score]));
  const job = await start("POST", `${PATH}/rebuild`);
  let writes = 0;
  await until(async () => {
    const player = `p${(writes++ * 7) % 40}`;
    await submit("arena", player, 35);
    totals.set(player, totals.get(player)! + 35);
    const own = await get(`${PATH}/players/${player}`);
    expect([own.score, own.stale, own.approximate]).toEqual([totals.get(player), undefined, undefined]);
    await advance(25);
    return (await get(`/v1/jobs/${job}`)).state === "done";
  });
  expect(writes).toBeGreaterThan(3);
  expect(new Map((await board("arena")) as any)).toEqual(totals);
  await passDays(2);
  expect((await boardObjects("all-time")).filter((name) => before.shards.includes(name))).toEqual([]);
  expect(await verify("arena")).toMatchObject({ differences: 0, checked: 40 });
});

test.each([
  ["shard", "read"],
  ["shard", "write"],
  ["coordinator", "read"],
  ["coordinator", "write"],
])("a lost %s is noticed by a %s and rebuilt with no operator", async (kind, noticer) => {
  const { coordinator, shards } = await play();
  await destroy(kind, kind === "shard" ? shards[0]! : coordinator);
  newIsolate();
  const expected = [...PLAYERS];
  if (noticer === "write") {
    expected.push(["new", 1000]);
    await submit("arena", "new", 1000);
  } else {
    const { status, body } = await api("GET", `${PATH}/top`);
    expect(status === 503 || body.stale).toBe(true);
  }
  await until(() => logged("rebuild_done").length);
  expect(logged(`${kind}_lost`)).toMatchObject([{ board: coordinator }]);
  expect(await board("arena")).toEqual(bestFirst(expected));
  expect((await get(`${PATH}/top`)).stale).toBeUndefined();
  expect((await get(`${PATH}/histogram`)).total).toBe(expected.length);
});

test("closing a board whose shard is lost rebuilds it first", async () => {
  const { shards } = await play();
  await destroy("shard", shards[1]!);
  expect((await jobEnd(await start("POST", `${PATH}/close`))).result).toMatchObject({ entries: 40 });
  expect(await board("arena")).toEqual(bestFirst(PLAYERS));
});

test("a rebuild replaces a shard that never answers again", async () => {
  const { shards } = await play();
  fail(({ name }) => name === shards[0]);
  await submit("arena", "new", 1000);
  await rebuild("arena");
  expect(await board("arena")).toEqual(bestFirst([...PLAYERS, ["new", 1000]]));
});

test("a verification that is stuck on a dead shard does not keep out the rebuild that would cure it", async () => {
  const { shards } = await play();
  fail(({ name }) => name === shards[0]);
  await start("POST", `${PATH}/verify`);
  const job = await start("POST", `${PATH}/rebuild`);
  let minutes = 0;
  await until(
    async () => (await advance(60_000), ++minutes === 60 || (await get(`/v1/jobs/${job}`)).step !== "queued"),
  );
  expect((await get(`/v1/jobs/${job}`)).step).not.toBe("queued");
  expect((await jobEnd(job)).state).toBe("done");
});

test("verify counts a missing, an extra and an altered entry, and a rebuild repairs them", async () => {
  const { shards } = await play();
  expect(await verify("arena")).toMatchObject({ differences: 0, checked: 40 });
  const shard = platform.shard(shards[1]!);
  const [dropped, altered, copied] = unpackEntries(((await shard.chunk(0, 3)) as any).packed);
  const changes =
    pack(dropped!.key, null) + pack(altered!.key, `${altered!.value}x`) + pack(`${copied!.key}-ghost`, "");
  // As from a ledger that the deployment does not have.
  await shard.apply([{ ledger: 7, version: 1, watermark: 0, changes }]);

  expect(await verify("arena")).toMatchObject({ differences: 3, missing: 2, extra: 1 });
  await rebuild("arena");
  expect(await verify("arena")).toMatchObject({ differences: 0 });
  expect(await board("arena")).toEqual(bestFirst(PLAYERS));
});

test("verify does not take scores in flight for differences", async () => {
  await play();
  const job = await start("POST", `${PATH}/verify`);
  const report = await until(async () => {
    await submitAll("arena", PLAYERS.slice(0, 10));
    const seen = await get(`/v1/jobs/${job}`);
    return seen.state !== "running" && seen;
  });
  expect(report.result).toMatchObject({ differences: 0, checked: 40 });
});
