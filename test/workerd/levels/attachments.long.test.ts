import { expect, test } from "vitest";
import { listPaths } from "../../../shared/archive/bucket.ts";
import { COMPETITION, RATE_LIMITS } from "../../../shared/limits.ts";
import {
  api,
  get,
  intercept,
  makeMode,
  ok,
  outlastSettings,
  platform,
  runJob,
  setClock,
  settle,
  submit,
} from "../harness.ts";
import {
  ban,
  close,
  erase,
  exported,
  gate,
  loseAndRestore,
  purge,
  rebuild,
  replay,
  TODAY,
  unban,
  verify,
  voidScore,
} from "../operations/support.ts";
import { makeArena } from "../support/boards.ts";
import { makeKey, signature, signed, tokenFor } from "../support/callers.ts";
import { expectProblem } from "../support/replies.ts";

const pathOf = (match: string, player = "ana") =>
  `/v1/modes/arena/players/${encodeURIComponent(player)}/scores/${encodeURIComponent(match)}/attachment`;
const files = () => listPaths(platform.bucket, "attachments/", 1000);
const ANYONE = { token: null };

/** The path that the board's first entry gives. */
async function shownPath(window = "all-time", query = ""): Promise<string> {
  await settle();
  await outlastSettings();
  return (await get(`/v1/boards/arena/${window}/top${query}`)).entries[0]?.attachment;
}

async function shown(window = "all-time", query = "") {
  const path = await shownPath(window, query);
  return path && (await api("GET", path)).text;
}

/** Ana's best score, "best", with the file "ghost". */
async function makeGhost(settings = {}) {
  await makeArena(
    [
      ["ana", 9, { match_id: "best" }],
      ["ana", 1, { match_id: "slow" }],
    ],
    settings,
  );
  await ok("PUT", pathOf("best"), "ghost");
  return shownPath();
}

test("any bytes up to the limit come back as they were, never as a page, to whoever can read the board", async () => {
  const [player, match] = ["a/ü #?%", "m/1"];
  await makeArena([[player, 1, { match_id: match, level: "l/1" }]], { levels: true });
  const bytes = Uint8Array.from({ length: COMPETITION.attachmentBytes }, (_, i) => i % 251);
  const path = `${pathOf(match, player)}?level=l%2F1`;
  expectProblem(await api("PUT", pathOf(match, player), "x"), 400, "missing_field", "level");
  expectProblem(await api("PUT", path, new Uint8Array(bytes.length + 1)), 413);
  expect((await signed(await makeKey(), "PUT", path, bytes)).status).toBe(204);
  const stored = await shownPath("all-time", "?level=l%2F1");
  expectProblem(await api("GET", stored, undefined, ANYONE), 401);
  expectProblem(await signed(await makeKey({ modes: ["other"] }), "GET", stored), 403);
  await makeMode("arena", { visibility: "public" });
  const { headers, bytes: read } = await api("GET", stored, undefined, ANYONE);
  expect(Buffer.from(read).equals(bytes)).toBe(true);
  expect([headers.get("content-type"), headers.get("x-content-type-options")]).toEqual([
    "application/octet-stream",
    "nosniff",
  ]);
  expect(await files()).toEqual([expect.stringMatching(/^attachments(\/[0-9a-f]+){3}$/)]);
  await runJob("DELETE", "/v1/modes/arena/levels/l%2F1");
  await settle();
  expectProblem(await api("GET", stored), 404, "unknown_attachment");
  expect(await files()).toEqual([]);
});

test("a score that holds no standing gets no file, and a second file replaces the first", async () => {
  const first = await makeGhost();
  for (const path of [pathOf("slow"), pathOf("unknown"), pathOf("best", "bo")])
    expectProblem(await api("PUT", path, "x"), 409, "no_standing");
  await ok("PUT", pathOf("best"), "second");
  expect([await shown(), (await files()).length]).toEqual(["second", 1]);
  expectProblem(await api("GET", first), 404);
});

test("a signed upload that is sent again does not undo a later one", async () => {
  await makeGhost();
  const old = new TextEncoder().encode("old");
  const captured = signature(await makeKey(), "PUT", pathOf("best"), old);
  await ok("PUT", pathOf("best"), old, captured);
  await ok("PUT", pathOf("best"), "new");
  expectProblem(await api("PUT", pathOf("best"), old, captured), 429, "repeated_signature");
  expect([await shown(), (await files()).length]).toEqual(["new", 1]);
});

