// The order of a run. One system works at a time, and each row leaves all of them idle.
import { countLevelRanks, countTeamScore } from "./competitions/counts.ts";
import { measureRates, RATE_ROWS } from "./competitions/rates.ts";
import { Progress } from "./progress.ts";
import { formatNumber, type Results } from "./report.ts";
import { catchUp, type Context, isBoardEmpty } from "./rows/context.ts";
import { measureCounts } from "./rows/counts.ts";
import { measureFullShard } from "./rows/full-shard.ts";
import { importTurn } from "./rows/import.ts";
import { measureLatency } from "./rows/latency.ts";
import { measureObjects } from "./rows/memory.ts";
import { checkRanks } from "./rows/ranks.ts";
import { measureRebuild } from "./rows/rebuild.ts";
import { measureReads, measureWrites } from "./rows/throughput.ts";
import { measureViewers } from "./rows/viewers.ts";
import { note, requireProgram, scratch } from "./support.ts";
import { startRedis } from "./systems/redis.ts";
import { RostrumSystem } from "./systems/rostrum.ts";
import { startFloor } from "./systems/runtime.ts";
import { baselineOf, type Plan, Workload } from "./workload.ts";

export const WRK_ROWS = ["top", "rank", "submit", "ingest"] as const;
const LATENCY_ROWS = ["top_p99_ms", "rank_p99_ms", "fresh_top_ms", "fresh_deep_ms"] as const;
const SHARD_ROWS = ["bytes_per_entry", "wake_ms"] as const;
export const DEFAULT_ROWS = [
  ...WRK_ROWS,
  "import",
  ...LATENCY_ROWS,
  ...SHARD_ROWS,
  "rows_per_score",
  "largest_object_mb",
] as const;
export const COMPETITION_ROWS = [...RATE_ROWS, "level_ranks_calls", "team_score_work"] as const;
export const ROWS = [...DEFAULT_ROWS, "viewers", "rebuild", ...COMPETITION_ROWS] as const;
export type Row = (typeof ROWS)[number];

export interface Settings {
  only: readonly Row[];
  seconds: number;
  viewers: number;
  skipPeers?: boolean;
  keep?: string;
  profile?: string;
}

/** Holds whatever has been measured so far, so that a row that fails does not lose the others. */
export class Measurement {
  readonly results: Results = {};
  baseline: Pick<Plan, "players" | "scenario"> | undefined;
  readonly #settings: Settings;
  readonly #folder: string;
  readonly #base: Omit<Context, "rostrum">;

  constructor(plan: Plan, settings: Settings) {
    this.#settings = settings;
    this.#folder = settings.keep ?? scratch();
    const progress = new Progress(this.#folder, plan);
    const workload = new Workload(progress.saved.plan);
    this.#base = { workload, progress, seconds: settings.seconds, profileFolder: settings.profile };
  }

  async run(): Promise<void> {
    const { plan } = this.#base.workload;
    if (this.#wants(...WRK_ROWS, "import", "rebuild", "levels_rank")) requireProgram("wrk");
    if (this.#usesRedis) requireProgram("redis-server");
    if (this.#usesRedis || this.#wants(...WRK_ROWS, ...LATENCY_ROWS, "import", "rebuild")) await this.#timedRows();
    if (this.#wants("largest_object_mb"))
      await this.#restarted("inspected", async (context) => this.#record(await measureObjects(context)));
    if (this.#wants("rows_per_score"))
      await this.#restarted("metered", async (context) => this.#record(await measureCounts(context)));
    if (this.#wants(...SHARD_ROWS)) this.#record(await measureFullShard(plan, this.#settings.profile));
    if (this.#wants("viewers")) this.#record(await measureViewers(plan, this.#settings));
    if (this.#wants(...RATE_ROWS)) await measureRates(plan, this.#settings, (results) => this.#record(results));
    if (this.#wants("level_ranks_calls")) this.#record(await countLevelRanks(plan));
    if (this.#wants("team_score_work")) this.#record(await countTeamScore(plan));
  }

  get #usesRedis(): boolean {
    return !this.#settings.skipPeers && this.#wants(...WRK_ROWS, "top_p99_ms", "rank_p99_ms", "bytes_per_entry");
  }

  #wants(...rows: Row[]): boolean {
    return rows.some((row) => this.#settings.only.includes(row));
  }

  async #timedRows(): Promise<void> {
    const { workload } = this.#base;
    const { skipPeers, profile } = this.#settings;
    await using rostrum = await RostrumSystem.start(this.#folder, workload, profile ? "inspected" : "served");
    await using redis = this.#usesRedis ? await startRedis(this.#folder, workload, rostrum.key) : undefined;
    await using floor =
      !skipPeers && this.#wants("top", "rank", "submit", ...LATENCY_ROWS) ? await startFloor() : undefined;
    const context: Context = { ...this.#base, rostrum, redis, floor };
    this.#record(await catchUp(context));
    await using others = new AsyncDisposableStack();
    const baseline = this.#wants("ingest", "rank") ? baselineOf(workload.plan) : undefined;
    if (baseline) {
      // A long or kept load is old enough for the hourly compaction, which would put all of its log into one timed turn.
      await rostrum.jobDone("compacting the load's log", await rostrum.client.admin.compact());
      context.baseline = await this.#startBaseline(baseline, others);
    }
    // First, because in a burst it is what meets the empty board, and what fills it for the other rows.
    if (this.#wants("ingest", "import", "rebuild") || isBoardEmpty(context))
      this.#record(await measureWrites(context, "ingest", this.#wants("import") ? importTurn : undefined));
    if (this.#wants("submit")) this.#record(await measureWrites(context, "submit"));
    for (const row of ["top", "rank"] as const) if (this.#wants(row)) this.#record(await measureReads(context, row));
    if (this.#wants(...LATENCY_ROWS)) this.#record(await measureLatency(context));
    if (this.#wants("rebuild")) this.#record(await measureRebuild(context, this.results.ingest!.rostrum!));
    if (redis && this.#wants("bytes_per_entry"))
      this.#record({ bytes_per_entry: { redis: await redis.bytesPerEntry() } });
    this.#record(await checkRanks(context));
  }

  async #startBaseline(plan: Plan, owner: AsyncDisposableStack): Promise<Context> {
    // Never kept: its players would gather scores faster than a larger board's, and slow it from run to run.
    const folder = scratch();
    const progress = new Progress(folder, plan);
    const workload = new Workload(plan);
    const rostrum = owner.use(await RostrumSystem.start(folder, workload, "served"));
    const context = { ...this.#base, workload, progress, rostrum, profileFolder: undefined };
    this.baseline = { players: plan.players, scenario: plan.scenario };
    this.#record({ load: { baseline: (await catchUp(context)).load?.rostrum } });
    return context;
  }

  /** The same data under a server with instruments, which the timed rows must not pay for. */
  async #restarted(variant: "inspected" | "metered", measure: (context: Context) => Promise<void>): Promise<void> {
    await using rostrum = await RostrumSystem.start(this.#folder, this.#base.workload, variant);
    const context = { ...this.#base, rostrum, profileFolder: undefined };
    await catchUp(context);
    await measure(context);
  }

  #record(results: Results): void {
    for (const [name, figures] of Object.entries(results)) {
      this.results[name] = { ...this.results[name], ...figures };
      const measured = Object.entries(figures).filter(([, value]) => value !== undefined);
      note(`${name}: ${measured.map(([system, value]) => `${system} ${formatNumber(value as number)}`).join(", ")}`);
    }
  }
}
