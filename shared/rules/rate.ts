import { MINUTE, SECOND } from "../limits.ts";
import { Problem } from "../problem.ts";

/** How many things a player has done in the minute that began at `since`. */
export type Rate = [since: number, count: number];

/** The rate with one more counted, or a 429 that names the limit by `what`. */
export function countedIn(rate: Rate | undefined, now: number, limit: number, what: string): Rate {
  const [since, count] = rate && now - rate[0] < MINUTE ? rate : [now, 0];
  if (count < limit) return [since, count + 1];
  const detail = `player_id has reached ${what}, which is ${limit}`;
  throw new Problem(429, "rate_limited", detail, Math.ceil((since + MINUTE - now) / SECOND));
}
