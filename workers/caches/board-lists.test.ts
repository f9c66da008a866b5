import { expect, test } from "vitest";
import { range } from "../../shared/collections.ts";
import { REQUEST, SECOND } from "../../shared/limits.ts";
import { advance, api, fail, get, makeMode, outlastSettings, settle, submit } from "../../test/workerd/harness.ts";
import { close } from "../../test/workerd/operations/support.ts";
import { ladder, makeArena, type Row, useFewLedgers, withLimits } from "../../test/workerd/support/boards.ts";

useFewLedgers();

const LIST = "/v1/modes/arena/boards";
const WINDOWS = ["all-time", "daily-2026-10-16", "weekly-2026-W42"];
/** One board over several shards, among small ones whose names begin one another. */
const GROUPS = ["a", ...range(12).map((i) => `b${i}`), "large", "large0", "z"].sort();

function makeGroups() {
  const rows = ladder(60).map(([player, score], i): Row => [player, score, { segments: { g: GROUPS[i] ?? "large" } }]);
  return makeArena(rows, { windows: ["daily", "weekly", "all-time"], segments: ["g"], max_shard_entries: 16 });
}

async function listed(query = "", betweenPages = async () => {}) {
  const found: string[] = [];
  for (let cursor = ""; ; await betweenPages()) {
    const { boards, next_cursor } = await get(`${LIST}?${query}${cursor}`);
    found.push(...boards.map(({ window, segment, state }) => `${window} ${segment} ${state}`));
    if (next_cursor === null) return found.sort();
    cursor = `&cursor=${next_cursor}`;
  }
}

const boardsOf = (window: string, state = "open") =>
  [...GROUPS.map((group) => `g:${group}`), null].map((segment) => `${window} ${segment} ${state}`);

test("every open board is listed once, over as many pages as they need", async () => {
  await makeGroups();
  for (const listedBoards of [3, 5, 16, 48, 100]) {
    withLimits(REQUEST, { listedBoards });
    await outlastSettings();
    expect(await listed()).toEqual(WINDOWS.flatMap((window) => boardsOf(window)));
    expect(await listed(`window=${WINDOWS[2]}`)).toEqual(boardsOf(WINDOWS[2]));
  }
});

test("a window that closes between two pages still has its segments listed", async () => {
  await makeGroups();
  withLimits(REQUEST, { listedBoards: 10 });
  let closing;
  const found = await listed("", () => (closing ??= close("arena", WINDOWS[2]).then(outlastSettings)));
  const [segments, whole] = [boardsOf(WINDOWS[2], "closed").slice(0, -1), `${WINDOWS[2]} null open`];
  expect(found).toEqual([...boardsOf(WINDOWS[0]), ...boardsOf(WINDOWS[1]), ...segments, whole]);
});

test("with coordinators down, a mode with no segments is listed without totals, and one with segments is not listed short", async () => {
  await makeArena(ladder(2), { windows: ["daily", "weekly", "all-time"] });
  fail(({ kind }) => kind === "coordinator");
  expect((await get(LIST)).boards).toEqual(WINDOWS.map((window) => ({ window, segment: null, state: "open" })));
  await api("PUT", "/v1/modes/arena", { segments: ["g"] });
  expect((await api("GET", LIST)).status).toBe(503);
});

test("a window's first score shows in the list once nothing has been pending for 2 s", async () => {
  await makeMode("arena", { windows: ["all-time"] });
  expect((await get(LIST)).boards).toEqual([]);
  await submit("arena", "ana", 1);
  await settle();
  await advance(SECOND);
  expect((await get(LIST)).boards).toEqual([{ window: "all-time", segment: null, state: "open", total: 1 }]);
});
