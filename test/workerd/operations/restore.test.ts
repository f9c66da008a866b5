import { expect, onTestFinished, test } from "vitest";
import { signRequest } from "../../../client/signature.ts";
import {
  api,
  calls,
  destroy,
  fail,
  get,
  jobEnd,
  listing,
  logs,
  makeMode,
  newIsolate,
  now,
  ok,
  platform,
  runJob,
  scoreOf,
  settle,
  submit,
  submitAll,
  until,
} from "../harness.ts";
import { boardObjects, placesHolding } from "./storage.ts";
import {
  archived,
  ban,
  board,
  close,
  compact,
  configure,
  crowd,
  history,
  iso,
  loseAndRestore,
  loseObjects,
  passDays,
  refusal,
  start,
  TODAY,
  verify,
  voidScore,
} from "./support.ts";

async function signedStatus(key: any, path: string) {
  const signature = await signRequest(key, { method: "GET", path, time: Math.floor(now() / 1000) });
  return (await api("GET", path, undefined, { token: null, headers: { "rostrum-signature": signature } })).status;
}

test("after all object storage is destroyed, R2 alone gives identical boards in more and in fewer partitions", async () => {
  await makeMode("arena", {
    operator: "sum",
    decimals: 2,
    windows: ["daily", "weekly", "all-time"],
    segments: ["region"],
    tiebreakers: [{ name: "deaths", order: "asc" }],
    tiers: [{ name: "gold", top_percent: 10 }],
    history_days: 1,
    max_shard_entries: 16,
  });
  await makeMode("laps", { order: "asc", ties: "shared", history_days: 1 });
  const play = async (round: number) => {
    const details = (i: number) => ({
      name: `Joué ${i}.${round}`,
      ended_at: iso(now() - 1000 * (i % 3)),
      tiebreakers: { deaths: (i + round) % 4 },
      segments: { region: i % 4 ? "eu" : "us" },
      metadata: { round, note: "é🎮" },
    });
    await submitAll(
      "arena",
      crowd(30).map(([player], i) => [player, ((i * round) % 17) / 4 - 1, { ...details(i), match_id: `r${round}` }]),
    );
    await submitAll("laps", [...crowd(5), ["玩家", 30 - round]]);
  };
  // Some scores are forgotten, some in Parquet and some only in log segments.
  await play(1);
  await passDays(2);
  await play(2);
  await compact();
  await play(3);
  await ban("arena", "p7", "?reason=aimbot");
  await voidScore("arena", "p8", "r2");
  await ok("PUT", "/v1/players/p9", { name: "Renamed" });
  await ok("PUT", "/v1/players/p9/friends", { ids: ["p1", "p2"] });
  await ok("PUT", "/v1/players/p9/friends", { ids: ["p3"] });

  const everything = async () => {
    await settle();
    const seen: Record<string, unknown> = {};
    for (const mode of ["arena", "laps"]) {
      for (const { window, segment, state } of (await get(`/v1/modes/${mode}/boards`)).boards) {
        const entries = await listing(mode, window, segment ? `segment=${segment}` : "");
        seen[`${mode} ${window} ${segment} ${state}`] = entries;
      }
      seen[mode] = [await get(`/v1/modes/${mode}`), await get(`/v1/modes/${mode}/bans`), await history(mode, "p8")];
    }
    const { as_of: _asOf, ...closed } = await get(`/v1/boards/arena/${TODAY}/players/p12`);
    return { ...seen, closed, friends: await get("/v1/boards/arena/all-time/friends?player_id=p9") };
  };
  const before: any = await everything();
  expect(Object.keys(before).filter((key) => key.startsWith("arena "))).toHaveLength(12);
  expect(before[`arena ${TODAY} null closed`]).toHaveLength(29);

  for (const partitions of [5, 1]) {
    expect(await loseAndRestore(partitions)).toMatchObject({ partitions, modes: 2 });
    expect(await everything()).toEqual(before);
  }
  expect(await verify("arena")).toMatchObject({ differences: 0, checked: 2 * 29 });
});

test("scores from before and after a restore are each counted once by the next", async () => {
  await makeMode("arena", { operator: "sum" });
  const first = scoreOf("arena", "ana", 10);
  await ok("POST", "/v1/scores", first);
  await loseAndRestore(3);
  expect(await ok("POST", "/v1/scores", first)).toMatchObject({ duplicate: true });
  await submit("arena", "ana", 1);
  await loseAndRestore(2);
  expect(await board("arena")).toEqual([["ana", 11]]);
});

