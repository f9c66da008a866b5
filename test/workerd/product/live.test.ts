import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { LiveMessage } from "../../../shared/api/live.ts";
import { LIVE } from "../../../shared/limits.ts";
import {
  advance,
  api,
  type Call,
  calls,
  fail,
  get,
  intercept,
  logs,
  makeMode,
  ok,
  runJob,
  scoreOf,
  settle,
  stubOf,
  submit,
  submitAll,
  until,
} from "../harness.ts";
import { gate } from "../operations/support.ts";
import { idsInLedger } from "../support/boards.ts";
import { hubAlarms, hubCalls, hubsCalled, ladder, playersOf, calm, told, upgrade, watch } from "./viewers.ts";

const BOARD = "/v1/boards/arena/all-time";

async function arena(players: number, settings = {}) {
  await makeMode("arena", { visibility: "public", ...settings });
  await submitAll("arena", ladder(players));
  await settle();
}

const timeless = (page: any) => ({ ...page, as_of: undefined });

describe("messages", () => {
  test("the snapshot holds what the HTTP routes give", async () => {
    await arena(30, { tiers: [{ name: "gold", top: 2 }] });
    const [snapshot] = (await watch("limit=3&player_id=p20&around=2")).messages;
    expect(snapshot.type).toBe("snapshot");
    expect(playersOf(snapshot.top)).toBe("p0,p1,p2");
    expect(snapshot.top).toEqual((await get(`${BOARD}/top?limit=3`)).entries);
    expect(timeless(snapshot.player)).toEqual(timeless(await get(`${BOARD}/players/p20?around=2`)));
    expect(LiveMessage.parse(snapshot)).toEqual(snapshot);
  });

  test("a viewer of an empty board sees their first score arrive", async () => {
    await makeMode("arena", { visibility: "public" });
    const { messages, view } = await watch("player_id=ana");
    expect(messages).toEqual([{ type: "snapshot", top: [], player: null }]);
    await submit("arena", "ana", 5);
    await told(() => view.top.length > 0 && view.player);
    expect(view).toMatchObject({ type: "update", top: [{ player_id: "ana" }], player: { rank: 1, score: 5 } });
  });

  test("changes during one read make one more update", async () => {
    await arena(3);
    const { messages, view } = await watch();
    const held = gate(({ from, kind }) => from === "hub" && kind === "shard");
    for (let score = 101; score <= 110; score++)
      await ok("POST", "/v1/scores?wait=true", scoreOf("arena", "ana", score));
    await until(() => held.waiting > 0);
    expect(held.waiting).toBe(1);
    held.release();
    await told(() => view.top[0].score === 110);
    await calm();
    expect(messages.map(({ type }) => type)).toEqual(["snapshot", "update"]);
  });

  test("an update holds only the parts that changed, and nothing is sent if none did", async () => {
    await arena(20);
    const [top, follower] = [await watch("limit=3"), await watch("limit=3&player_id=p15&around=1")];
    await submit("arena", "ana", 105);
    await told(() => follower.view.player.rank === 17);
    await calm();
    expect(top.messages).toHaveLength(1);
    expect(follower.messages.slice(1).map(Object.keys)).toEqual([["type", "player"]]);
  });

  test("a player's rank and neighbours follow them across shards", async () => {
    await arena(150, { max_shard_entries: 16 });
    expect((await get(BOARD)).shards.length).toBeGreaterThan(8);
    const { view } = await watch("player_id=p140&around=20");
    expect(view.player.rank).toBe(141);
    await submit("arena", "ana", 1495);
    await told(() => view.player.rank === 142);
    await submit("arena", "p140", 755);
    await settle();
    await calm();
    expect(view.player).toMatchObject({ rank: 77, total: 151, score: 755 });
    expect(timeless(view.player)).toEqual(timeless(await get(`${BOARD}/players/p140?around=20`)));
  });

  test("a rename and a ban reach viewers", async () => {
    await arena(3);
    const { view } = await watch("player_id=p0");
    await ok("PUT", "/v1/players/p0", { name: "Zoë" });
    await told(() => view.top[0].name && view.player.name);
    expect([view.top[0].name, view.player.name]).toEqual(["Zoë", "Zoë"]);
    await ok("DELETE", "/v1/boards/arena/players/p0");
    await told(() => view.player === null && view.top.length === 2);
    expect(playersOf(view.top)).toBe("p1,p2");
  });

  test("a segment's viewer sees that segment alone", async () => {
    await arena(3, { segments: ["region"] });
    const { view } = await watch("segment=region:EU");
    await submit("arena", "bo", 2, { segments: { region: "us" } });
    await submit("arena", "ana", 1, { segments: { region: "eu" } });
    await told(() => view.top.length > 0);
    expect(playersOf(view.top)).toBe("ana");
  });

  test('"ping" is answered, and any other message ends the socket', async () => {
    await arena(1);
    const viewer = await watch();
    viewer.socket.send("ping");
    await told(() => viewer.view.type === "pong");
    expect(viewer.ending).toBeUndefined();
    viewer.socket.send("hello");
    expect(await told(() => viewer.ending)).toMatchObject({ code: 1003 });
  });

  test("a bad request is refused before the upgrade", async () => {
    await arena(1);
    expect((await api("GET", `${BOARD}/live`)).body.code).toBe("upgrade_required");
    for (const [path, status] of [
      [`${BOARD}/live?limit=101`, 400],
      [`${BOARD}/live?segment=region:eu`, 400],
      [`${BOARD}/live?token=wrong`, 401],
      ["/v1/boards/arena/daily-2026-10-16/live", 404],
      ["/v1/boards/other/all-time/live", 404],
    ] as const)
      expect((await upgrade(path)).status, path).toBe(status);
    expect(hubsCalled()).toEqual([]);
  });
});

