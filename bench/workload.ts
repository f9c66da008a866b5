// The scores that every system gets. Score number n is a pure function of n, so a system's whole state is
// "the first n", any run can go on from there, and the expected board can be worked out without a server.
import type { ModeSettings, Score } from "../client/types.ts";
import { DAY, HOUR, SECOND } from "../shared/limits.ts";

export const SCENARIOS = ["skewed", "newcomers", "equal", "rising", "burst"] as const;
export type Scenario = (typeof SCENARIOS)[number];

export const MODE = "arena";
export const BATCH_SCORES = 500;
export const DEFAULT_PLAYERS = 1_000_000;
/** Below the stride, and small enough that rising scores fit the Redis design's 24 bits. */
export const MAX_PLAYERS = 15_000_000;
/** A prime, so that stepping by it visits each player once a round. */
const STRIDE = 15_485_863;
const IMPROVING_SHARE = 0.8;
const MEAN_FIRST_SCORE = 20_000;
const MEAN_GAIN = 5000;
const METADATA_SHARE = 1 / 3;
const SCORES_PER_CLOCK_SECOND = 1000;

export interface Plan {
  players: number;
  boards: 1 | 3;
  scenario: Scenario;
  /** When the first run began. Every score ends before it. */
  startedAt: number;
  /** Whether scores come without names and metadata. */
  bare: boolean;
}

/**
 * What a larger or less even board must keep its rates against. Undefined for a plan that is neither.
 * New players cost more than returning ones, so both sides have them, unless they are all that the plan varies.
 */
export function baselineOf(plan: Plan): Plan | undefined {
  const isLarge = plan.players > DEFAULT_PLAYERS;
  if (!isLarge && plan.scenario === "skewed") return undefined;
  const scenario = plan.scenario === "equal" || (isLarge && plan.scenario === "newcomers") ? "newcomers" : "skewed";
  return { ...plan, players: Math.min(plan.players, DEFAULT_PLAYERS), scenario };
}

export interface Play {
  player: number;
  score: number;
  /** Whole seconds, which is all that the Redis design can pack beside a score. */
  endedAt: number;
}

function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** In (0, 1). */
export function uniform(a: number, b: number): number {
  return (mix(mix(a + 1) + b) + 0.5) / 2 ** 32;
}

function exponential(mean: number, a: number, b: number): number {
  return Math.ceil(-mean * Math.log(uniform(a, b)));
}

/** 16 bytes, in no order, as real ids are. */
export function playerId(player: number): string {
  return (
    mix(player + 1)
      .toString(16)
      .padStart(8, "0") + player.toString(16).padStart(8, "0")
  );
}

/** 200 bytes of JSON, different for each score. */
export function metadataOf(n: number): Record<string, string | number | string[]> {
  const word = (i: number): string =>
    mix(mix(n) + i)
      .toString(16)
      .padStart(8, "0");
  return {
    map: `map-${word(0)}`,
    level: 10 + (n % 90),
    seconds: 100 + (n % 900),
    loadout: [1, 2, 3, 4].map((i) => `item-${word(i)}`),
    replay: `https://replays.example.com/match/v2/${word(5)}${word(6)}${word(7)}.bin`,
  };
}

export class Workload {
  readonly plan: Plan;
  readonly windows: ("daily" | "weekly" | "all-time")[];
  /** The board that is read. */
  readonly window: string;
  /** The first score that counts on that board. */
  readonly firstCounted: number;
  readonly #origin: number;

  constructor(plan: Plan) {
    const burst = plan.scenario === "burst";
    this.plan = plan;
    this.windows = plan.boards === 3 ? ["daily", "weekly", "all-time"] : [burst ? "daily" : "all-time"];
    this.window = burst ? `daily-${new Date(plan.startedAt).toISOString().slice(0, 10)}` : "all-time";
    this.firstCounted = burst ? plan.players : 0;
    this.#origin = Math.max(plan.startedAt - (plan.startedAt % DAY), plan.startedAt - 6 * HOUR);
  }

  get settings(): Partial<ModeSettings> {
    return { visibility: "public", windows: this.windows };
  }

  get boardPath(): string {
    return `/v1/boards/${MODE}/${this.window}`;
  }

  /** The first round gives each player a score, and is the load. Later rounds are play. */
  play(n: number): Play {
    const { players, scenario, startedAt } = this.plan;
    const time = Math.min(startedAt, this.#origin + (n / SCORES_PER_CLOCK_SECOND) * SECOND);
    // A burst's load goes into yesterday, so that play lands on today's empty board.
    const endedAt = Math.floor(time / SECOND) * SECOND - (n < this.firstCounted ? DAY : 0);
    // An equal score would not move a known player, so each brings a new one.
    if (scenario === "equal") return { player: n, score: MEAN_FIRST_SCORE, endedAt };
    if (scenario === "newcomers") return { player: n, score: exponential(MEAN_FIRST_SCORE, n, 0), endedAt };
    const round = Math.floor(n / players);
    const player = ((n % players) * STRIDE + round) % players;
    if (scenario === "rising") return { player, score: n + 1, endedAt };
    let score = exponential(MEAN_FIRST_SCORE, player, 0);
    if (!this.improves(n)) return { player, score: score >> 1, endedAt };
    for (let past = 1; past <= round; past++) score += exponential(MEAN_GAIN, player, past);
    return { player, score, endedAt };
  }

  /** If so, score n certainly changes every board that it counts on. */
  improves(n: number): boolean {
    const { players, scenario } = this.plan;
    const canFallShort = n >= players && (scenario === "skewed" || scenario === "burst");
    return !canFallShort || uniform(n, -1) < IMPROVING_SHARE;
  }

  score(n: number): Score {
    const { player, score, endedAt } = this.play(n);
    const { bare } = this.plan;
    return {
      mode: MODE,
      player_id: playerId(player),
      match_id: `match-${n}`,
      score,
      ended_at: new Date(endedAt).toISOString(),
      name: bare ? undefined : `Player ${player}`,
      metadata: bare || uniform(n, -2) >= METADATA_SHARE ? undefined : metadataOf(n),
    };
  }

  scores(from: number, to: number): Score[] {
    return Array.from({ length: to - from }, (_, i) => this.score(from + i));
  }

  /** A random player who is on the board once `sent` scores are in. */
  rankedPlayer(sent: number): number {
    return this.play(this.firstCounted + Math.floor(Math.random() * (sent - this.firstCounted))).player;
  }

  rankPath(player: number): string {
    return this.viewPath(playerId(player));
  }

  viewPath(id: string): string {
    return `${this.boardPath}/players/${id}?around=10`;
  }

  get topPath(): string {
    return `${this.boardPath}/top?limit=100`;
  }
}
