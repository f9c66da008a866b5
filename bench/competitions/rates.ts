// A league, teams and levels, each timed against a plain mode that gets the same scores. Each mode has a server of its
// own, and they take turns. ROW_load is every player's first score, and ROW_ingest is later play.
import { range } from "../../shared/collections.ts";
import { getJson, storeScores } from "../load/http.ts";
import { Progress } from "../progress.ts";
import type { Results } from "../report.ts";
import type { Context } from "../rows/context.ts";
import { type Measured, measureReads, ratesOf, timedUntilDelivered, type Turn } from "../rows/throughput.ts";
import { failure, note, scratch, secondsSince } from "../support.ts";
import { RostrumSystem } from "../systems/rostrum.ts";
import { MODE, type Plan, playerId } from "../workload.ts";
import { type Feature, FeatureWorkload, GROUP_SIZE, TEAM_SIZE } from "./workloads.ts";

export const RATE_ROWS = ["league_ingest", "teams_ingest", "levels_ingest", "levels_rank", "league_close_s"] as const;
type RateRow = (typeof RATE_ROWS)[number];

/** Shares of the players who score in each turn. */
const TURNS = { load: [0.5, 0.5], ingest: [0.2, 0.2] };

type Timing = { seconds: number; profile?: string };
type Side = Context & { workload: FeatureWorkload };

async function start(
  plan: Plan,
  feature: Feature,
  { seconds, profile }: Timing,
  owner: AsyncDisposableStack,
): Promise<Side> {
  const [folder, workload] = [scratch(), new FeatureWorkload(plan, feature)];
  const progress = new Progress(folder, workload.plan);
  progress.update({ sent: 0 });
  const rostrum = owner.use(await RostrumSystem.start(folder, workload, profile ? "inspected" : "served"));
  return { workload, progress, seconds, rostrum, profileFolder: profile };
}

function turn(side: Side, row: string, share: number): Promise<Measured> {
  const { workload, progress, rostrum } = side;
  const [from, to] = progress.take(Math.ceil(workload.plan.players * share));
  return timedUntilDelivered(side, `${workload.feature}_${row}`, async () => {
    const began = performance.now();
    await storeScores(rostrum, workload, from, to);
    return { issued: to - from, succeeded: to - from, failed: 0, seconds: secondsSince(began) };
  });
}

async function measureScores(plain: Side, others: Side[], row: keyof typeof TURNS): Promise<Results> {
  const turns = new Map([plain, ...others].map((side) => [side, [] as Turn[]]));
  for (const [i, share] of TURNS[row].entries()) {
    note(`${row}, turn ${i + 1} of ${TURNS[row].length}`);
    // Every other turn goes in reverse, so that a drift in the machine's speed favours none.
    for (const [side, theirs] of i % 2 === 0 ? turns : [...turns].reverse())
      theirs.push([side === plain ? "baseline" : "rostrum", await turn(side, row, share)]);
  }
  const ratesFor = (side: Side): Results =>
    ratesOf(
      `${side.workload.feature}_${row}`,
      [side, plain].flatMap((one) => turns.get(one) ?? []),
    );
  return Object.fromEntries(others.flatMap((side) => Object.entries(ratesFor(side))));
}

/** A rate means nothing unless the feature's work was done. */
async function checkLoaded({ workload, rostrum }: Side): Promise<void> {
  const { feature, boardPath, plan } = workload;
  const expect = (what: string, found: number, wanted: number): void => {
    if (found !== wanted) throw failure(`After the load, ${what} is ${found}, and should be ${wanted}.`);
  };
  type Page = { total: number; entries: unknown[] };
  if (feature === "teams")
    expect(
      "the number of teams",
      (await getJson<Page>(rostrum, `${boardPath}/teams`)).total,
      Math.ceil(plan.players / TEAM_SIZE),
    );
  if (feature === "league") {
    const { entries } = await getJson<Page>(rostrum, `${boardPath}/league?player_id=${playerId(0)}`);
    expect("the size of the first player's group", entries.length, GROUP_SIZE);
  }
  if (feature === "levels") {
    const players = range(plan.players).filter((player) => workload.levelOf(player) === "level-0").length;
    expect("the first level's total", (await getJson<Page>(rostrum, `${boardPath}/top?level=level-0`)).total, players);
  }
}

/** Seconds from asking until the job is done. */
async function close({ workload, rostrum }: Side): Promise<number> {
  const began = performance.now();
  await rostrum.jobDone("the close", await rostrum.client.admin.close(MODE, workload.week));
  const seconds = secondsSince(began);
  await rostrum.idle();
  return seconds;
}

export async function measureRates(
  plan: Plan,
  { only, ...timing }: Timing & { only: readonly string[] },
  record: (results: Results) => void,
): Promise<void> {
  const wants = (row: RateRow): boolean => only.includes(row);
  await using servers = new AsyncDisposableStack();
  const plain = await start(plan, "plain", timing, servers);
  const sides = new Map<Feature, Side>();
  for (const feature of ["league", "teams", "levels"] as const)
    if (RATE_ROWS.some((row) => row.startsWith(feature) && wants(row)))
      sides.set(feature, await start(plan, feature, timing, servers));
  record(await measureScores(plain, [...sides.values()], "load"));
  for (const side of sides.values()) await checkLoaded(side);
  // All play, so that the later rows compare boards with the same scores.
  if (wants("league_ingest") || wants("teams_ingest") || wants("levels_ingest"))
    record(await measureScores(plain, [...sides.values()], "ingest"));
  const [levels, league] = [sides.get("levels"), sides.get("league")];
  if (levels && wants("levels_rank")) {
    const rows = Object.entries(await measureReads({ ...levels, baseline: plain }, "rank"));
    record(Object.fromEntries(rows.map(([name, figures]) => [`levels_${name}`, figures])));
  }
  if (league && wants("league_close_s"))
    record({ league_close_s: { baseline: await close(plain), rostrum: await close(league) } });
}
