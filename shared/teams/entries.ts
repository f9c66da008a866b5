// A team stands on its board as a player does. This turns those entries into the ones that callers see.
import type { PlayerPage, RankedEntry } from "../api/replies.ts";
import type { TeamEntry, TeamPage } from "../api/teams.ts";
import { assert, Problem } from "../problem.ts";
import { teamOfPlayer } from "../rules/ids.ts";
import { activeRules, type Mode } from "../rules/mode.ts";
import { windowState } from "../rules/window-state.ts";

/** What a team's entry holds where a player's has their score's metadata. */
export function teamMetadata(members: number): string {
  return JSON.stringify({ members });
}

export function teamEntry({ rank, player_id, name, score, metadata }: RankedEntry): TeamEntry {
  const team_id = teamOfPlayer(player_id ?? "");
  assert(team_id !== undefined, "only teams stand on the teams' board");
  return { rank, team_id, name, score, members: Number(metadata?.members) };
}

export function teamRank(page: PlayerPage): Omit<TeamPage, "contributions" | "next_cursor"> {
  const { as_of, total, percentile, stale, approximate } = page;
  const [above, below] = [page.above.map(teamEntry), page.below.map(teamEntry)];
  return { ...teamEntry(page), as_of, total, percentile, stale, approximate, above, below };
}

/** Whether any of the mode's boards, open or closed, can have teams. */
export function hasTeams({ rulesets }: Mode): boolean {
  return rulesets.some(({ teams }) => teams);
}

/** A closed window keeps its teams, even if a replay has since turned them off. */
export function checkTeams(mode: Mode, window: string): void {
  if (windowState(mode, window) === "closed" ? hasTeams(mode) : activeRules(mode).teams) return;
  throw new Problem(
    404,
    "no_teams",
    `mode ${mode.name} has no teams: its settings need teams, such as {"count": null}`,
  );
}
