// The targets of competitions that are counts. workers/metered.ts does the counting, on an otherwise idle server.
import { range, sum } from "../../shared/collections.ts";
import { getJson, storeScores } from "../load/http.ts";
import type { Results } from "../report.ts";
import { failure, scratch } from "../support.ts";
import { RostrumSystem } from "../systems/rostrum.ts";
import { MODE, type Plan } from "../workload.ts";
import { FeatureWorkload, TEAM_SIZE } from "./workloads.ts";

const RANKED_LEVELS = 200;
/** Small shards, so that a small mode has many. */
const LEVELS_MODE = { players: 20_000, shardEntries: 1000 };
const LARGE_TEAM = 100_000;
const TEAM_PROBES = 2;

interface Work {
  rows: number;
  /** By the object's binding and id. */
  calls: Record<string, number>;
}

/** The rows read and written, and the calls to objects, since it was last asked. */
function workSince(rostrum: RostrumSystem): Promise<Work> {
  return getJson<Work>(rostrum, "/meter/work");
}

async function load(rostrum: RostrumSystem, workload: FeatureWorkload): Promise<void> {
  await storeScores(rostrum, workload, 0, workload.plan.players);
  await rostrum.idle();
}

/** The calls that shards get for one request, beside the number of shards that got any. */
export async function countLevelRanks(plan: Plan): Promise<Results> {
  const workload = new FeatureWorkload({ ...plan, players: LEVELS_MODE.players, boards: 1 }, "levels");
  await using rostrum = await RostrumSystem.start(scratch(), workload, "metered");
  await rostrum.client.admin.putMode(MODE, { max_shard_entries: LEVELS_MODE.shardEntries });
  const scores = range(RANKED_LEVELS).map((i) => ({
    ...workload.score(i),
    player_id: "keen",
    level: `level-${(i * workload.levels) / RANKED_LEVELS}`,
  }));
  await rostrum.client.submitAll(scores);
  await load(rostrum, workload);
  await rostrum.quiet();
  await workSince(rostrum);
  const url = `${rostrum.url}/v1/players/keen/standings?mode=${MODE}&window=${workload.week}&ranks=true`;
  // The client would follow a cursor, and the target is one request.
  const reply = await fetch(url, { headers: { authorization: `Bearer ${rostrum.adminKey}` } });
  const { standings = [] } = (await reply.json()) as { standings?: { rank?: number }[] };
  const calls = Object.entries((await workSince(rostrum)).calls);
  const ranked = standings.filter(({ rank }) => rank).length;
  if (ranked !== RANKED_LEVELS) throw failure(`One request gave ${ranked} ranks of ${RANKED_LEVELS}.`);
  const shards = calls.filter(([object]) => object.startsWith("SHARD"));
  return {
    level_ranks_calls: { rostrum: sum(shards, ([, count]) => count), baseline: shards.length },
    level_ranks_other_calls: { rostrum: sum(calls, ([object, count]) => (object.startsWith("SHARD") ? 0 : count)) },
  };
}

/** The first players are a small team, and all the rest are one large one. */
class TwoTeams extends FeatureWorkload {
  override teamOf(player: number): string {
    return player < TEAM_SIZE ? "small" : "large";
  }
}

/**
 * Rows and calls in the shards, from one score until its team's total shows it, for a large team beside a small one.
 * The shards start with nothing in memory, so every contribution that they look at costs them a page's row.
 */
export async function countTeamScore(plan: Plan): Promise<Results> {
  const players = Math.min(plan.players, LARGE_TEAM) + TEAM_SIZE;
  const workload = new TwoTeams({ ...plan, players, boards: 1 }, "teams");
  await using rostrum = await RostrumSystem.start(scratch(), workload, "metered");
  await load(rostrum, workload);
  const totalOf = async (team: string): Promise<number> =>
    (await getJson<{ score: number }>(rostrum, `${workload.boardPath}/teams/${team}`)).score;
  const work = { small: 0, large: 0 };
  const before = { small: await totalOf("small"), large: await totalOf("large") };
  for (const probe of range(TEAM_PROBES)) {
    for (const team of ["small", "large"] as const) {
      await rostrum.evictAll("Shard");
      await workSince(rostrum);
      await rostrum.client.submit({ ...workload.score(0), player_id: `${team}-${probe}`, team, score: 1000 });
      await rostrum.delivered();
      const { rows, calls } = await workSince(rostrum);
      work[team] +=
        (rows + sum(Object.entries(calls), ([object, count]) => (object.startsWith("SHARD") ? count : 0))) /
        TEAM_PROBES;
    }
  }
  await rostrum.quiet();
  for (const team of ["small", "large"] as const)
    if ((await totalOf(team)) !== before[team] + 1000 * TEAM_PROBES)
      throw failure(`The ${team} team's total is wrong.`);
  return { team_score_work: { rostrum: work.large, baseline: work.small } };
}
