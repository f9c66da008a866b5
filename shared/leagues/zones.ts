// Where a round's end takes each position in a group.
import type { Zone } from "../api/league.ts";
import type { League } from "../rules/mode.ts";

/**
 * `position` starts at 0, so players who share a rank may be in different zones. Demotion counts from a full
 * group's end, and so spares a short group. A division that the league does not list moves no one.
 */
export function zoneOf({ divisions, size }: League, division: string, position: number): Zone {
  const index = divisions.findIndex(({ name }) => name === division);
  const places = divisions[index];
  if (!places) return "stay";
  if (index < divisions.length - 1 && position < places.promote) return "promote";
  return index > 0 && places.demote > 0 && position >= size - places.demote ? "demote" : "stay";
}

/** The division that the position leads to, if it is another. */
export function nextDivision(league: League, division: string, position: number): string | undefined {
  const zone = zoneOf(league, division, position);
  if (zone === "stay") return undefined;
  const index = league.divisions.findIndex(({ name }) => name === division);
  return league.divisions[zone === "promote" ? index + 1 : index - 1]?.name;
}
