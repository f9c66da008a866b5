// What a live view takes, and the messages that it sends.
import { z } from "zod";
import { LIVE } from "../limits.ts";
import { Id } from "./fields.ts";
import { LeagueEntry, LeagueGroup, Zone } from "./league.ts";
import { BoardQuery, Flag, PlayerQuery, whole } from "./queries.ts";
import { PlayerPage, RankedEntry, Stale } from "./replies.ts";
import { TeamEntry, TeamPage } from "./teams.ts";

export const LiveQuery = BoardQuery.extend({
  around: PlayerQuery.shape.around,
  limit: whole(1, LIVE.topEntries).prefault(10),
  player_id: Id.optional().describe("A player to follow"),
  league: Flag.prefault(false).describe("Show that player's group in this round"),
  teams: Flag.prefault(false).describe("Show the teams' board"),
  team_id: Id.optional().describe("With `teams`, a team to follow"),
  token: z.string().optional().describe("A player's token, since a browser cannot set headers here"),
}).superRefine(({ league, teams, segment, player_id, team_id }, context) => {
  const refuse = (field: string, message: string): void => context.addIssue({ code: "custom", path: [field], message });
  if (league && teams) refuse("teams", "give league or teams, not both");
  if ((league || teams) && segment !== undefined) refuse("segment", "groups and teams have no segments");
  if (teams && player_id !== undefined) refuse("player_id", "the teams' board follows a team_id");
  if (!teams && team_id !== undefined) refuse("team_id", "it needs teams=true");
});

const Envelope = z.object({ type: z.enum(["snapshot", "update"]), stale: Stale });

export const LiveMessage = Envelope.extend({
  top: z.array(RankedEntry).optional(),
  player: PlayerPage.nullable().optional(),
});

export const LeagueMessage = Envelope.extend({
  top: z.array(LeagueEntry).optional().describe("The first `limit` of the group"),
  player: PlayerPage.extend({ zone: Zone, above: z.array(LeagueEntry), below: z.array(LeagueEntry) })
    .nullable()
    .optional()
    .describe("Ranked within the group"),
  league: LeagueGroup.nullable().optional().describe("Null while the player stands in no group"),
});

export const TeamsMessage = Envelope.extend({
  top: z.array(TeamEntry).optional(),
  team: TeamPage.omit({ contributions: true, next_cursor: true }).nullable().optional(),
});

export const AnyLiveMessage = z.union([LiveMessage, LeagueMessage, TeamsMessage]);
