// Ranks in a score's reply, among friends, and around a player.
import { describe, expect, test } from "vitest";
import { REQUEST } from "../../shared/limits.ts";
import { api, get, listing, makeMode, ok, runJob, scoreOf, settle, submit, until } from "../../test/workerd/harness.ts";
import { BOARD, callsDuring, ladder, makeArena, useFewLedgers, withLimits } from "../../test/workerd/support/boards.ts";
import { seeded } from "../../test/workerd/support/properties.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";

useFewLedgers();

const TIES = ["earliest", "shared", "dense"];
const SMALL = { max_shard_entries: 16 };
const ids = (entries) => entries.map(({ player_id }) => player_id);
const second = (n) => ({ ended_at: new Date(Date.UTC(2026, 9, 16, 9, 0, n)).toISOString() });
const move = ({ standings: [{ previous_rank, rank }] }) => [previous_rank, rank];

describe("previous_rank", () => {
  test.for(TIES)("is the earlier standing's rank among the others, up or down, with %s ties", async (ties) => {
    const random = seeded(7);
    const standings = new Map<string, { score: number; at: number }>();
    for (let at = 0; at < 40; at++) standings.set(`p${at}`, { score: random(25), at });
    await makeArena(
      [...standings].map(([player, { score, at }]) => [player, score, second(at)]),
      { ...SMALL, ties, operator: "latest" },
    );
    const rankOf = (player: string, { score, at }) => {
      const others = [...standings].filter(([id]) => id !== player).map(([, other]) => other);
      const better = others.filter((other) => other.score > score);
      if (ties === "dense") return 1 + new Set(better.map((other) => other.score)).size;
      const earlier = others.filter((other) => ties === "earliest" && other.score === score && other.at < at);
      return 1 + better.length + earlier.length;
    };
    for (let at = 40; at < 65; at++) {
      const [player, score] = [`p${random(46)}`, random(25)];
      const before = standings.get(player);
      standings.set(player, { score, at });
      const reply = await ok("POST", "/v1/scores?wait=true", scoreOf("arena", player, score, second(at)));
      expect(move(reply), `${player} from ${before?.score} to ${score}`).toEqual([
        before ? rankOf(player, before) : null,
        rankOf(player, { score, at }),
      ]);
      await settle();
    }
  });

  test.for(TIES)("is the rank itself for a duplicate or a score that changes nothing, with %s ties", async (ties) => {
    await makeArena(ladder(5), { ties });
    const post = async (score) => move(await ok("POST", "/v1/scores?wait=true", score));
    const score = scoreOf("arena", "p005", 45);
    expect([await post(score), await post(score), await post(scoreOf("arena", "p005", 1))]).toEqual([
      [5, 2],
      [2, 2],
      [2, 2],
    ]);
  });

  test.for(TIES)("spans all of a player's scores in one batch, with %s ties", async (ties) => {
    await makeArena(ladder(5), { ties });
    const scores = [15, 35, 60].map((score) => scoreOf("arena", "p005", score));
    const { results } = await ok("POST", "/v1/scores/batch?wait=true", { scores });
    expect(results.map(move)).toEqual(Array(3).fill([5, 1]));
  });
});

test("a reply counts down attempts, and names the window that has none left", async () => {
  const cup = { key: "cup", starts_at: "2026-10-01T00:00:00Z", ends_at: "2026-11-01T00:00:00Z", max_attempts: 1 };
  await makeMode("arena", { seasons: [cup] });
  const first = await submit("arena", "ana", 1);
  expect(first.exhausted).toEqual([]);
  expect(first.standings).toContainEqual({ window: "cup", score: 1, attempts_left: 0 });
  expect(first.standings).toContainEqual({ window: "all-time", score: 1 });
  expect(await submit("arena", "ana", 2)).toMatchObject({ counted: true, exhausted: ["cup"] });
  const scores = [scoreOf("arena", "ana", 3), scoreOf("arena", "bo", 3)];
  const { results } = await ok("POST", "/v1/scores/batch", { scores });
  expect(results.map(({ exhausted }) => exhausted)).toEqual([["cup"], undefined]);
});

