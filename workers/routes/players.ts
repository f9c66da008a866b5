import * as replies from "../../shared/api/replies.ts";
import { FriendsBody, RenameBody, TokenBody } from "../../shared/api/access.ts";
import { ACCESS } from "../../shared/limits.ts";
import { Problem, quote, unwrap } from "../../shared/problem.ts";
import { ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import { takesGuests } from "../../shared/rules/guests.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import type { Deployment } from "../../shared/rules/mode.ts";
import { checkCovers, checkGuest, checkSelf, covers, forbidden, nameScopeOf, signatureOf } from "../auth/caller.ts";
import { clientOf } from "../auth/throttle.ts";
import { GUEST_ISSUER, OPERATOR_ISSUER } from "../auth/tokens.ts";
import { route, type Visit } from "./route.ts";

export function homeOf({ services }: Visit, deployment: Deployment, player: string): Remote<LedgerApi> {
  return ledgerAt(services.platform, deployment, ledgerOf(player, deployment));
}

/** A player may name themselves only where they may submit. */
async function checkOwnRename({ services, caller, guard }: Visit): Promise<void> {
  if (caller.kind !== "player") return;
  if (!(await services.directory.allowsClients(caller.modes)))
    throw forbidden("none of the token's modes has client_scores on");
  for (const name of caller.guest ? (caller.modes ?? []) : [])
    checkGuest(caller, await services.directory.mode(name, guard));
}

export const playerRoutes = [
  route({
    method: "GET",
    path: "/v1/players/:player_id",
    summary: "Whether a player is known, with their name and modes",
    who: { scope: "moderate" },
    reply: [200, replies.KnownPlayer],
    async handle(call) {
      const { services, caller, params } = call;
      const deployment = await services.directory.deployment();
      const profile = deployment && (await homeOf(call, deployment, params.player_id).profile(params.player_id));
      const modes = profile?.modes.filter((mode) => covers(caller, mode)).sort() ?? [];
      const name = profile?.names.find((one) => one.modes?.some((mode) => covers(caller, mode)) ?? true)?.name || null;
      // A key for some modes must not learn of another's players.
      const isKnown = modes.length > 0 || (!nameScopeOf(caller) && (name !== null || profile?.hasFriends));
      if (isKnown) return { player_id: params.player_id, name, modes };
      throw new Problem(404, "unknown_player", `player_id is ${quote(params.player_id)}: there is no such player`);
    },
  }),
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
      await checkOwnRename(call);
      if (body.name === "") throw new Problem(400, "invalid_name", "name has no character that can be seen");
      const home = homeOf(call, await services.directory.ensureDeployment(), params.player_id);
      const given = { name: body.name, modes: nameScopeOf(caller), isOwn: caller.kind === "player" };
      unwrap(await home.rename(params.player_id, given, signatureOf(caller)));
      return { player_id: params.player_id, name: body.name };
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
      const { services, caller, params, body } = call;
      const ids = [...new Set(body.ids)];
      const home = homeOf(call, await services.directory.ensureDeployment(), params.player_id);
      unwrap(await home.setFriends(params.player_id, ids, signatureOf(caller)));
      return { player_id: params.player_id, ids };
    },
  }),
  route({
    method: "POST",
    path: "/v1/players/:player_id/token",
    summary: "Issue a player's token",
    who: { scope: "submit" },
    body: TokenBody,
    reply: [200, replies.Token],
    async handle({ services, caller, params, body: { mode, team } }) {
      if (mode !== undefined) checkCovers(caller, mode);
      const issuer = caller.kind === "server" ? caller.key.id : OPERATOR_ISSUER;
      const deployment = await services.directory.ensureDeployment();
      return services.auth.issue(deployment, { issuer, player: params.player_id, mode, team }, ACCESS.playerTokenMs);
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
      if (!takesGuests(mode.settings)) throw forbidden(`mode ${mode.name} takes no guests: its guests setting decides`);
      await services.guests.take(clientOf(request.address));
      const player = `guest-${services.platform.random(12)}`;
      const deployment = await services.directory.ensureDeployment();
      const token = await services.auth.issue(
        deployment,
        { issuer: GUEST_ISSUER, player, mode: mode.name },
        ACCESS.guestTokenMs,
      );
      return { player_id: player, ...token };
    },
  }),
];
