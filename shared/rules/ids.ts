// Ids that the product makes from callers' ids. Those hold no control character, so the two kinds cannot meet.

const SEPARATOR = "\x01";
const TEAM = "\x01";

/** What identifies a score among one player's in one mode. `Score.match` and `Submission.match` hold this. */
export function scoreId(level: string | undefined, match: string): string {
  return level === undefined ? match : level + SEPARATOR + match;
}

export function parseScoreId(id: string): { level: string | undefined; match: string } {
  const cut = id.indexOf(SEPARATOR);
  return { level: cut < 0 ? undefined : id.slice(0, cut), match: id.slice(cut + 1) };
}

/** A team is stored as a player with this id. So one ledger owns its entries and its name, as it does a player's. */
export function teamPlayer(team: string): string {
  return TEAM + team;
}

/** The team that an id stands for, if it does. */
export function teamOfPlayer(player: string): string | undefined {
  return player.startsWith(TEAM) ? player.slice(TEAM.length) : undefined;
}

/** The record with this id counts the seats that a mode's league has given out. */
export const SEAT_COUNTER = "\x02";
