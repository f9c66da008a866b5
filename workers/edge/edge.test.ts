// Edges of one data centre in front of the real pool. Each call that an edge makes is a round trip.
import { beforeEach, expect, test } from "vitest";
import { CACHE, COMPETITION, DAY, EXPORT } from "../../shared/limits.ts";
import {
  advance,
  api,
  calls,
  fail,
  get,
  intercept,
  makeMode,
  now,
  ok,
  ORIGIN,
  outlastSettings,
  platform,
  runJob,
  scoreOf,
  settle,
  submit,
  until,
} from "../../test/workerd/harness.ts";
import { BOARD, callsDuring, ladder, makeArena, useFewLedgers, withLimits } from "../../test/workerd/support/boards.ts";
import { makeKey, signature, signed, tokenFor } from "../../test/workerd/support/callers.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
import { app } from "../app.ts";
import { answer } from "../pool/answer.ts";
import { Services } from "../services.ts";
import { Edge } from "./edge.ts";

useFewLedgers();

const TOP = `${BOARD}/top`;

// The real pool's caches are the isolate's, and outlive a test. So each test is on a later day.
let days = 0;
beforeEach(() => advance(++days * DAY));

/** An edge whose calls go to the real objects. */
const realEdge = () => ({ edge: new Edge(platform, new Services(platform), ORIGIN) });

/** Edges and one member, on a clock that stands still. `trips` lists what the edges call. */
function stillWorld({ skewMs = 0, hasCache = true } = {}) {
  const cache = new Map();
  const member = new Services({ ...platform, now: () => world.time + skewMs });
  const forward = async (request) => (
    world.trips.push("pool"),
    structuredClone(await answer(world.member, request, 1))
  );
  const far = {
    ...platform,
    now: () => world.time,
    pool: () => ({ answer: forward, relay: forward }),
    ledger: (name) => (world.trips.push("ledger"), platform.ledger(name)),
    hub: (name) => (world.trips.push("hub"), platform.hub(name)),
    dataCentre: () => ({
      get: async (key) => cache.get(key),
      put: async (key, text) => hasCache && cache.set(key, text),
    }),
  };
  const world = {
    time: now(),
    trips: [],
    cache,
    member,
    edge: () => ({ edge: new Edge(far, member, ORIGIN) }),
    async tripsOf(work) {
      world.trips = [];
      await work();
      return world.trips;
    },
  };
  return world;
}

test("every request from a new edge is one call, and so is every later one", async () => {
  await makeArena(ladder(40), { max_shard_entries: 16, ties: "shared" });
  await makeMode("past", { visibility: "public" });
  await ok("POST", "/v1/scores", scoreOf("past", "ana", 1));
  await runJob("POST", "/v1/boards/past/all-time/close");
  await ok("PUT", "/v1/players/p030/friends", { ids: ladder(40).map(([id]) => id) });
  const key = await makeKey();
  const player = await tokenFor(key, "p030");
  const requests = [
    (from) => api("GET", TOP, undefined, { ...player, ...from }),
    (from) => api("GET", `${BOARD}/players/p030`, undefined, { ...player, ...from }),
    (from) => api("GET", `${BOARD}/friends`, undefined, { ...player, ...from }),
    (from) => api("GET", "/v1/boards/past/all-time/players/ana", undefined, { token: null, ...from }),
    (from) => signed(key, "POST", "/v1/scores", scoreOf("arena", "p030", 1), from),
    (from) => signed(key, "POST", "/v1/scores?wait=true", scoreOf("arena", "p031", 1), from),
    (from) => signed(key, "PUT", "/v1/players/p030", { name: "Pat" }, from),
    (from) => signed(key, "GET", `${BOARD}/export`, undefined, from),
    (from) => api("GET", "/v1/status", undefined, from),
  ];
  for (const send of requests) {
    const from = realEdge();
    for (const method of ["relay", "answer"]) {
      const made = await callsDuring(async () => expect((await send(from)).status).toBeLessThan(300));
      expect(made).toMatchObject([{ kind: "pool", method }]);
      await advance(CACHE.settingsMs);
    }
  }
});