describe("interruptions", () => {
  test("the alarm stops with the last viewer, and a reconnect starts with a snapshot of what was missed", async () => {
    await arena(2);
    const [first, second] = [await watch(), await watch()];
    first.socket.close();
    await told(() => first.ending);
    await calm();
    expect(hubAlarms()).toHaveLength(1);
    second.socket.close(1000);
    await told(() => second.ending);
    await advance(LIVE.checkMs);
    await until(() => hubAlarms().length === 0);
    const stored = await runInDurableObject(stubOf("hub", hubsCalled()[0]!), (_hub, { storage }) => storage.getAlarm());
    expect(stored).toBeNull();

    // The shard tells it once more, and so learns that it has gone.
    await submit("arena", "ana", 98);
    await calm();
    calls.length = 0;
    await submit("arena", "ana", 99);
    await calm();
    expect([...hubsCalled(), ...hubCalls("coordinator"), ...hubAlarms()]).toEqual([]);
    const { messages, view } = await watch();
    expect([messages[0].type, playersOf(view.top)]).toEqual(["snapshot", "ana,p0,p1"]);
    await submit("arena", "bo", 100);
    await told(() => view.top[0].player_id === "bo");
  });

  test("an evicted hub goes on serving its hibernated sockets", async () => {
    await arena(5);
    const viewer = await watch("limit=2&player_id=p4&around=1");
    const hub = stubOf("hub", hubsCalled()[0]!);
    await calm();
    await runInDurableObject(hub, (object: any) => void (object.marked = true));
    await evictDurableObject(hub);
    await submit("arena", "ana", 99);
    await told(() => viewer.view.player.rank === 6 && viewer.view.top[0].player_id === "ana");
    expect([playersOf(viewer.view.top), playersOf(viewer.view.player.above)]).toEqual(["ana,p0", "p3"]);
    expect(await runInDurableObject(hub, (object: any) => object.marked)).toBeUndefined();
  });

  test("the top says stale while its shard is down, and then catches up", async () => {
    await arena(2);
    const { view } = await watch();
    const mend = fail(({ from, kind }) => from === "hub" && kind === "shard");
    await submit("arena", "ana", 99);
    await told(() => view.stale);
    expect(playersOf(view.top)).toBe("p0,p1");
    mend();
    await told(() => !view.stale);
    expect(playersOf(view.top)).toBe("ana,p0,p1");
  });

  test("a follower whose shard is down still gets the top, and an approximate rank until it is back", async () => {
    await arena(3);
    await watch();
    const isOwnRead = ({ method, args }: Call) => method === "slices" || typeof args[0]?.at === "string";
    const mend = fail((call) => call.from === "hub" && call.kind === "shard" && isOwnRead(call));
    const { view } = await watch("player_id=p2");
    expect(view.player).toMatchObject({ score: 10, approximate: true });
    await submit("arena", "ana", 99);
    await told(() => view.top[0].player_id === "ana");
    mend();
    await told(() => !view.player.approximate);
    expect(view.player.rank).toBe(4);
  });
});

