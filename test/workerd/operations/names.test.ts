// Which name each mode shows, before and after a restore.
import { beforeEach, expect, test } from "vitest";
import { HOUR } from "../../../shared/limits.ts";
import { advance, api, get, listing, makeMode, ok, scoreOf, settle, START } from "../harness.ts";
import { makeKey, signed, tokenFor } from "../support/callers.ts";
import { expectProblem } from "../support/replies.ts";
import { placesHolding } from "./storage.ts";
import { erase, iso, loseAndRestore } from "./support.ts";

const MODES = ["a", "b", "c"];
beforeEach(async () => {
  for (const mode of MODES) await makeMode(mode, { client_scores: true });
});

/** A score of ana's that ended at a minute of the last hour, from a key or else the operator. */
async function play(mode, minute, name?, key?) {
  const score = scoreOf(mode, "ana", 1, { name, ended_at: iso(START - HOUR + minute * 60_000) });
  expect((await (key ? signed(key, "POST", "/v1/scores", score) : api("POST", "/v1/scores", score))).status).toBe(202);
}

async function shown() {
  await settle();
  return Promise.all(MODES.map(async (mode) => (await listing(mode))[0]?.name));
}

test("a name from a key for some modes applies in those alone, even where the player has yet to play", async () => {
  const key = await makeKey({ modes: ["b", "c"] });
  await play("a", 1, "Public");
  await play("b", 2, "Private", key);
  await play("c", 3);
  expect(await shown()).toEqual(["Public", "Private", "Private"]);
  await signed(key, "PUT", "/v1/players/ana", { name: "By the key" });
  expect(await shown()).toEqual(["Public", "By the key", "By the key"]);
  await ok("PUT", "/v1/players/ana", { name: "By its token" }, await tokenFor(key, "ana"));
  expect(await shown()).toEqual(["Public", "By its token", "By its token"]);
  await loseAndRestore(3);
  expect(await shown()).toEqual(["Public", "By its token", "By its token"]);
  await ok("PUT", "/v1/players/ana", { name: "Everywhere" });
  expect(await shown()).toEqual(Array(3).fill("Everywhere"));
});

test("a scoped name does not reach a mode that the player enters later, until an unscoped caller gives it", async () => {
  await play("b", 1, "Private", await makeKey({ modes: ["b"] }));
  for (const mode of ["a", "c"]) await play(mode, 2);
  expect(await shown()).toEqual([null, "Private", null]);
  await play("b", 3, "Private");
  expect(await shown()).toEqual(Array(3).fill("Private"));
});

test.each([false, true])(
  "a late score brings back no old name, from any mode or key; restored: %s",
  async (restored) => {
    const key = await makeKey({ modes: ["c"] });
    await play("a", 1, "New");
    await play("a", 9, "New");
    if (restored) await loseAndRestore(1);
    await play("b", 5, "Old");
    await play("c", 6, "Old too", key);
    expect(await shown()).toEqual(Array(3).fill("New"));
    await play("c", 20, "Scoped", key);
    if (restored) await loseAndRestore(2);
    await play("b", 7, "Old again");
    expect(await shown()).toEqual(["New", "New", "Scoped"]);
    await play("b", 15, "Between");
    expect(await shown()).toEqual(["Between", "Between", "Scoped"]);
  },
);

test("a name with nothing to see is refused as a rename, and left out of a score", async () => {
  await play("a", 1, " Zoe\u0308\u200b ");
  for (const name of ["", "\u3164", "\u202e ", "\u200b".repeat(300)]) {
    await play("a", 2, name);
    expectProblem(await api("PUT", "/v1/players/ana", { name }), 400, "invalid_name");
  }
  expect(await shown()).toEqual(["Zoë", undefined, undefined]);
  expect(await ok("PUT", "/v1/players/ana", { name: "\u202eAna " })).toEqual({ player_id: "ana", name: "Ana" });
});

test("an erasure takes every one of a player's names", async () => {
  await play("a", 1, "Name-for-all");
  await play("b", 2, "Name-for-b", await makeKey({ modes: ["b"] }));
  await settle();
  expect(await placesHolding("Name-for-all")).toContain("ledger.ring");
  await erase("ana");
  await advance(1000);
  expect(await placesHolding("Name-for-")).toEqual([]);
});

test("a moderator can ask whether a player exists, and learns only of their key's modes", async () => {
  await play("a", 1, "Public");
  await play("b", 2, "Private", await makeKey({ modes: ["b"] }));
  expect(await get("/v1/players/ana")).toEqual({ player_id: "ana", name: "Private", modes: ["a", "b"] });
  for (const id of ["Public", "ana%20"]) expectProblem(await api("GET", `/v1/players/${id}`), 404, "unknown_player");
  const ask = async (modes) => signed(await makeKey({ modes, scopes: ["moderate"] }), "GET", "/v1/players/ana");
  expect((await ask(["a"])).body).toEqual({ player_id: "ana", name: "Public", modes: ["a"] });
  expectProblem(await ask(["c"]), 404, "unknown_player");
});
