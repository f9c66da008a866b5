import { fanOut, ledgerAt } from "../../durable-objects/runtime/fan-out.ts";
import type { Ledger } from "../../durable-objects/ledger/ledger.ts";
import type { Remote } from "../../durable-objects/runtime/platform.ts";
import { parseBoardKey, partitionOf } from "../../shared/board-id.ts";
import { ACCESS } from "../../shared/limits.ts";
import type { Deployment } from "../../shared/mode.ts";
import { attempt, unwrap } from "../../shared/problem.ts";
import { FriendsBody, RenameBody } from "../../shared/schemas/access.ts";
import { StandingsQuery } from "../../shared/schemas/queries.ts";
import { windowState } from "../../shared/window-state.ts";
import { offeredWindow } from "../../shared/windows.ts";
import * as replies from "../../shared/schemas/replies.ts";
import { checkMember, checkSelf, forbidden } from "../auth/caller.ts";
import { GUEST_ISSUER, OPERATOR_ISSUER } from "../auth/tokens.ts";
import { json } from "../http/reply.ts";
import { clientAddress, route, type Visit } from "../http/route.ts";
import { describeStanding } from "../submit.ts";

export function homeOf({ services }: Visit, deployment: Deployment, player: string): Remote<Ledger> {
  return ledgerAt(services.platform, deployment, partitionOf(player, deployment));
}

export const playerRoutes = [
  route({
    method: "PUT",
    path: "/v1/players/:player_id",
    summary: "Rename a player on every open board",
    who: { scope: "submit", players: true },
    body: RenameBody,
    reply: [200, replies.Renamed],
    async handle(call) {
      const { services, caller, params, body } = call;
      checkSelf(caller, params.player_id);
      if (caller.kind === "player") {
        if (!(await services.directory.allowsClients(caller.modes)))
          throw forbidden("none of the token's modes has client_scores on");
        services.renames.take(caller.player);
      }
      unwrap(
        await homeOf(call, await services.directory.ensureDeployment(), params.player_id).rename(
          params.player_id,
          body.name,
        ),
      );
      return json({ player_id: params.player_id, name: body.name });
    },
  }),
  route({
    method: "PUT",
    path: "/v1/players/:player_id/friends",
    summary: "Replace a player's friends",
    who: { scope: "submit" },
    body: FriendsBody,
    reply: [200, replies.FriendList],
    async handle(call) {
      const { services, params, body } = call;
      const ids = [...new Set(body.ids)];
      unwrap(
        await homeOf(call, await services.directory.ensureDeployment(), params.player_id).setFriends(
          params.player_id,
          ids,
        ),
      );
      return json({ player_id: params.player_id, ids });
    },
  }),
  route({
    method: "GET",
    path: "/v1/players/:player_id/standings",
    summary: "A player's open boards and scores",
    who: { scope: "read", players: true },
    query: StandingsQuery,
    reply: [200, replies.Standings],
    async handle(call) {
      const { services, caller, guard, params, query } = call;
      checkSelf(caller, params.player_id);
      const only = query.mode === undefined ? undefined : await services.directory.mode(query.mode, guard);
      if (only) checkMember(caller, only);
      const deployment = await services.directory.deployment();
      const played = deployment
        ? await homeOf(call, deployment, params.player_id).standings(params.player_id, only?.id)
        : [];
      const standings = await fanOut(played, async ({ name, version, keys }) => {
        const cached = await services.directory.mode(name);
        const mode = cached.version < version ? await services.directory.currentMode(name) : cached;
        if (attempt(() => checkMember(caller, mode)).refusal) return [];
        const isOpen = (window: string): boolean =>
          windowState(mode, window) !== "closed" && offeredWindow(mode.settings, window) !== undefined;
        return keys
          .filter(([board]) => isOpen(parseBoardKey(board).window))
          .map(([board, key]) => ({ mode: name, ...describeStanding(mode, board, key) }));
      });
      return json({ player_id: params.player_id, standings: standings.flat() });
    },
  }),
  route({
    method: "POST",
    path: "/v1/players/:player_id/token",
    summary: "Issue a player's token",
    who: { scope: "submit" },
    reply: [200, replies.Token],
    async handle({ services, caller, params }) {
      const issuer = caller.kind === "server" ? caller.key.id : OPERATOR_ISSUER;
      return json(await services.auth.issue({ issuer, player: params.player_id }, ACCESS.playerTokenMs));
    },
  }),
  route({
    method: "POST",
    path: "/v1/modes/:mode/guests",
    summary: "Make a guest player, for a game with no server",
    who: { players: true, anyone: true },
    reply: [201, replies.Guest],
    async handle({ services, request, guard, params }) {
      const mode = await services.directory.mode(params.mode, guard);
      if (!mode.settings.client_scores) throw forbidden(`mode ${mode.name} does not have client_scores on`);
      services.guests.take(clientAddress(request));
      const player = `guest-${services.platform.random(12)}`;
      const token = await services.auth.issue({ issuer: GUEST_ISSUER, player, mode: mode.name }, ACCESS.guestTokenMs);
      return json({ player_id: player, ...token }, 201);
    },
  }),
];
