import { beforeEach, expect, test } from "vitest";
import { ACCESS, DAY, RATE_LIMITS } from "../../../shared/limits.ts";
import { IDENTITY, OWN_ERASURES } from "../../../shared/limits/identity.ts";
import {
  advance,
  api,
  fail,
  get,
  intercept,
  jobEnd,
  makeMode,
  ok,
  outlastSettings,
  pause,
  scoreOf,
  settle,
  submit,
  until,
} from "../harness.ts";
import { placesHolding } from "../operations/storage.ts";
import { archived, ban, board, compact, erase, loseAndRestore } from "../operations/support.ts";
import { withLimits } from "../support/boards.ts";
import { tokenFor } from "../support/callers.ts";
import { newGuest, sessionFor, signIn, trustProvider } from "../support/providers.ts";
import { expectProblem } from "../support/replies.ts";

const OPEN = { client_scores: true, visibility: "public" };
let idToken: Awaited<ReturnType<typeof trustProvider>>;

beforeEach(async () => {
  await makeMode("arena", OPEN);
  idToken = await trustProvider();
});

const play = async (mode: string, who) =>
  (await api("POST", "/v1/scores", scoreOf(mode, who.player_id, 5), who)).status;
const renew = (who) => ok("POST", "/v1/sessions/refresh", undefined, who);
const link = async (sub: string, guest) => signIn(await idToken({ sub }), guest);
const signedIn = async (sub: string) => sessionFor(await idToken({ sub }));
const eraseSelf = (who) => api("DELETE", `/v1/players/${who.player_id}`, undefined, who);
const befriend = (who, ids: string[], player = who.player_id) =>
  api("PUT", `/v1/players/${player}/friends`, { ids }, who);

test("one guest plays wherever guests are taken at the time", async () => {
  const guest = await newGuest();
  await makeMode("invited", { client_scores: true, guests: true });
  await makeMode("members", { client_scores: true });
  await makeMode("shown", { ...OPEN, guests: false });
  const statuses = () => Promise.all(["arena", "invited", "members", "shown"].map((mode) => play(mode, guest)));
  expect(await statuses()).toEqual([202, 202, 403, 403]);
  await makeMode("invited", { guests: false });
  await outlastSettings();
  expect(await statuses()).toEqual([202, 403, 403, 403]);
});

test("a guest reads nothing of a private mode that takes none", async () => {
  const guest = await newGuest();
  const id = guest.player_id;
  await makeMode("members", { client_scores: true });
  for (const mode of ["arena", "members"]) await submit(mode, id, 5);
  await settle();
  const boards = ["top", `players/${id}`, "histogram", "search?name=a"].map(
    (end) => `/v1/boards/members/all-time/${end}`,
  );
  const own = ["standings", "results"].map((end) => `/v1/players/${id}/${end}?mode=members`);
  for (const path of [...boards, ...own]) expectProblem(await api("GET", path, undefined, guest), 403);
  expect((await get(`/v1/players/${id}/standings`, guest)).standings.map(({ mode }) => mode)).toEqual(["arena"]);
});

test("there are guests only while some mode takes them", async () => {
  const guest = await newGuest();
  await makeMode("arena", { guests: false });
  await makeMode("watched", { visibility: "public", guests: null });
  await outlastSettings();
  expectProblem(await api("POST", "/v1/guests", undefined, { token: null }), 403, "forbidden", "no mode");
  expectProblem(await api("PUT", `/v1/players/${guest.player_id}`, { name: "Ana" }, guest), 403);
  expectProblem(await befriend(guest, []), 403);
  await makeMode("invited", { client_scores: true, guests: true });
  expect(await play("invited", await newGuest())).toBe(202);
});

test("a renewed token lasts another year and reaches no further", async () => {
  await makeMode("other", OPEN);
  const guests = [await newGuest(), await newGuest("/v1/modes/arena/guests")];
  await advance(ACCESS.guestTokenMs - DAY);
  const [everywhere, oneMode] = [await renew(guests[0]), await renew(guests[1])];
  await advance(2 * DAY);
  expect([everywhere.player_id, oneMode.player_id]).toEqual(guests.map(({ player_id }) => player_id));
  expect([await play("other", everywhere), await play("arena", oneMode), await play("other", oneMode)]).toEqual([
    202, 202, 403,
  ]);
  const refresh = (options) => api("POST", "/v1/sessions/refresh", undefined, options);
  expectProblem(await refresh(guests[0]), 401, "expired_token");
  expectProblem(await refresh({ token: null }), 401);
  for (const options of [{}, await tokenFor(null, "ana")]) expectProblem(await refresh(options), 403);
});

test.each(["/v1/guests", "/v1/modes/arena/guests"])(
  "a guest of %s links, and is found on another device",
  async (path) => {
    const guest = await newGuest(path);
    for (const sub of ["me", "me", "my-other-account"])
      expect((await link(sub, guest)).body.player_id).toBe(guest.player_id);
    const phone = await signedIn("me");
    expect([phone.player_id, await play("arena", phone), await play("arena", guest)]).toEqual([
      guest.player_id,
      202,
      202,
    ]);
    expectProblem(await link("me", await newGuest()), 409, "already_linked");
  },
);