describe("under a viewer", () => {
  test("a board that closes shows its final standings, their revisions, and an erasure", async () => {
    await arena(4, { windows: ["daily"] });
    const viewer = await watch("player_id=p2", "arena/daily-2026-10-16");
    const { view, messages } = viewer;
    await runJob("POST", "/v1/boards/arena/daily-2026-10-16/close");
    await calm();
    expect([playersOf(view.top), view.player.rank]).toEqual(["p0,p1,p2,p3", 3]);

    await ok("DELETE", "/v1/boards/arena/players/p0");
    await told(() => view.top.length === 3 && view.player?.rank === 2);
    await runJob("DELETE", "/v1/players/p1");
    await told(() => view.top[0].player_id === null && view.player.above[0].player_id === null);
    expect(messages.filter(({ top, player }) => top?.length === 0 || player === null)).toEqual([]);
    expect(viewer.ending).toBeUndefined();
  });

  test("a replay swaps the order, and the player is never shown as unranked", async () => {
    await arena(4);
    const { view, messages } = await watch("player_id=p0");
    await runJob("POST", "/v1/modes/arena/replay", { order: "asc" });
    await told(() => view.player?.rank === 4);
    expect(playersOf(view.top)).toBe("p3,p2,p1,p0");
    await submit("arena", "ana", 1);
    await told(() => view.player?.rank === 5);
    expect(messages.filter(({ top, player }) => top?.length === 0 || player === null)).toEqual([]);
  });

  test("a ledger that has dropped the board for a newer mode does not unrank the player", async () => {
    await arena(2);
    const { view, messages } = await watch("player_id=p0");
    await calm();
    // What a replay's swap looks like to a hub, at the moment of its read.
    const stop = intercept(async (call, proceed) => {
      if (call.from !== "hub" || call.method !== "own") return proceed();
      stop();
      await stubOf("registry", "registry").putMode("arena", { ties: "shared" });
      return { activeRules: 2, owns: [undefined] };
    });
    await submit("arena", "ana", 99);
    await told(() => view.player?.rank === 2);
    expect(messages.filter(({ player }) => player === null)).toEqual([]);
  });
});

test.for([false, true])(
  "a viewer may follow a player whose ledger lacks the mode (it has another: %s)",
  async (hasOther) => {
    await makeMode("arena", { visibility: "public" });
    const [[ana], [nobody]] = [idsInLedger(0, 1), idsInLedger(1, 1)];
    await makeMode("other");
    if (hasOther) await submit("other", nobody, 1);
    await submit("arena", ana, 1);
    const [follower, other] = [await watch(`player_id=${ana}`), await watch(`player_id=${nobody}`)];
    await submit("arena", ana, 2);
    await until(() => follower.view.player?.score === 2 || logs.some(({ bug }) => bug));
    expect(logs.filter(({ bug }) => bug)).toEqual([]);
    expect([follower.view.player.score, other.view.player]).toEqual([2, null]);
  },
);
