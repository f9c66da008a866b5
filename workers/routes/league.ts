import { DivisionBody, LeagueGroup, LeagueQuery, PlayerDivision } from "../../shared/api/league.ts";
import { itemAt } from "../../shared/collections.ts";
import { leagueIn, leagueOf } from "../../shared/leagues/groups.ts";
import { invalid, Problem, quote, unwrap } from "../../shared/problem.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { checkCovers, checkRead, READERS, signatureOf } from "../auth/caller.ts";
import { onCurrentRules, readableMode } from "./boards.ts";
import { homeOf } from "./players.ts";
import { route } from "./route.ts";

export const leagueRoutes = [
  route({
    method: "GET",
    path: "/v1/boards/:mode/:window/league",
    summary: "A player's group in a round",
    who: READERS,
    query: LeagueQuery,
    reply: [200, LeagueGroup],
    async handle(call) {
      const { services, caller, params, query } = call;
      const player = query.player_id ?? (caller.kind === "player" ? caller.player : undefined);
      if (player === undefined) throw new Problem(400, "missing_field", "player_id is required");
      const visit = { ...call, query: {} };
      const group = await onCurrentRules(visit, async () =>
        leagueOf(services, await readableMode(visit), params.window, player),
      );
      if (group) return group;
      throw new Problem(404, "not_ranked", `player_id is ${quote(player)}: they stand in no group of this window`);
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes/:mode/players/:player_id/league",
    summary: "The division in which a player sits, or will next be seated",
    who: READERS,
    reply: [200, PlayerDivision],
    async handle(call) {
      const { services, caller, guard, params } = call;
      const mode = await services.directory.mode(params.mode, guard);
      checkRead(caller, mode);
      const lowest = itemAt(leagueIn(mode).divisions, 0);
      const { division } = await homeOf(call, mode, params.player_id).league(refOf(mode), params.player_id);
      return { division: division ?? lowest.name };
    },
  }),
  route({
    method: "PUT",
    path: "/v1/modes/:mode/players/:player_id/league",
    summary: "Set the division of a player's next seat",
    who: { scope: "submit" },
    body: DivisionBody,
    reply: [200, PlayerDivision],
    async handle(call) {
      const { services, caller, guard, params } = call;
      const { division } = call.body;
      checkCovers(caller, params.mode);
      const isListed = ({ settings }: Mode): boolean =>
        settings.league?.divisions.some(({ name }) => name === division) ?? false;
      const cached = await services.directory.mode(params.mode, guard);
      // The division may be newer than the cached settings.
      const mode = isListed(cached) ? cached : await services.directory.currentMode(params.mode);
      if (!isListed(mode)) {
        const names = leagueIn(mode).divisions.map(({ name }) => name);
        throw invalid("division", division, `the league has only ${quote(names)}`, "unknown_division");
      }
      const home = homeOf(call, mode, params.player_id);
      unwrap(await home.setDivision(refOf(mode), params.player_id, division, signatureOf(caller)));
      return { division };
    },
  }),
];
