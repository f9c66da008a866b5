// Which reward a finish earns. Bounds go by position, as a tier's do, so a shared rank never pays more than `top` players.
import type { ModeSettings, Reward, RewardRow } from "../rules/mode.ts";
import { seatsOf } from "../rules/tiers.ts";
import { isSeason, kindOf } from "../rules/windows.ts";

/** `position` starts at 0. */
export interface Place {
  position: number;
  total: number;
}

export interface Finish {
  board: Place;
  group?: Place & { division: string };
}

/** The rows that are for this window, in order. */
export function rewardsOf(settings: ModeSettings, window: string): RewardRow[] {
  const names = [kindOf(window, settings), ...(isSeason(settings, window) ? ["season"] : [])];
  return settings.rewards.filter((row) => names.includes(row.window));
}

/** How many positions from the top are within the row's bounds. */
export function edgeOf({ window, top, top_percent }: RewardRow, total: number): number {
  return seatsOf({ name: window, top, top_percent }, total);
}

/** That of the first row whose bounds all hold. `rows` are one window's. */
export function rewardFor(rows: RewardRow[], { board, group }: Finish): Reward | undefined {
  return rows.find((row) => {
    const place = row.division === undefined ? board : row.division === group?.division ? group : undefined;
    return place !== undefined && place.position < edgeOf(row, place.total);
  })?.reward;
}
