// Requests and replies about a league's groups and divisions.
import { z } from "zod";
import { DivisionName } from "./competition.ts";
import { Id } from "./fields.ts";
import { Rank, RankedEntry, Stale } from "./replies.ts";

export const LeagueQuery = z.strictObject({
  player_id: Id.optional().describe("A player's token has its own by default"),
});

export const DivisionBody = z.strictObject({ division: DivisionName });

export const Zone = z
  .enum(["promote", "stay", "demote"])
  .describe("Where the round's end takes the player or, once it has closed, took them");

export const LeagueEntry = RankedEntry.omit({ tier: true }).extend({ zone: Zone });

export const LeagueGroup = z.object({
  division: z.string(),
  group: Rank.describe("From 1, within its round and division"),
  entries: z.array(LeagueEntry).describe("The whole group, ranked within it"),
  stale: Stale,
});

export const PlayerDivision = z.object({ division: z.string() });

export type Zone = z.output<typeof Zone>;
export type LeagueEntry = z.output<typeof LeagueEntry>;
export type LeagueGroup = z.output<typeof LeagueGroup>;
