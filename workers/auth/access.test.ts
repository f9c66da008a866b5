import { decodeJwt, decodeProtectedHeader, SignJWT, UnsecuredJWT } from "jose";
import { beforeEach, describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../shared/limits.ts";
import {
  abortAll,
  advance,
  api,
  fail,
  get,
  logs,
  makeMode,
  now,
  ok,
  outlastSettings,
  platform,
  scoreOf,
  settle,
  submit,
} from "../../test/workerd/harness.ts";
import { BOARD, useFewLedgers } from "../../test/workerd/support/boards.ts";
import { makeKey, signature, signed, tokenFor } from "../../test/workerd/support/callers.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
import { Services } from "../services.ts";

useFewLedgers();
beforeEach(async () => {
  await makeMode("arena");
  await makeMode("other");
});

const TOP = `${BOARD}/top`;
const ANYONE = { token: null };

describe("a server's key", () => {
  test("works at once, shows its secret once, and stops within 5 s of being deleted", async () => {
    const created = await api("POST", "/v1/keys", { name: "server" });
    const key = created.body;
    expect(created.status).toBe(201);
    expect((await signed(key, "POST", "/v1/scores", scoreOf("arena", "zoë", 1))).status).toBe(202);
    expect((await signed(key, "GET", `${BOARD}/players/zo%C3%AB?around=1`)).status).toBe(200);
    const listed = await api("GET", "/v1/keys");
    expect(listed.body.keys).toMatchObject([{ key_id: key.key_id, scopes: ["read", "submit"] }]);
    expect(listed.text).not.toContain(key.secret);
    expect((await api("DELETE", `/v1/keys/${key.key_id}`)).status).toBe(204);
    await advance(5000);
    expectProblem(await signed(key, "GET", TOP), 401);
    expectProblem(await api("DELETE", `/v1/keys/${key.key_id}`), 404);
  });

  test("signs the time, method, path, query and body", async () => {
    const key = await makeKey();
    const score = scoreOf("arena", "ana", 1);
    const t = Math.floor(now() / 1000);
    const good = signature(key, "POST", "/v1/scores", score, t).headers["rostrum-signature"];
    const wrong = [
      signature(key, "PUT", "/v1/scores", score),
      signature(key, "POST", "/v1/scores/batch", score),
      signature(key, "POST", "/v1/scores?wait=true", score),
      signature(key, "POST", "/v1/scores", { ...score, score: 2 }),
      signature({ ...key, secret: (await makeKey()).secret }, "POST", "/v1/scores", score),
      ...[good.replace(`t=${t}`, `t=${t + 1}`), good.slice(0, -2), ""].map((header) => ({
        token: null,
        headers: { "rostrum-signature": header },
      })),
    ];
    for (const options of wrong) expectProblem(await api("POST", "/v1/scores", score, options), 401, "bad_signature");
    expectProblem(await api("GET", `${BOARD}/players/ana`), 404, "not_ranked");
  });

  test("may be 300 s off the clock, either way", async () => {
    const key = await makeKey();
    const statuses = [];
    for (const skew of [-301, -290, 300, 310])
      statuses.push(
        (await api("GET", TOP, undefined, signature(key, "GET", TOP, undefined, Math.floor(now() / 1000) + skew)))
          .status,
      );
    expect(statuses).toEqual([401, 200, 200, 401]);
  });

  test("with a pinned certificate, needs that certificate verified and unrevoked", async () => {
    const pin = "ab".repeat(32);
    const key = await makeKey({ client_cert_sha256: Array(32).fill("AB").join(":") });
    const over = (changes) =>
      signed(key, "GET", TOP, undefined, {
        cf: { tlsClientAuth: { certVerified: "SUCCESS", certRevoked: "0", certFingerprintSHA256: pin, ...changes } },
      });
    expect((await over({})).status).toBe(200);
    for (const changes of [
      { certFingerprintSHA256: "cd".repeat(32) },
      { certVerified: "FAILED:self signed certificate" },
      { certRevoked: "1" },
    ])
      expectProblem(await over(changes), 401, "bad_certificate");
    expectProblem(await signed(key, "GET", TOP), 401, "bad_certificate");
  });

  test("may do only what its scopes allow", async () => {
    await submit("arena", "ana", 1);
    const needs = [
      ["read", "GET", TOP],
      ["read", "GET", `${BOARD}/export`],
      ["read", "GET", "/v1/players/ana/standings"],
      ["submit", "POST", "/v1/scores", scoreOf("arena", "ana", 1)],
      ["submit", "PUT", "/v1/players/ana", { name: "Ana" }],
      ["submit", "PUT", "/v1/players/ana/friends", { ids: [] }],
      ["submit", "POST", "/v1/players/ana/token"],
      ["moderate", "GET", "/v1/modes/arena/players/ana/scores"],
      ["moderate", "DELETE", "/v1/boards/arena/players/bo"],
      ["operator", "GET", "/v1/status"],
      ["operator", "GET", "/v1/modes"],
      ["operator", "PUT", "/v1/modes/arena", {}],
      ["operator", "POST", "/v1/keys", { name: "another" }],
    ];
    for (const scope of ["read", "submit", "moderate"]) {
      const key = await makeKey({ scopes: [scope] });
      for (const [needed, method, path, body] of needs) {
        const { status } = await signed(key, method, path, body);
        expect(status < 300 ? "allowed" : status, JSON.stringify([scope, method, path])).toBe(
          scope === needed ? "allowed" : 403,
        );
      }
    }
    for (const [, method, path, body] of needs) expectProblem(await api(method, path, body, ANYONE), 401);
  });

  test("covers only its modes, also within a batch and in a player's standings", async () => {
    const key = await makeKey({ modes: ["arena"] });
    await submit("other", "ana", 9);
    expectProblem(await signed(key, "GET", "/v1/boards/other/all-time/top"), 403);
    expectProblem(await signed(key, "POST", "/v1/scores", scoreOf("other", "ana", 1)), 403);
    const batch = await signed(key, "POST", "/v1/scores/batch", {
      scores: [scoreOf("other", "ana", 1), scoreOf("arena", "ana", 1)],
    });
    expect(batch.body.results).toMatchObject([{ accepted: false, code: "forbidden" }, { accepted: true }]);
    expect((await signed(key, "GET", "/v1/players/ana/standings")).body.standings).toEqual([
      { mode: "arena", window: "all-time", score: 1 },
    ]);
  });

  test("is accepted over a URL that a zone has normalised since it was signed", async () => {
    const key = await makeKey();
    const path = (id, query = "") => `${BOARD}/players/${id}${query}`;
    await makeMode("arena", { segments: ["region"] });
    await submit("arena", "zoë~a-b.c", 1, { segments: { region: "eu-west" } });
    const arrives = "zo%C3%AB~a-b.c";
    const query = "?segment=region%3Aeu-west";
    const cases = [
      [path("zo%c3%ab~a-b.c"), path(arrives)],
      [path("zo%C3%AB%7Ea-b.c"), path(arrives)],
      [path("zo%c3%ab%7ea-b.c", "?segment=region%3aeu-west"), path(arrives, query)],
      [path("zo%c3%ab%7ea-b.c", "?segment=region%3aeu-west"), path(arrives, "?segment=region%3aeu-west")],
      [path("zo%C3%AB%7Ea%2Db%2Ec", "?segment=region%3Aeu%2Dwest"), path(arrives, query)],
      [path("zo%C3%AB%7Ea%2Db%2Ec").replace("all-time", "all%2Dtime"), path(arrives)],
    ];
    for (const [sent, seen] of cases) await get(seen, signature(key, "GET", sent));
    expectProblem(await api("GET", path(arrives), undefined, signature(key, "GET", path("zo%c3%ac~a-b.c"))), 401);
  });

  test.for([
    ["a lifted ban", ["POST", "/v1/boards/arena/players/ana/restore"], ["DELETE", "/v1/boards/arena/players/ana"]],
    ["a ban", ["DELETE", "/v1/boards/arena/players/ana"], ["POST", "/v1/boards/arena/players/ana/restore"]],
    ["a name", ["PUT", "/v1/players/ana", { name: "First" }], ["PUT", "/v1/players/ana", { name: "Second" }]],
    ["friends", ["PUT", "/v1/players/ana/friends", { ids: ["bo"] }], ["PUT", "/v1/players/ana/friends", { ids: [] }]],
  ])("cannot undo a later change by sending %s again", async ([, [method, path, body], later]) => {
    const key = await makeKey({ scopes: ["submit", "moderate"] });
    for (const player of ["ana", "bo"]) await submit("arena", player, 1);
    const state = async () => (await get(`${BOARD}/friends?player_id=ana`)).entries;
    const captured = signature(key, method, path, body);
    await ok(method, path, body, captured);
    const first = await state();
    await ok(method, path, body, captured);
    await ok(later[0], later[1], later[2]);
    const second = await state();
    expect(second).not.toEqual(first);
    await abortAll();
    expectProblem(await api(method, path, body, captured), 429, "repeated_signature");
    expect(await state()).toEqual(second);
    await advance(1000);
    expect((await signed(key, method, path, body)).status).toBe(200);
    expect(await state()).toEqual(first);
  });
});

describe("a player's token", () => {
  test("reads its key's modes, and its own friends and standings, and nothing else", async () => {
    const ana = await tokenFor(await makeKey({ modes: ["arena"] }), "ana");
    expect(decodeJwt(ana.token).sub).toBe("ana");
    for (const path of [TOP, "/v1/modes/arena", `${BOARD}/friends?player_id=ana`, "/v1/players/ana/standings"])
      await get(path, ana);
    expect(await get(BOARD, ana)).not.toHaveProperty("shards");
    const refused = [
      ["GET", "/v1/boards/other/all-time/top"],
      ["GET", `${BOARD}/friends?player_id=bo`],
      ["GET", "/v1/players/bo/standings"],
      ["GET", `${BOARD}/export`],
      ["GET", "/v1/status"],
      ["POST", "/v1/players/ana/token"],
      ["POST", "/v1/scores", scoreOf("arena", "ana", 1)],
      ["PUT", "/v1/players/ana", { name: "Ana" }],
    ];
    for (const [method, path, body] of refused) expectProblem(await api(method, path, body, ana), 403);
  });

  test("can be made for one of its issuer's modes alone", async () => {
    const path = "/v1/players/ana/token";
    const { token } = await ok("POST", path, { mode: "arena" });
    await get(TOP, { token });
    expectProblem(await api("GET", "/v1/boards/other/all-time/top", undefined, { token }), 403);
    expectProblem(await signed(await makeKey({ modes: ["arena"] }), "POST", path, { mode: "other" }), 403);
  });

  test("reads nothing that its key could not", async () => {
    await makeMode("arena", { client_scores: true });
    await makeMode("other", { visibility: "public" });
    const ana = await tokenFor(await makeKey({ scopes: ["submit"] }), "ana");
    await ok("POST", "/v1/scores", scoreOf("arena", "ana", 1), ana);
    const paths = ["/top", "/players/ana", "/friends", "/histogram"].map((path) => BOARD + path);
    for (const path of [...paths, "/v1/modes/arena", "/v1/players/ana/standings"])
      expectProblem(await api("GET", path, undefined, ana), 403, "forbidden", "read");
    expectProblem(await api("GET", `${BOARD}/live?token=${ana.token}`, undefined, ANYONE), 403);
    await get("/v1/boards/other/all-time/top", ana);
  });

  test("lasts an hour, and dies with its key", async () => {
    const [kept, deleted] = [await makeKey(), await makeKey()];
    const [first, second] = [await tokenFor(kept, "ana"), await tokenFor(deleted, "ana")];
    await get(TOP, second);
    await ok("DELETE", `/v1/keys/${deleted.key_id}`);
    await advance(5000);
    expectProblem(await api("GET", TOP, undefined, second), 401);
    await advance(HOUR - MINUTE);
    await get(TOP, first);
    await advance(MINUTE);
    expectProblem(await api("GET", TOP, undefined, first), 401, "expired_token");
  });

  test("is refused if altered, unsigned, or signed with the key's own secret", async () => {
    const key = await makeKey();
    const { token } = await tokenFor(key, "ana");
    const claims = { ...decodeJwt(token), sub: "bo" };
    const unsigned = new UnsecuredJWT(claims).encode();
    const altered = token.split(".").with(1, unsigned.split(".")[1]).join(".");
    const homeMade = await new SignJWT(claims)
      .setProtectedHeader(decodeProtectedHeader(token))
      .sign(new TextEncoder().encode(key.secret));
    for (const bad of [altered, unsigned, homeMade, `${platform.adminKey}x`])
      expectProblem(await api("GET", TOP, undefined, { token: bad }), 401, "bad_token");
  });

  test("with client_scores, submits that player's own scores and name only", async () => {
    await makeMode("arena", { client_scores: true });
    const ana = await tokenFor(await makeKey(), "ana");
    await ok("POST", "/v1/scores", scoreOf("arena", "ana", 1), ana);
    await ok("PUT", "/v1/players/ana", { name: "Ana" }, ana);
    expectProblem(await api("POST", "/v1/scores", scoreOf("arena", "bo", 1), ana), 403);
    expectProblem(await api("PUT", "/v1/players/bo", { name: "Bo" }, ana), 403);
    const scores = [scoreOf("arena", "bo", 1), scoreOf("other", "ana", 1), scoreOf("arena", "ana", 2)];
    expect((await ok("POST", "/v1/scores/batch", { scores }, ana)).results.map(({ accepted }) => accepted)).toEqual([
      false,
      false,
      true,
    ]);
    expect(await get(`${BOARD}/players/ana`, ana)).toMatchObject({ name: "Ana", score: 2 });
  });
});

describe("a guest", () => {
  const newGuest = (address = "192.0.2.1") =>
    api("POST", "/v1/modes/arena/guests", undefined, { token: null, headers: { "cf-connecting-ip": address } });

  test("plays one mode for a year, while that mode has client_scores on", async () => {
    expectProblem(await newGuest(), 403);
    await makeMode("arena", { client_scores: true, guests: true });
    const { status, body } = await newGuest();
    const guest = { token: body.token };
    expect([status, Math.round((Date.parse(body.expires_at) - now()) / DAY)]).toEqual([201, 365]);
    await advance(364 * DAY);
    await ok("POST", "/v1/scores", scoreOf("arena", body.player_id, 1), guest);
    expectProblem(await api("GET", "/v1/boards/other/all-time/top", undefined, guest), 403);
    await makeMode("arena", { client_scores: false });
    await outlastSettings();
    expectProblem(await api("GET", TOP, undefined, guest), 403);
    expectProblem(await api("POST", "/v1/scores", scoreOf("arena", body.player_id, 2), guest), 403);
  });

  test.for([
    [null, "public", 201],
    [null, "private", 403],
    [true, "private", 201],
    [false, "public", 403],
  ])("with guests %s on a %s mode gets %i", async ([guests, visibility, status]) => {
    await makeMode("arena", { client_scores: true, guests, visibility });
    expect((await newGuest()).status).toBe(status);
  });

  test("of a public mode loses the board when it turns private", async () => {
    await makeMode("arena", { client_scores: true, visibility: "public" });
    const { token, player_id } = (await newGuest()).body;
    await makeMode("arena", { visibility: "private" });
    expectProblem(await api("GET", TOP, undefined, { token }), 403);
    expectProblem(await api("POST", "/v1/scores", scoreOf("arena", player_id, 2), { token }), 403);
    expectProblem(await api("PUT", `/v1/players/${player_id}`, { name: "Guest" }, { token }), 403);
  });
});

test("anyone reads a public mode, but not a stored friends list, and cannot write", async () => {
  await makeMode("arena", { visibility: "public" });
  await submit("arena", "ana", 1);
  const paths = ["", "/top", "/players/ana", "/rank?score=1", "/histogram", "/friends?id=ana"];
  for (const path of paths)
    expect((await api("GET", BOARD + path, undefined, ANYONE)).headers.get("access-control-allow-origin")).toBe("*");
  for (const path of paths) await get(BOARD + path, ANYONE);
  for (const path of paths) expectProblem(await api("GET", `/v1/boards/other/all-time${path}`, undefined, ANYONE), 401);
  expectProblem(await api("GET", `${BOARD}/friends?player_id=ana`, undefined, ANYONE), 401);
  expectProblem(await api("POST", "/v1/scores", scoreOf("arena", "ana", 2), ANYONE), 401);
});

test("a browser's preflight is answered for the routes that players use", async () => {
  for (const path of [TOP, "/v1/scores", "/v1/players/ana", "/v1/modes/arena/guests"]) {
    const { status, headers } = await api("OPTIONS", path, undefined, ANYONE);
    expect([status, headers.get("access-control-allow-origin")]).toEqual([204, "*"]);
    expect(headers.get("access-control-allow-headers")).toContain("authorization");
  }
});

test.for([undefined, ""])("with the admin key %j, only /healthz answers", async (adminKey) => {
  await makeMode("arena", { visibility: "public" });
  const services = new Services({ ...platform, adminKey });
  expect((await api("GET", "/healthz", undefined, { token: null, services })).status).toBe(200);
  for (const token of [null, "undefined", platform.adminKey]) {
    for (const path of [TOP, "/v1/status", "/openapi.json"])
      expectProblem(await api("GET", path, undefined, { token, services }), 503, "not_configured");
  }
});

test("no log line or error holds a credential, a player's id or a name", async () => {
  const key = await makeKey();
  const { token } = await tokenFor(key, "private-id");
  const score = scoreOf("arena", "private-id", 1, { name: "Private Name" });
  const resume = fail(({ kind }) => kind === "shard");
  await signed(key, "POST", "/v1/scores", score);
  await advance(3000);
  const down = fail(({ from, kind }) => from === "worker" && kind === "ledger");
  const errors = [
    await signed(key, "POST", "/v1/scores", score),
    await api("GET", `${BOARD}/players/private-id`, undefined, { token }),
    await api("GET", "/v1/modes/arena/bans"),
  ];
  for (const reply of errors) expectProblem(reply, 503, "unavailable");
  expect(errors[0].text).not.toContain("injected");
  down();
  resume();
  await settle();
  expect(logs.filter(({ event }) => event === "request_failed")).toHaveLength(3);
  const { master } = await platform.registry.deployment();
  for (const secret of [key.secret, token, platform.adminKey, master, "private-id", "Private Name"])
    expect(JSON.stringify([logs, errors])).not.toContain(secret);
});