test("a file is deleted if its score is beaten during the upload, and kept if the ledger's answer is lost", async () => {
  await makeArena([["ana", 5, { match_id: "first" }]]);
  const write = gate(
    ({ kind, method, args }) => kind === "bucket" && method === "put" && args[0].startsWith("attachments/"),
  );
  const upload = api("PUT", pathOf("first"), "late");
  await expect.poll(() => write.waiting).toBe(1);
  await submit("arena", "ana", 9, { match_id: "best" });
  write.release();
  expectProblem(await upload, 409, "no_standing");
  expect(await files()).toEqual([]);

  const mend = intercept(async ({ method, args }, proceed) => {
    const answer = await proceed();
    if (method === "attach" && args[3]) throw new Error("the reply was lost");
    return answer;
  });
  expectProblem(await api("PUT", pathOf("best"), "ghost"), 503);
  mend();
  expect(await shown()).toBe("ghost");
});

test.for([
  ["a better score", () => submit("arena", "ana", 10)],
  ["a void", () => voidScore("arena", "ana", "best")],
  ["an erasure", () => erase("ana")],
  ["the mode's purge", () => purge("arena").then(() => makeMode("arena"))],
] as const)("%s removes the file", async ([, change]) => {
  const path = await makeGhost();
  await change();
  expect([await shown(), await files()]).toEqual([undefined, []]);
  expectProblem(await api("GET", path), 404, "unknown_attachment");
});

test("a replay that prefers another score hides the file, and the player's next score deletes it", async () => {
  const path = await makeGhost();
  await replay("arena", { order: "asc" });
  expect(await shown()).toBeUndefined();
  expectProblem(await api("GET", path), 404, "unknown_attachment");
  await submit("arena", "ana", 5);
  expect([await shown(), await files()]).toEqual([undefined, []]);
});

test("a ban hides the file, and lifting it brings the file back", async () => {
  const path = await makeGhost();
  await ban("arena", "ana");
  await settle();
  expectProblem(await api("GET", path), 404);
  expectProblem(await api("PUT", pathOf("best"), "x"), 409);
  await unban("arena", "ana");
  expect(await shown()).toBe("ghost");
});

test("a file outlasts a rename, a rebuild, a replay and a restore", async () => {
  const path = await makeGhost();
  const changes = [
    () => ok("PUT", "/v1/players/ana", { name: "Ana" }),
    () => rebuild("arena"),
    () => replay("arena", { decimals: 2 }),
    () => loseAndRestore(3),
  ];
  for (const change of changes) {
    await change();
    expect([await shownPath(), await shown()]).toEqual([path, "ghost"]);
  }
  expect(await verify("arena")).toMatchObject({ differences: 0 });
  for (const query of ["", "&all=true"])
    expect(await exported("arena", "all-time", query)).toMatchObject([{ attachment: path }]);
});

test.for([
  ["a void", () => voidScore("arena", "ana", "best")],
  ["an erasure", () => erase("ana")],
] as const)("a closed board keeps a file through a better score, a ban and a restore, until %s", async ([, change]) => {
  const path = await makeGhost({ windows: ["daily", "all-time"] });
  await close("arena", TODAY);
  await submit("arena", "ana", 10);
  expect([await shown(), await shown(TODAY)]).toEqual([undefined, "ghost"]);
  await ban("arena", "ana");
  await settle();
  await unban("arena", "ana");
  expect(await shown(TODAY)).toBe("ghost");
  await loseAndRestore(3);
  expect(await shown(TODAY)).toBe("ghost");
  await change();
  expect([await shownPath(TODAY), await files()]).toEqual([undefined, []]);
  expectProblem(await api("GET", path), 404);
});

test("a player uploads only for themselves, only under client_scores, and only so often", async () => {
  await makeGhost();
  const [ana, bo] = [await tokenFor(null, "ana"), await tokenFor(null, "bo")];
  expectProblem(await api("PUT", pathOf("best"), "x", ana), 403, "forbidden", "client_scores");
  await makeMode("arena", { client_scores: true });
  expectProblem(await api("PUT", pathOf("best"), "x", bo), 403);
  expectProblem(await signed(await makeKey({ scopes: ["read"] }), "PUT", pathOf("best")), 403);
  await setClock("2026-10-16T12:10:00Z");
  // The binding's periods go by the real clock, so one of them may end meanwhile.
  let reply;
  let taken = 0;
  for (; taken <= 2 * RATE_LIMITS.uploads.limit; taken++) {
    reply = await api("PUT", pathOf("best"), "x", ana);
    if (reply.status !== 204) break;
  }
  expectProblem(reply, 429, "rate_limited");
  expect(taken).toBeGreaterThanOrEqual(RATE_LIMITS.uploads.limit);
  await ok("PUT", pathOf("best"), "from the server");
});
