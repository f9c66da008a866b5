// No score is dropped or changed behind a success, and no input makes an error large.
import { beforeEach, expect, test } from "vitest";
import { HOUR } from "../../shared/limits.ts";
import { api, get, makeMode, now, ok, scoreOf, settle, submit } from "../../test/workerd/harness.ts";
import { BOARD, ladder, makeArena, useFewLedgers } from "../../test/workerd/support/boards.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";

useFewLedgers();
beforeEach(() => makeMode("arena", { segments: ["track", "car"] }));

const withMetadata = (text, score = "1") =>
  `{"mode":"arena","player_id":"ana","match_id":"${crypto.randomUUID()}","ended_at":"2026-10-16T00:00:00Z","score":${score},"metadata":${text}}`;

test("a score that no window takes says so, again when it is repeated", async () => {
  const iso = (offset) => new Date(now() + offset).toISOString();
  await makeMode("cup", { windows: [], seasons: [{ key: "over", starts_at: iso(-2 * HOUR), ends_at: iso(-HOUR) }] });
  const scores = [scoreOf("cup", "ana", 1), scoreOf("cup", "ana", 1, { ended_at: iso(-1.5 * HOUR) })];
  const { results } = await ok("POST", "/v1/scores/batch", { scores: [...scores, ...scores] });
  expect(results.map(({ counted }) => counted)).toEqual([false, true, false, true]);
});

test("the same identity with other segments is a conflict", async () => {
  const first = scoreOf("arena", "ana", 5, { segments: { track: "alps", car: "red" } });
  await ok("POST", "/v1/scores", first);
  expect(await ok("POST", "/v1/scores", { ...first, segments: { car: "RED", track: "alps" } })).toMatchObject({
    duplicate: true,
  });
  for (const segments of [{ track: "coast", car: "red" }, { car: "red" }, undefined])
    expectProblem(await api("POST", "/v1/scores", { ...first, segments }), 409, "match_conflict", "segments.track");
});

test.each([
  ['{"steam":76561198000000001}', "metadata.steam"],
  ['{"steam":76561198000000016}', "metadata.steam"],
  ['{"laps":[1,{"id":-9007199254740993}]}', "metadata.laps.1.id"],
  ['{"pi":3.14159265358979323846}', "metadata.pi"],
  ['{"tenth":0.10000000000000001}', "metadata.tenth"],
  ['{"huge":1e400}', "metadata.huge"],
  ['{"tiny":1e-400}', "metadata.tiny"],
])("%s would come back changed, so it is refused by name on every route", async (text, field) => {
  expectProblem(await api("POST", "/v1/scores", withMetadata(text)), 400, "invalid_field", field, "string");
  for (const path of ["/v1/scores/batch", "/v1/modes/arena/import"]) {
    const { results } = await ok("POST", path, `{"scores":[${withMetadata(text)},null,${withMetadata("{}")}]}`);
    expect(results).toMatchObject([
      { detail: expect.stringContaining(field) },
      { accepted: false },
      { accepted: true },
    ]);
  }
});

test("numbers that survive come back, as does a long one in a string, and a score's own noise is still rounded", async () => {
  const text = String.raw`{"id":"76561198000000001","q":"\"99999999999999999999","max":9007199254740991,"sum":0.30000000000000004,"padded":1.50000000000000000,"e":1e300,"none":null}`;
  await ok("POST", "/v1/scores", withMetadata(text, "7.0000000000000000001"));
  expect(await get(`${BOARD}/players/ana`)).toMatchObject({ score: 7, metadata: JSON.parse(text) });
});

test.each(["segments", "tiebreakers"])("a huge %s object is refused alone, in few words", async (field) => {
  const wide = Object.fromEntries(Array.from({ length: 150_000 }, (_, i) => [i.toString(36), null]));
  const long = { ["k".repeat(1_900_000)]: field === "segments" ? "v" : 1 };
  for (const value of [wide, long]) {
    const scores = [scoreOf("arena", "ana", 1, { [field]: value }), scoreOf("arena", "bo", 1)];
    const { results } = await ok("POST", "/v1/scores/batch", { scores });
    expect(results.map(({ accepted }) => accepted)).toEqual([false, true]);
    expect(results[0].detail).toMatch(new RegExp(`^${field}.{1,300}$`));
  }
});

test("no field's huge value or name is echoed", async () => {
  const huge = "x".repeat(1_900_000);
  const first = scoreOf("arena", "ana", 1);
  await ok("POST", "/v1/scores", first);
  const changes = ["mode", "player_id", "score", "name", "ended_at", "metadata", "segments"].map((field) => ({
    [field]: huge,
  }));
  for (const change of [...changes, { [huge]: 1 }, { tiebreakers: { [huge]: 1 } }, { segments: { track: huge } }]) {
    const reply = await api("POST", "/v1/scores", { ...first, ...change });
    expect([reply.status < 500 && reply.status >= 400, reply.text.length < 600]).toEqual([true, true]);
  }
});

test("a cursor works only on the list that gave it", async () => {
  await makeArena(
    ladder(3).map(([player, score]) => [player, score, { segments: { track: "a" } }]),
    { windows: ["all-time", "daily"] },
  );
  await makeMode("other");
  for (const player of ["x", "y"]) await ok("DELETE", `/v1/boards/arena/players/${player}`);
  await submit("arena", "p001", 1);
  await settle();
  const lists = [
    `${BOARD}/top?`,
    `${BOARD}/top?segment=track:a&`,
    "/v1/boards/arena/daily-2026-10-16/top?",
    "/v1/modes/arena/bans?",
    "/v1/modes/arena/players/p001/scores?",
    "/v1/modes?",
  ];
  const others = [
    "/v1/boards/other/all-time/top?",
    "/v1/modes/other/bans?",
    "/v1/modes/arena/players/p002/scores?",
    "/v1/jobs?",
  ];
  for (const list of lists) {
    const { next_cursor } = await get(`${list}limit=1`);
    for (const target of [...lists, ...others]) {
      const reply = await api("GET", `${target}cursor=${next_cursor}`);
      expect([target, reply.body.code]).toEqual([target, target === list ? undefined : "invalid_cursor"]);
    }
  }
});