test("an identity that has signed in, played or been banned is its own player's", async () => {
  await signedIn("signed-in");
  await submit("arena", "login:played", 5);
  await ban("arena", "login:banned");
  const guest = await newGuest();
  for (const sub of ["signed-in", "played", "banned"]) expectProblem(await link(sub, guest), 409, "already_linked");
});

test("no token but a guest's links", async () => {
  for (const [sub, other] of [
    ["a", await signedIn("first")],
    ["b", await tokenFor(null, "ana")],
  ] as const)
    expect((await link(sub, other)).body.player_id).toBe(`login:${sub}`);
});

test("of two guests who link at once one wins, and erasing the other leaves the link", async () => {
  const guests = [await newGuest(), await newGuest()];
  const replies = await Promise.all(guests.map((guest) => link("me", guest)));
  expect(replies.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 409]);
  const won = replies.findIndex(({ status }) => status === 200);
  await erase(guests[1 - won].player_id);
  expect((await signedIn("me")).player_id).toBe(guests[won].player_id);
});

test.each(["noteIdentity", "link"])("a link that fails at %s can be sent again", async (method) => {
  const guest = await newGuest();
  const mend = fail((call) => call.method === method);
  expectProblem(await link("me", guest), 503);
  mend();
  expect((await link("me", guest)).body.player_id).toBe(guest.player_id);
});

test("issuers, links and sessions survive a restore", async () => {
  const guest = await newGuest();
  const { body: session } = await link("me", guest);
  await signedIn("alone");
  await loseAndRestore(3);
  expect([(await signedIn("me")).player_id, await play("arena", session)]).toEqual([guest.player_id, 202]);
  expectProblem(await link("alone", guest), 409, "already_linked");
  await erase(guest.player_id);
  expect((await signedIn("me")).player_id).toBe("login:me");
});

test("a guest who erases themselves takes their identities along, which can sign in afresh", async () => {
  const guest = await newGuest();
  await play("arena", guest);
  await link("first-account", guest);
  await archived();
  await compact();
  const { body: session } = await link("second-account", guest);
  expect(await placesHolding("first-account")).toContain("archive/");
  const { body } = await eraseSelf(session);
  expect((await jobEnd(body.job_id)).state).toBe("done");
  for (const text of [guest.player_id, "first-account", "second-account"])
    expect(await placesHolding(text)).toEqual([]);
  const again = await signedIn("first-account");
  expect([again.player_id, await play("arena", again)]).toEqual(["login:first-account", 202]);
  expect((await link("second-account", await newGuest())).status).toBe(200);
});

test("a session's player can erase themselves and start again", async () => {
  const session = await signedIn("leaver");
  await play("arena", session);
  await jobEnd((await eraseSelf(session)).body.job_id);
  expect([await board("arena"), await placesHolding("leaver")]).toEqual([[], []]);
  expect(await play("arena", await signedIn("leaver"))).toBe(202);
  expect(await board("arena")).toEqual([["login:leaver", 5]]);
});

test("a token cannot erase another player, a server's player, or a ban that would matter", async () => {
  const [guest, linked, session] = [await newGuest(), await newGuest(), await signedIn("cheat")];
  await link("linked-cheat", linked);
  expectProblem(await eraseSelf({ ...guest, player_id: session.player_id }), 403);
  expectProblem(await eraseSelf({ ...(await tokenFor(null, "ana")), player_id: "ana" }), 403);
  for (const { player_id } of [guest, linked, session]) await ban("arena", player_id);
  expectProblem(await eraseSelf(linked), 403, "forbidden", "banned");
  for (const who of [guest, session]) expect((await jobEnd((await eraseSelf(who)).body.job_id)).state).toBe("done");
  await play("arena", session);
  expect(await board("arena")).toEqual([]);
});

test("a banned identity cannot shed its ban by erasing itself and linking a new guest", async () => {
  const session = await signedIn("cheat");
  await ban("arena", session.player_id);
  await jobEnd((await eraseSelf(session)).body.job_id);
  expectProblem(await link("cheat", await newGuest()), 409, "already_linked");
  await ok("POST", `/v1/boards/arena/players/${session.player_id}/restore`);
  expect((await link("cheat", await newGuest())).status).toBe(200);
});

test("a session from before a link cannot erase the banned guest through the identity's own id", async () => {
  const [early, guest] = [await signedIn("cheat"), await newGuest()];
  await erase(early.player_id);
  await link("cheat", guest);
  await ban("arena", guest.player_id);
  expectProblem(await eraseSelf(early), 403, "forbidden", "banned");
});