test("the reads of competitions are one call too", async () => {
  const league = { rounds: "daily", divisions: [{ name: "bronze" }] };
  await makeMode("arena", { windows: ["daily"], league, teams: { count: null } });
  const { standings } = await submit("arena", "ana", 1, { team: "red" });
  await settle();
  const round = `/v1/boards/arena/${standings[0].window}`;
  const paths = ["/league?player_id=ana", "/teams", "/teams/red", "/friends?id=ana&ranks=true"].map(
    (rest) => round + rest,
  );
  for (const path of [...paths, "/v1/players/ana/standings?ranks=true", "/v1/players/ana/results?mode=arena"])
    expect(await callsDuring(() => get(path, realEdge())), path).toMatchObject([{ kind: "pool" }]);
});

test("the largest signed attachment goes and comes in one call each, and a larger or altered one is refused", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 1, { match_id: "m" });
  const [key, from, path] = [await makeKey(), realEdge(), "/v1/modes/arena/players/ana/scores/m/attachment"];
  const file = Uint8Array.from({ length: COMPETITION.attachmentBytes }, (_, i) => i % 251);
  const put = (bytes: Uint8Array, status: number, signedBytes = bytes) =>
    callsDuring(async () => {
      const reply = await api("PUT", path, bytes, { ...signature(key, "PUT", path, signedBytes), ...from });
      expect(reply.status, reply.text).toBe(status);
    });
  expect(await put(new Uint8Array(file.length + 1), 413)).toEqual([]);
  await put(file.with(file.length - 1, 255), 401, file);
  expect(await put(file, 204)).toMatchObject([{ kind: "pool" }]);
  await settle();
  const { attachment } = await get(`${BOARD}/players/ana`);
  const fetched = await callsDuring(async () => {
    const { bytes } = await api("GET", attachment, undefined, from);
    expect(Buffer.compare(bytes, file)).toBe(0);
  });
  expect(fetched).toMatchObject([{ kind: "pool" }]);
});

test("scores go straight to their ledger while the key and mode are confirmed, and one request renews them", async () => {
  await makeMode("arena");
  const [key, world] = [await makeKey(), stillWorld()];
  const from = world.edge();
  const post = (path = "/v1/scores", body: object = scoreOf("arena", "ana", 1)) =>
    world.tripsOf(async () => expect((await signed(key, "POST", path, body, from)).status).toBe(202));
  expect([await post(), await post()]).toEqual([["pool"], ["ledger"]]);
  expect(await post("/v1/scores/batch", { scores: [scoreOf("arena", "ana", 1)] })).toEqual(["ledger"]);
  expect(await post("/v1/scores/batch", { scores: [scoreOf("arena", "ana", 1), scoreOf("typo", "ana", 1)] })).toEqual([
    "pool",
  ]);
  world.time += CACHE.settingsMs - CACHE.edgeRenewMs;
  // The member renews its own copies as it answers, which takes it a moment.
  await until(async () => (await post())[0] === "pool" && (world.time += CACHE.edgeRenewMs));
  await post();
  expect(await post()).toEqual(["ledger"]);
});

test.for([0, -60_000, 60_000])("a deleted key is refused within 4 s, with clocks %i ms apart", async (skewMs) => {
  await makeArena(ladder(3));
  const [key, world] = [await makeKey(), stillWorld({ skewMs })];
  const [from, token] = [world.edge(), await tokenFor(key, "p001")];
  const statuses = async () => [
    (await signed(key, "POST", "/v1/scores", scoreOf("arena", "ana", 1), from)).status,
    (await api("GET", TOP, undefined, { ...token, ...from })).status,
  ];
  expect(await statuses()).toEqual([202, 200]);
  await ok("DELETE", `/v1/keys/${key.key_id}`);
  world.time += CACHE.settingsMs / 2 - 1;
  expect(await statuses()).toEqual([202, 200]);
  world.time += CACHE.settingsMs / 2 + 1;
  expect(await statuses()).toEqual([401, 401]);
});

