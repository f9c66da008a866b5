// The plain workload's scores, sent to a mode that has one feature more.
import { Temporal } from "temporal-polyfill";
import type { ModeSettings, Score } from "../../client/types.ts";
import { MODE, type Plan, uniform, Workload } from "../workload.ts";

export type Feature = "plain" | "league" | "teams" | "levels";

export const GROUP_SIZE = 30;
export const TEAM_SIZE = 50;
const PLAYERS_PER_LEVEL = 10;

const SETTINGS: Record<Feature, Partial<ModeSettings>> = {
  plain: {},
  league: {
    league: {
      rounds: "weekly",
      size: GROUP_SIZE,
      // As long as the plain mode's week stays open.
      late_minutes: 24 * 60,
      demote_idle: false,
      divisions: [
        { name: "bronze", promote: 10, demote: 0 },
        { name: "silver", promote: 0, demote: 5 },
      ],
    },
  },
  teams: { teams: { count: null } },
  levels: { levels: true },
};

export class FeatureWorkload extends Workload {
  readonly feature: Feature;
  #boardPath: string | undefined;

  constructor(plan: Plan, feature: Feature) {
    super({ ...plan, scenario: "skewed" });
    this.feature = feature;
  }

  /** A league needs a dated window, so a run on one board has the weekly one. */
  override get settings(): Partial<ModeSettings> {
    return { ...super.settings, ...(this.plan.boards === 1 && { windows: ["weekly"] }), ...SETTINGS[this.feature] };
  }

  /** The week in which every score ends. */
  get week(): string {
    const { yearOfWeek, weekOfYear } = Temporal.PlainDate.from(
      new Date(this.play(0).endedAt).toISOString().slice(0, 10),
    );
    return `weekly-${yearOfWeek}-W${String(weekOfYear).padStart(2, "0")}`;
  }

  override get boardPath(): string {
    return (this.#boardPath ??= `/v1/boards/${MODE}/${this.week}`);
  }

  get levels(): number {
    return Math.ceil(this.plan.players / PLAYERS_PER_LEVEL);
  }

  /** Every level has a player. The rest choose by Zipf's law, so the first of 100,000 levels gets 5% of all. */
  levelOf(player: number): string {
    return `level-${player < this.levels ? player : Math.floor(this.levels ** uniform(player, -3)) - 1}`;
  }

  teamOf(player: number): string {
    return `team-${Math.floor(player / TEAM_SIZE)}`;
  }

  override score(n: number): Score {
    const score = super.score(n);
    if (this.feature === "teams") score.team = this.teamOf(this.play(n).player);
    if (this.feature === "levels") score.level = this.levelOf(this.play(n).player);
    return score;
  }

  override rankPath(player: number): string {
    return super.rankPath(player) + (this.feature === "levels" ? `&level=${this.levelOf(player)}` : "");
  }
}