/** Starts a guest's erasure, and holds it once it has looked for their identities. Returns what lets it end. */
async function heldErasure(guest) {
  let isHeld = false;
  const mend = fail(({ kind, method }) => kind === "ledger" && method === "erase" && (isHeld = true));
  const { job_id } = await ok("DELETE", `/v1/players/${guest.player_id}`);
  await until(() => isHeld);
  return () => (mend(), jobEnd(job_id));
}

test("a guest who is being erased cannot link", async () => {
  const guest = await newGuest();
  const finish = await heldErasure(guest);
  const reply = await link("me", guest);
  await finish();
  expect(await placesHolding(guest.player_id)).toEqual([]);
  expectProblem(reply, 409, "being_erased");
  expect((await signedIn("me")).player_id).toBe("login:me");
});

test.each(["is under way", "has ended"])(
  "a link that lands when its guest's erasure %s is not lost to it",
  async (state) => {
    const guest = await newGuest();
    let [isLinking, mayLink] = [false, false];
    intercept(async ({ method }, proceed) => {
      if (method === "link") for (isLinking = true; !mayLink;) await pause(5);
      return proceed();
    });
    const linking = link("me", guest);
    await until(() => isLinking);
    const finish = await heldErasure(guest);
    if (state === "has ended") await finish();
    mayLink = true;
    expect((await linking).status).toBe(state === "has ended" ? 200 : 409);
    // A link after the erasure is a new player's, which the next erasure must find.
    await (state === "has ended" ? erase(guest.player_id) : finish());
    await until(async () => (await get("/v1/jobs")).jobs.every((job) => job.state !== "running"));
    expect(await placesHolding(guest.player_id)).toEqual([]);
  },
);

test("one player or address cannot use up the day's erasures, and the operator's have no limit", async () => {
  withLimits(OWN_ERASURES, { perPlayer: 2, perAddress: 3, perDay: 4 });
  const eraseFrom = (address: string, guest) => eraseSelf({ ...guest, headers: { "cf-connecting-ip": address } });
  const [ana, bo, cy] = [await newGuest(), await newGuest(), await newGuest()];
  for (const guest of [ana, ana, bo]) expect((await eraseFrom("192.0.2.1", guest)).status).toBe(202);
  expectProblem(await eraseFrom("192.0.2.2", ana), 429, "rate_limited", "one player");
  expectProblem(await eraseFrom("192.0.2.1", cy), 429, "rate_limited", "one address");
  expect((await eraseFrom("192.0.2.2", cy)).status).toBe(202);
  expectProblem(await eraseFrom("192.0.2.2", cy), 429, "rate_limited", "all players");
  await erase(cy.player_id);
  expect((await get("/v1/audit?action=player.erase")).events).toHaveLength(5);
  await advance(DAY);
  expect((await eraseFrom("192.0.2.1", ana)).status).toBe(202);
});

test("players' erasures wait while many jobs do, and the operator's do not", async () => {
  withLimits(OWN_ERASURES, { unfinishedJobs: 1 });
  const finish = await heldErasure(await newGuest());
  const guest = await newGuest();
  expectProblem(await eraseSelf(guest), 429, "rate_limited", "jobs");
  await ok("DELETE", `/v1/players/${guest.player_id}`);
  await finish();
});

test("a token sets its own player's friends, under client_scores and within a limit", async () => {
  const [guest, session] = [await newGuest(), await signedIn("7")];
  const ana = { ...(await tokenFor(null, "ana")), player_id: "ana" };
  for (const who of [guest, session, ana]) expect((await befriend(who, ["bo"])).body.ids).toEqual(["bo"]);
  expectProblem(await befriend(session, [], "ana"), 403);
  const many = Array.from({ length: IDENTITY.ownFriends + 1 }, (_, i) => `p${i}`);
  expectProblem(await befriend(session, many), 400, "invalid_ids", String(IDENTITY.ownFriends));
  await ok("PUT", "/v1/players/ana/friends", { ids: many });
  await makeMode("arena", { client_scores: false });
  await outlastSettings();
  for (const who of [guest, session, ana]) expectProblem(await befriend(who, []), 403);
});

test("erasing an identity's own id erases its guest, and the guest's other identities", async () => {
  const guest = await newGuest();
  await play("arena", guest);
  await link("me", guest);
  await link("too", guest);
  await erase("login:me");
  expect(await board("arena")).toEqual([]);
  await loseAndRestore(2);
  for (const sub of ["me", "too"]) expect((await signedIn(sub)).player_id).toBe(`login:${sub}`);
});

test("guests at one address share a limit on friend lists, and a session there has its own", async () => {
  const headers = { "cf-connecting-ip": "192.0.2.7" };
  const asNewGuest = async () => befriend({ ...(await newGuest()), headers }, []);
  let reply = await asNewGuest();
  // The binding's period may turn over meanwhile.
  for (let count = 0; reply.status === 200 && count < 3 * RATE_LIMITS.sessions.limit; count++)
    reply = await asNewGuest();
  expectProblem(reply, 429, "rate_limited");
  expect((await befriend({ ...(await signedIn("7")), headers }, [])).status).toBe(200);
});
