// A call's work does not grow with the rest of a player's history, boards or modes.
import { beforeEach, describe, expect, test } from "vitest";
import { range } from "../../shared/collections.ts";
import { LEDGER, MINUTE } from "../../shared/limits.ts";
import { ledgerAt } from "../../shared/protocol/fan-out.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import {
  abortAll,
  get,
  makeMode,
  now,
  ok,
  platform,
  runJob,
  scoreOf,
  settle,
  submit,
  submitAll,
  until,
} from "../../test/workerd/harness.ts";
import {
  archived,
  ban,
  board,
  close,
  configure,
  crowd,
  erase,
  iso,
  loseAndRestore,
  passDays,
  passTime,
  TODAY,
  voidScore,
} from "../../test/workerd/operations/support.ts";
import { holdQueue, noDirect, withLimits } from "../../test/workerd/support/boards.ts";
import { countRows, meterRows } from "../../test/workerd/support/ledgers.ts";
import { seeded } from "../../test/workerd/support/properties.ts";

beforeEach(() => configure({ partitions: 1 }));

/** The rows that the ledger reads for some work. */
async function rowsFor(work: () => Promise<unknown>) {
  await settle();
  await archived();
  const rows = await meterRows(0);
  await work();
  return (await rows()).read;
}

async function allPages(path: string, field: string) {
  const items = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await get(path + (cursor && `&cursor=${cursor}`));
    items.push(...page[field]);
    cursor = page.next_cursor;
  }
  return items;
}

describe("a long history", () => {
  const SCORES = 2000;
  /** Reading every block would take twice this, at least. */
  const FEW_ROWS = 30;

  /** A player's scores of the last 20 hours, in no order and with many equal times. Each is worth 1. */
  async function playLong(player = "ana") {
    withLimits(LEDGER, { indexedScores: 200 });
    await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"], max_scores_per_minute: 100_000 });
    const random = seeded(1);
    const scores = range(SCORES).map((i) =>
      scoreOf("arena", player, 1, { match_id: `match-${i}`, ended_at: iso(now() - random(1200) * MINUTE) }),
    );
    for (let at = 0; at < SCORES; at += 100)
      await ok("POST", "/v1/scores/batch", { scores: scores.slice(at, at + 100) });
    expect(await countRows(0, "blocks")).toBeGreaterThan(2 * FEW_ROWS);
    return scores;
  }

  async function expectAllRepeats(scores: object[]) {
    const { results } = await ok("POST", "/v1/scores/batch", { scores });
    expect(results.filter(({ duplicate }) => duplicate)).toHaveLength(scores.length);
  }

  test("takes new scores, and knows old ones, without being read", async () => {
    const scores = await playLong();
    await abortAll();
    expect(await rowsFor(() => expectAllRepeats([scores[7]]))).toBeLessThan(FEW_ROWS);
    // Enough to fill the record, whose scores then move to a block.
    expect(
      await rowsFor(() =>
        submitAll(
          "arena",
          range(60).map(() => ["ana", 1]),
        ),
      ),
    ).toBeLessThan(FEW_ROWS + 10);
    for (const half of [scores.slice(0, 1000), scores.slice(1000)]) await expectAllRepeats(half);
    expect(await board("arena")).toEqual([["ana", SCORES + 60]]);
  });

  test("still knows a score after its void, and after a restore", async () => {
    const scores = (await playLong()).slice(0, 20);
    await voidScore("arena", "ana", "match-7");
    await expectAllRepeats(scores);
    await loseAndRestore(1);
    await expectAllRepeats(scores);
    expect(await board("arena")).toEqual([["ana", SCORES - 1]]);
  });

  test("takes its index to the ledger that a split gives it", async () => {
    const mover = range(20)
      .map((i) => `p${i}`)
      .find((id) => ledgerOf(id, { partitions: 2 }) === 1)!;
    const scores = await playLong(mover);
    const indexed = await countRows(0, "matches");
    const { epoch } = await platform.registry.deployment();
    await platform.jobs.split({ epoch, parent: 0, child: 1, cause: "load" });
    await until(async () => (await get("/v1/status")).jobs_running === 0 && (await countRows(0, "matches")) === 0);
    expect(await countRows(1, "matches")).toBe(indexed);
    await expectAllRepeats(scores.slice(0, 1000));
    expect(await board("arena")).toEqual([[mover, SCORES]]);
  });

  test("still knows its scores after a replay", async () => {
    const scores = await playLong();
    await runJob("POST", "/v1/modes/arena/replay", { order: "asc" });
    await expectAllRepeats(scores.slice(0, 1000));
    expect(await board("arena")).toEqual([["ana", SCORES]]);
  });

  test("leaves nothing in its index once it has expired", async () => {
    await playLong();
    expect(await countRows(0, "matches")).toBeGreaterThan(SCORES - 100);
    await passDays(45);
    await until(async () => (await countRows(0, "blocks")) === 0);
    expect(await countRows(0, "matches")).toBe(0);
    expect(await board("arena")).toEqual([["ana", SCORES]]);
  });

  test("leaves nothing in its index after an erasure", async () => {
    await playLong();
    await erase("ana");
    expect(await countRows(0, "matches")).toBe(0);
  });

  test("is listed oldest first a page at a time", async () => {
    await playLong();
    const path = "/v1/modes/arena/players/ana/scores?limit=";
    expect(await rowsFor(() => get(`${path}50&sort=oldest`))).toBeLessThan(FEW_ROWS);
    const newest = await allPages(`${path}1000`, "scores");
    expect(newest).toHaveLength(SCORES);
    expect(await allPages(`${path}333&sort=oldest`, "scores")).toEqual(newest.reverse());
  });

  test("gives its results without being read, and those of windows that an import named", async () => {
    await playLong();
    const windows = [TODAY, "daily-2026-10-15"];
    for (const window of windows) await close("arena", window);
    const listed = async () =>
      (await allPages("/v1/players/ana/results?limit=5", "results")).map(({ window }) => window);
    expect(await rowsFor(async () => expect(await listed()).toEqual(windows))).toBeLessThan(FEW_ROWS);

    const old = "daily-2026-01-01";
    await ok("POST", "/v1/modes/arena/import", {
      scores: [{ player_id: "ana", match_id: "old", score: 1 }],
      windows: [old],
    });
    await close("arena", old);
    expect(await listed()).toEqual([...windows, old]);
    await submitAll(
      "arena",
      range(60).map(() => ["ana", 1]),
    );
    expect(await listed()).toEqual([...windows, old]);
  });
});