describe("friends", () => {
  const FRIENDS = `${BOARD}/friends?player_id=p0&ranks=true`;

  async function pagesOf(url: string) {
    const pages = [await get(url)];
    while (pages.at(-1).next_cursor) pages.push(await get(`${url}&cursor=${pages.at(-1).next_cursor}`));
    return pages;
  }

  test.for(TIES)("have the board's ranks, and their own run on over pages, with %s ties", async (ties) => {
    await makeArena(
      Array.from({ length: 60 }, (_, i) => [`p${i}`, i % 13]),
      { ...SMALL, ties },
    );
    const friends = Array.from({ length: 30 }, (_, i) => `p${2 * i}`);
    await ok("PUT", "/v1/players/p0/friends", { ids: [...friends, "nobody"] });
    const check = async () => {
      const expected = (await listing("arena")).filter(({ player_id }) => friends.includes(player_id));
      const whole = await get(FRIENDS);
      expect(whole).toMatchObject({ entries: expected, unranked: ["nobody"], next_cursor: null });
      const pages = await pagesOf(`${FRIENDS}&limit=4`);
      expect(pages.flatMap(({ entries }) => entries)).toEqual(whole.entries);
      expect(pages.flatMap(({ unranked }) => unranked)).toEqual(["nobody"]);
    };
    await check();
    await runJob("POST", `${BOARD}/close`);
    await check();
  });

  test("10,000 page by 1,001, in a few calls to each ledger", async () => {
    await makeArena(ladder(1200));
    const friends = ladder(10_000).map(([player]) => player);
    await ok("PUT", "/v1/players/p0/friends", { ids: friends });
    const made = await callsDuring(() => get(FRIENDS));
    expect(made.filter(({ method }) => method === "entries").length).toBeLessThanOrEqual(10 + 3);
    const pages = await pagesOf(FRIENDS);
    expect(pages.map(({ entries }) => entries.length)).toEqual([1001, 199]);
    expect(pages.flatMap(({ entries }) => ids(entries))).toEqual(friends.slice(0, 1200));
    expect(pages[0].unranked).toEqual(["p0", ...friends.slice(1200)]);
  });

  test("10,000 of the longest ids are stored and archived, unless escapes make them too long", async () => {
    await makeArena([["p0", 1]]);
    const listOf = (filler: string) => ({ ids: ladder(10_000).map(([id]) => (id + filler).padEnd(128, "x")) });
    await ok("PUT", "/v1/players/p0/friends", listOf(""));
    await until(async () => (await get("/v1/status")).unarchived === 0);
    expect((await get(FRIENDS)).unranked).toEqual(listOf("").ids);
    expectProblem(await api("PUT", "/v1/players/p0/friends", listOf('"'.repeat(40))), 400, "invalid_field", "bytes");
  });

  test("a cursor from another list is refused", async () => {
    await makeArena(ladder(3));
    const { next_cursor } = await get(`${BOARD}/top?limit=1`);
    expectProblem(await api("GET", `${FRIENDS}&cursor=${next_cursor}`), 400, "invalid_cursor");
  });

  test("a list that would read too many files of a closed board is refused", async () => {
    await makeArena(ladder(30));
    await ok("PUT", "/v1/players/p0/friends", { ids: ladder(30).map(([player]) => player) });
    await runJob("POST", `${BOARD}/close`);
    withLimits(REQUEST, { friendFiles: 2 });
    expectProblem(await api("GET", FRIENDS), 409, "too_many_friends");
  });
});

test("fill makes up for a short side from the other, as far as the board goes", async () => {
  await makeArena(ladder(40), SMALL);
  const all = await listing("arena");
  for (const around of [0, 3, 19, 100])
    for (const index of [0, 1, 3, 20, 38, 39]) {
      const { above, below } = await get(`${BOARD}/players/${all[index].player_id}?around=${around}&fill=true`);
      const first = Math.max(0, Math.min(index - around, all.length - 2 * around - 1));
      expect([above, below]).toEqual([all.slice(first, index), all.slice(index + 1, first + 2 * around + 1)]);
    }
});
