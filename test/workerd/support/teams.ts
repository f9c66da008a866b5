// A clan war whose standings are worked out here, from the scores alone.
import { expect } from "vitest";
import { get, ok, settle } from "../harness.ts";

export const WAR = "/v1/boards/war/all-time";

export interface Play {
  player_id: string;
  match_id: string;
  score: number;
  team: string;
  level?: string;
}

/** Players p0, p1… dealt out to the teams in turn. No two teams come to one total. */
export const plays = (players: number, teams: string[], more = {}): Play[] =>
  Array.from({ length: players }, (_, i) => ({
    player_id: `p${i}`,
    match_id: "1",
    score: 1000 * (i + 1) + (i % teams.length),
    team: teams[i % teams.length],
    ...more,
  }));

export async function play(scores: Play[]) {
  const { results } = await ok("POST", "/v1/scores/batch", { scores: scores.map((one) => ({ mode: "war", ...one })) });
  expect(results.filter((result: any) => !result.accepted)).toEqual([]);
}

/** [team, score, members], best first, in a mode that keeps each player's best and ranks higher first. */
export function standingsOf(scores: Play[], count = Infinity) {
  return [...Map.groupBy(scores, ({ team }) => team)]
    .map(([team, theirs]): [string, number, number] => {
      const best = [...Map.groupBy(theirs, ({ player_id }) => player_id).values()]
        .map((own) => Math.max(...own.map(({ score }) => score)))
        .sort((a, b) => b - a);
      return [team, best.slice(0, count).reduce((a, b) => a + b), best.length];
    })
    .sort((a, b) => b[1] - a[1]);
}

/** As the board lists them now. */
export async function listedTeams(query = "") {
  const { entries } = await get(`${WAR}/teams?limit=1000${query}`);
  return entries.map(({ team_id, score, members }: any) => [team_id, score, members]);
}

/** Once nothing is pending. */
export async function teams(query = "") {
  await settle();
  return listedTeams(query);
}

export const without = (scores: Play[], ...players: string[]) =>
  scores.filter(({ player_id }) => !players.includes(player_id));