test("a page of standings reads only its own levels, whether their rows are written yet or not", async () => {
  await makeMode("tracks", { levels: true, windows: ["daily", "all-time"], max_scores_per_minute: 100_000 });
  const levels = range(600).map((i) => `l${String((i * 7) % 600).padStart(3, "0")}`);
  const play = (some: string[]) =>
    submitAll(
      "tracks",
      some.map((level) => ["ana", 1, { level }]),
    );
  await play(levels.slice(0, 500));
  await passTime(LEDGER.quietMs + MINUTE);
  await play(levels.slice(500));
  expect(await countRows(0, "standings")).toBeGreaterThan(400);
  const path = "/v1/players/ana/standings?mode=tracks&limit=";
  expect(await rowsFor(() => get(`${path}10`))).toBeLessThan(30);
  const listed = async (query: string) => (await allPages(path + query, "standings")).map(({ level }) => level);
  expect(await listed("75")).toEqual([...levels, ...levels].sort());
  expect(await listed("75&window=all-time")).toEqual(levels.toSorted());
});

test("a player whose levels have rows of their own is erased from all of them", async () => {
  await makeMode("tracks", { levels: true, max_scores_per_minute: 100_000 });
  await submitAll(
    "tracks",
    range(100).map((i) => ["ana", 1, { level: `l${i}` }]),
  );
  await passTime(LEDGER.quietMs + MINUTE);
  expect(await countRows(0, "standings")).toBeGreaterThan(0);
  await erase("ana");
  expect(await countRows(0, "standings")).toBe(0);
  expect((await get("/v1/players/ana/standings")).standings).toEqual([]);
});

test("a page of standings reads few of a player's modes", async () => {
  withLimits(LEDGER, { probedModes: 3 });
  // No board is needed, and each would cost two objects.
  holdQueue();
  noDirect();
  const modes = range(100).map((i) => `m${i}`);
  for (const mode of modes) await platform.registry.putMode(mode, { windows: ["all-time"] });
  await ok("POST", "/v1/scores/batch", { scores: modes.map((mode) => scoreOf(mode, "ana", 1)) });
  const listed = await allPages("/v1/players/ana/standings?limit=40", "standings");
  expect(listed.map(({ mode }) => String(mode)).sort()).toEqual(modes.toSorted());

  await abortAll();
  await get("/v1/players/bo/standings");
  const rows = await meterRows(0);
  await get("/v1/players/ana/standings?limit=2");
  expect((await rows()).read).toBeLessThan(modes.length / 2);
});

test("the first status after waking reads few of the ledger's modes", async () => {
  const modes = range(40).map((i) => `m${i}`);
  for (const mode of modes) {
    await platform.registry.putMode(mode, { windows: ["all-time"] });
    await ban(mode, "ana");
  }
  await settle();
  await archived();
  await abortAll();
  const rows = await meterRows(0);
  await get("/v1/status");
  expect((await rows()).read).toBeLessThan(modes.length / 2);
});

test("listing the boards to delete after a restore reads each of the ledger's modes a few times", async () => {
  const modes = range(40).map((i) => `m${i}`);
  for (const mode of modes) {
    await platform.registry.putMode(mode, { windows: ["all-time"] });
    await ban(mode, "ana");
  }
  const ledger = ledgerAt(platform, await platform.registry.deployment(), 0);
  let steps = 0;
  const rows = await rowsFor(async () => {
    for (let after: any = ["", ""]; after; steps++) ({ after } = await ledger.boardsInUse(after));
  });
  expect(steps).toBe(modes.length);
  expect(rows).toBeLessThan(10 * modes.length);
});

test("a score reads no more rows once a level has been emptied", async () => {
  await makeMode("tracks", { levels: true });
  const play = (player: string) => () =>
    submitAll(
      "tracks",
      range(50).map((i) => [player, 1, { level: `l${i}` }]),
    );
  await play("ana")();
  const before = await rowsFor(play("bo"));
  for (const i of range(3)) await runJob("DELETE", `/v1/modes/tracks/levels/l${i}`);
  expect(await rowsFor(play("cy"))).toBeLessThanOrEqual(before + 5);
});

test("a search of a small mode's players does not look up those of a large one", async () => {
  for (const mode of ["large", "small"]) await makeMode(mode);
  await submitAll("large", crowd(1000, { name: "Ana" }));
  for (const [player, name] of Object.entries({ x: "Anton", y: "Ana", z: "Bo" }))
    await submit("small", player, 1, { name });
  const find = async () => {
    const { players, partial } = await get("/v1/modes/small/players?name=an");
    expect([players.map(({ name }) => name), partial]).toEqual([["Ana", "Anton"], undefined]);
  };
  expect(await rowsFor(find)).toBeLessThan(100);
});