test("keys and tokens still work, a deleted key and mode stay deleted, and R2 holds no secret", async () => {
  await makeMode("arena");
  await makeMode("deleted");
  await submit("deleted", "ana", 1);
  await runJob("DELETE", "/v1/modes/deleted");
  const [kept, revoked] = [await ok("POST", "/v1/keys", { name: "a" }), await ok("POST", "/v1/keys", { name: "b" })];
  const { token } = await ok("POST", "/v1/players/ana/token");
  await archived();
  await ok("DELETE", `/v1/keys/${revoked.key_id}`);
  const { master } = (await platform.registry.deployment())!;
  expect([await placesHolding(master), await placesHolding(kept.secret)]).toEqual([["registry.state"], []]);

  await loseAndRestore(3);
  const path = "/v1/boards/arena/all-time/top";
  expect([await signedStatus(kept, path), await signedStatus(revoked, path)]).toEqual([200, 401]);
  expect((await api("GET", path, undefined, { token })).status).toBe(200);
  expect((await get("/v1/modes")).modes).toMatchObject([{ name: "arena" }]);
});

test("under another operator's key the boards come back, and the keys are dropped for good", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 10);
  const key = await ok("POST", "/v1/keys", { name: "server" });
  await archived();
  await loseObjects(2);
  const { adminKey } = platform;
  onTestFinished(() => configure({ adminKey }));
  await configure({ adminKey: "another-admin-key-0123456789" });
  expect((await runJob("POST", "/v1/restore")).result).toMatchObject({ keys_restored: 0, keys_dropped: 1 });
  expect(await signedStatus(key, "/v1/boards/arena/all-time/top")).toBe(401);
  expect(await loseAndRestore(2)).toMatchObject({ keys_restored: 0, keys_dropped: 0 });
  expect(await board("arena")).toEqual([["ana", 10]]);
});

test("a ledger that has lost its storage takes no score, and a restore brings its players back", async () => {
  await makeMode("arena", { operator: "sum" });
  await submit("arena", "ana", 10);
  await settle();
  await archived();
  await destroy("ledger", calls.find(({ method }) => method === "submit")!.name);
  expect((await api("POST", "/v1/scores", scoreOf("arena", "ana", 1))).status).toBe(503);
  await loseObjects(2);
  await runJob("POST", "/v1/restore");
  await submit("arena", "ana", 1);
  expect(await board("arena")).toEqual([["ana", 11]]);
});

test("callers get 503 until the boards are whole", async () => {
  await makeMode("arena");
  await submit("arena", "ana", 10);
  await archived();
  await loseObjects(2);
  expect(await refusal("PUT", "/v1/modes/arena", {})).toEqual([503, "restore_needed"]);
  const mend = fail(({ method }) => method === "apply");
  const job = await start("POST", "/v1/restore");
  await until(async () => (await get("/v1/status")).parked > 0);
  expect(await refusal("POST", "/v1/scores", scoreOf("arena", "bo", 1))).toEqual([503, "restoring"]);
  expect(await refusal("GET", "/v1/boards/arena/all-time/top")).toEqual([503, "restoring"]);
  mend();
  expect((await jobEnd(job)).state).toBe("done");
  expect(await listing("arena")).toMatchObject([{ player_id: "ana" }]);
});

test("a restore needs an archive and an empty deployment", async () => {
  expect(await refusal("POST", "/v1/restore")).toEqual([409, "nothing_to_restore"]);
  await makeMode("arena");
  await archived();
  expect(await refusal("POST", "/v1/restore")).toEqual([409, "not_empty"]);
});

test("a deployment lost halfway through closing closes after its restore", async () => {
  await makeMode("arena", { windows: ["daily"] });
  await submitAll("arena", crowd(3));
  fail(({ method, args }) => method === "put" && args[0].startsWith("closed/"));
  await start("POST", `/v1/boards/arena/${TODAY}/close`);
  await until(() => logs.some(({ event }) => event === "job_retry"));
  await loseAndRestore(3);
  expect(await submit("arena", "late", 1)).toMatchObject({ closed: [TODAY] });
  await passDays(0.01);
  expect(await get(`/v1/boards/arena/${TODAY}/players/p0`)).toMatchObject({ rank: 3, total: 3 });
  expect(await boardObjects(TODAY)).toEqual([]);
});

test("a deployment lost halfway through a replay comes back under the old rules", async () => {
  await makeMode("arena", { windows: ["daily", "all-time"] });
  await submitAll("arena", [...crowd(2), ...crowd(2)]);
  await close("arena", TODAY);
  fail(({ method }) => method === "swapRules");
  await start("POST", "/v1/modes/arena/replay", { operator: "sum" });
  await until(() => logs.some(({ event }) => event === "job_retry"));
  await submit("arena", "p0", 15);
  await loseAndRestore(3);
  expect((await board("arena")).join(" ")).toBe("p1,20 p0,15");
});

test("a message from before a restore changes nothing after it", async () => {
  await makeMode("arena");
  await submit("arena", "cheat", 99);
  const [message] = (await until(() => calls.find(({ kind }) => kind === "queue")))!.args;
  await ban("arena", "cheat");
  await submit("arena", "ana", 1);
  await loseAndRestore(2);
  await newIsolate().consumer.deliver([message]);
  expect(await board("arena")).toEqual([["ana", 1]]);
  expect(await boardObjects(message.epoch)).toEqual([]);
});