test("an edge does not refuse on old settings: a mode that has turned public is read at once", async () => {
  await makeArena(ladder(3));
  const world = stillWorld();
  const from = world.edge();
  await get(TOP, from);
  expect(
    await world.tripsOf(async () => expectProblem(await api("GET", TOP, undefined, { token: null, ...from }), 401)),
  ).toEqual([]);
  await ok("PUT", "/v1/modes/arena", { visibility: "public" });
  world.time += CACHE.settingsMs;
  expect(await world.tripsOf(() => get(TOP, { token: null, ...from }))).toEqual(["pool"]);
});

test("an operator sees their own change to a mode in their next request", async () => {
  await makeArena(ladder(3), { visibility: "public" });
  const world = stillWorld();
  const from = world.edge();
  await get(TOP, { token: null, ...from });
  world.time++;
  await ok("PUT", "/v1/modes/arena", { visibility: "private" }, from);
  expectProblem(await api("GET", TOP, undefined, { token: null, ...from }), 401);
});

test("a private mode's page is never kept under the key of a public one that had its name", async () => {
  await makeArena(ladder(3), { visibility: "public" });
  const world = stillWorld();
  const [first, second] = [world.edge(), world.edge()];
  await get(TOP, first);
  await runJob("DELETE", "/v1/modes/arena");
  await makeArena([["secret", 1]]);
  await get("/v1/modes/arena", second);
  // The first edge still holds the public mode, and lets its operator's read be shared with anyone.
  const [operator, stranger] = await Promise.all([
    api("GET", `${TOP}?limit=7`, undefined, first),
    api("GET", `${TOP}?limit=7`, undefined, { token: null, ...first }),
  ]);
  expect(operator.body.entries).toMatchObject([{ player_id: "secret" }]);
  expectProblem(stranger, 401);
});

test("the data centre's cache carries a page and its settings to other isolates, and never the master secret", async () => {
  await makeArena(ladder(3));
  const world = stillWorld();
  const [first, second] = [world.edge(), world.edge()];
  await get(TOP, second);
  world.time += CACHE.settingsMs;
  expect(await world.tripsOf(() => get(TOP, first))).toEqual(["pool"]);
  world.time += CACHE.boardMs - 1;
  expect(await world.tripsOf(() => get(TOP, second))).toEqual([]);
  const { master } = await platform.registry.deployment();
  expect([...world.cache.values()].join()).not.toContain(master);
});

test("the real Cache API is keyed on the request's host", async () => {
  await platform.dataCentre(ORIGIN).put("a/b", "text", 5000);
  const found = await (await caches.open("rostrum")).match(`${ORIGIN}/cache/4/a%2Fb`);
  expect([await found.text(), await platform.dataCentre(ORIGIN).get("a/b")]).toEqual(["text", "text"]);
  expect(await platform.dataCentre("https://other.test").get("a/b")).toBeUndefined();
});

test("with no Cache API, many isolates cost the objects no more than one does", async () => {
  await makeArena(ladder(3), { visibility: "public" });
  const world = stillWorld({ hasCache: false });
  const made = await callsDuring(() => Promise.all(Array.from({ length: 50 }, () => get(TOP, world.edge()))));
  expect(made.map(({ kind, method }) => `${kind}.${method}`)).toEqual([
    "registry.deployment",
    "registry.mode",
    "coordinator.view",
    "shard.slice",
  ]);
});

test("with the pool down, an edge gives its last page, marked stale, until its settings expire", async () => {
  await makeArena(ladder(3));
  const time = { now: now() };
  const { edge } = realEdge();
  const from = { edge: new Edge({ ...platform, now: () => time.now }, edge.services, ORIGIN) };
  const before = await get(TOP, from);
  fail(({ kind }) => kind === "pool");
  time.now += 2 * CACHE.boardMs;
  expect(await get(TOP, from)).toEqual({ ...before, stale: true });
  time.now += CACHE.settingsMs;
  expectProblem(await api("GET", TOP, undefined, from), 503, "unavailable");
});

