// Scores that players submit for themselves.
import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../shared/limits.ts";
import { advance, api, get, listing, makeMode, now, ok, scoreOf, settle, submit } from "../../test/workerd/harness.ts";
import { BOARD, useFewLedgers } from "../../test/workerd/support/boards.ts";
import { tokenFor } from "../../test/workerd/support/callers.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";

useFewLedgers();

const iso = (offset) => new Date(now() + offset).toISOString();

async function playerOf(settings = {}) {
  await makeMode("arena", { client_scores: true, ...settings });
  const ana = await tokenFor(null, "ana");
  return {
    post: (score, more = {}) => api("POST", "/v1/scores", scoreOf("arena", "ana", score, more), ana),
    batch: async (rows) =>
      (await ok("POST", "/v1/scores/batch", { scores: rows.map((row) => scoreOf("arena", "ana", ...row)) }, ana))
        .results,
    rename: (name) => api("PUT", "/v1/players/ana", { name }, ana),
  };
}

test("a score ends when it arrives, so it cannot enter a tournament that is over", async () => {
  const ana = await playerOf({ seasons: [{ key: "cup", starts_at: iso(-2 * HOUR), ends_at: iso(-HOUR) }] });
  const before = now();
  for (const offset of [-90 * MINUTE, 1000 * HOUR])
    expect((await ana.post(5, { ended_at: iso(offset) })).body.standings).toEqual([{ window: "all-time", score: 5 }]);
  await settle();
  expect(await listing("arena", "cup")).toEqual([]);
  expect(Date.parse((await get(`${BOARD}/players/ana`)).achieved_at)).toBeGreaterThanOrEqual(before);
});

test("under latest it needs no time, and the last of a batch stands", async () => {
  const ana = await playerOf({ operator: "latest" });
  await ana.batch([
    [1, { match_id: "z" }],
    [2, { match_id: "y" }],
    [3, { match_id: "a" }],
  ]);
  expect((await get(`${BOARD}/players/ana`)).score).toBe(3);
});

test("it may be negative only if min_score allows it, and a server's always may", async () => {
  const ana = await playerOf();
  expectProblem(await ana.post(-1), 400, "out_of_bounds", "min_score");
  expect((await ana.post(0)).status).toBe(202);
  await submit("arena", "ana", -1);
  await makeMode("arena", { min_score: -5 });
  expect([(await ana.post(-5)).status, (await ana.post(-6)).status]).toEqual([202, 400]);
});

test("30 a minute are taken, in batches too, and neither duplicates nor a server's scores use them up", async () => {
  const ana = await playerOf();
  for (let n = 0; n < 5; n++) await submit("arena", "ana", 1);
  const results = await ana.batch([[1, { match_id: "m" }], [1, { match_id: "m" }], ...Array(31).fill([1])]);
  expect(results.map(({ code }) => code)).toEqual([...Array(31).fill(undefined), "rate_limited", "rate_limited"]);
  expectProblem(await ana.post(1), 429, "rate_limited", "max_player_scores_per_minute");
  await submit("arena", "ana", 1);
  await advance(MINUTE);
  expect((await ana.post(1)).status).toBe(202);
});

test("a new name in a score is a rename, and past ten a minute the score is taken without it", async () => {
  const ana = await playerOf({ operator: "sum" });
  const name = async () => (await get(`${BOARD}/players/ana`)).name;
  await ana.batch(Array(12).fill([1, { name: "Same" }]));
  expect((await ana.rename("Second")).status).toBe(200);
  await ana.batch(Array.from({ length: 12 }, (_, i) => [1, { name: `Name ${i + 3}` }]));
  expect(await get(`${BOARD}/players/ana`)).toMatchObject({ name: "Name 10", score: 24 });
  expectProblem(await ana.rename("Another"), 429, "rate_limited");
  await ok("PUT", "/v1/players/ana", { name: "By the server" });
  expect(await name()).toBe("By the server");
  await advance(MINUTE);
  await ana.rename("Later");
  expect(await name()).toBe("Later");
});