test("a score whose answer from the pool is lost is not sent again by the edge", async () => {
  await makeMode("arena", { operator: "sum" });
  const from = realEdge();
  intercept((call, proceed) =>
    call.method === "relay" ? proceed().then(() => Promise.reject(new Error("lost"))) : proceed(),
  );
  calls.length = 0;
  const score = scoreOf("arena", "ana", 1);
  expectProblem(await api("POST", "/v1/scores", score, from), 503);
  expect(calls.filter(({ method }) => method === "submit")).toHaveLength(1);
  expect(await ok("POST", "/v1/scores", score, from)).toMatchObject({ duplicate: true, standings: [{ score: 1 }] });
});

test("a large export is made by the Worker, and is the same as the pool's", async () => {
  await makeArena(ladder(40));
  const exported = async () => {
    let text;
    const made = await callsDuring(async () => ({ text } = await api("GET", `${BOARD}/export`, undefined, realEdge())));
    return [text, made.some(({ kind }) => kind === "shard")];
  };
  const [text, readsShard] = await exported();
  expect([text.trim().split("\n").length, readsShard]).toEqual([41, false]);
  withLimits(EXPORT, { poolEntries: 39 });
  expect(await exported()).toEqual([text, true]);
});

test("a socket to a known board is one call on settings of any age, and is still refused if they have changed", async () => {
  await makeArena(ladder(3));
  const [key, world] = [await makeKey(), stillWorld()];
  const [{ edge }, { token }] = [world.edge(), await tokenFor(key, "p001")];
  const join = async () => {
    world.trips = [];
    const request = new Request(`${ORIGIN}${BOARD}/live?token=${token}`, { headers: { upgrade: "websocket" } });
    const { status, webSocket } = await app.fetch(request, edge);
    webSocket?.accept();
    webSocket?.close(1000);
    return [status, ...world.trips];
  };
  expect(await join()).toEqual([101, "pool", "hub"]);
  world.time += 2 * CACHE.settingsMs;
  expect(await join()).toEqual([101, "hub"]);
  await ok("DELETE", `/v1/keys/${key.key_id}`);
  await outlastSettings();
  await settle();
  world.time += 2 * CACHE.settingsMs;
  expect(await join()).toEqual([401, "hub", "pool"]);
  expect(await join()).toEqual([401, "pool"]);
});

test("a reader who comes seldom is given the edge's last page when the pool has none", async () => {
  await makeArena(ladder(3));
  const world = stillWorld();
  const from = world.edge();
  const before = await get(TOP, from);
  world.member = new Services({ ...platform, now: () => world.time });
  fail(({ kind }) => kind === "shard");
  world.time += 2 * CACHE.settingsMs;
  expect(await world.tripsOf(async () => expect(await get(TOP, from)).toEqual({ ...before, stale: true }))).toEqual([
    "pool",
  ]);
  world.time += 2 * CACHE.settingsMs;
  expectProblem(await api("GET", TOP, undefined, { token: null, ...from }), 401);
});

test("after a change to its mode, a score is still one call and so is a page", async () => {
  await makeArena(ladder(3));
  const world = stillWorld();
  const from = world.edge();
  await get(TOP, from);
  await ok("PUT", "/v1/modes/arena", { max_score: 5000 });
  await submit("arena", "bo", 1);
  const made = await callsDuring(() => ok("POST", "/v1/scores", scoreOf("arena", "ana", 1), from));
  expect(made).toMatchObject([{ kind: "ledger" }]);
  world.time += CACHE.boardMs;
  await world.member.directory.currentMode("arena");
  expect(await world.tripsOf(() => get(TOP, from))).toEqual(["pool"]);
});

test("one reader's bad cursor fails no other reader", async () => {
  await makeArena(ladder(3));
  const from = stillWorld().edge();
  const replies = await Promise.all([`${TOP}?cursor=undefined`, TOP].map((path) => api("GET", path, undefined, from)));
  expect(replies.map(({ status }) => status)).toEqual([400, 200]);
  expectProblem(await api("GET", `${TOP}?cursor=undefined`, undefined, from), 400);
});

test("a HEAD request is signed as one", async () => {
  await makeArena(ladder(3));
  const [key, from] = [await makeKey(), stillWorld().edge()];
  for (const path of [TOP, TOP, BOARD]) expect((await signed(key, "HEAD", path, undefined, from)).status).toBe(200);
});
