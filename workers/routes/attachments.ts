// A file that goes with a score, such as a ghost. R2 holds it, and the player's ledger says whether a board shows it.
import { LevelQuery } from "../../shared/api/queries.ts";
import { attachmentPath, playerAttachmentsPrefix } from "../../shared/archive/attachments.ts";
import { COMPETITION } from "../../shared/limits.ts";
import { Problem, unwrap } from "../../shared/problem.ts";
import { noteOutage } from "../../shared/protocol/platform.ts";
import { scoreId } from "../../shared/rules/ids.ts";
import { levelIn } from "../../shared/rules/levels.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { checkCovers, checkRead, checkSubmit, READERS, signatureOf } from "../auth/caller.ts";
import { clientOf } from "../auth/throttle.ts";
import { download, OCTET_STREAM } from "../reply.ts";
import { cacheControl } from "./boards.ts";
import { homeOf } from "./players.ts";
import { rawRoute, route, type Visit } from "./route.ts";

const TOKEN_BYTES = 16;

/** Anyone can become any number of guests, so theirs count against their address. */
async function limitOwnUploads({ services, caller, request }: Visit, mode: Mode): Promise<void> {
  if (caller.kind !== "player") return;
  await services.uploads.take(
    caller.guest ? clientOf(request.address) : playerAttachmentsPrefix(mode.id, caller.player),
  );
}

export const attachmentRoutes = [
  route({
    method: "PUT",
    path: "/v1/modes/:mode/players/:player_id/scores/:match_id/attachment",
    summary: "Store a file, such as a ghost, with a score that holds a standing",
    who: { scope: "submit", players: true },
    query: LevelQuery,
    rawBodyBytes: COMPETITION.attachmentBytes,
    reply: [204],
    async handle(call) {
      const { services, caller, guard, request, params, query } = call;
      const [{ platform }, player] = [services, params.player_id];
      checkCovers(caller, params.mode);
      const mode = await services.directory.mode(params.mode, guard);
      checkSubmit(caller, mode, player);
      const match = scoreId(levelIn(mode, query.level), params.match_id);
      const home = homeOf(call, mode, player);
      // Asked first, so that a score that can have no file costs no write.
      unwrap(await home.attach(refOf(mode), player, match));
      await limitOwnUploads(call, mode);

      const token = platform.random(TOKEN_BYTES);
      const path = attachmentPath(mode.id, player, token);
      await platform.bucket.put(path, request.body ?? "");
      const attached = await home.attach(refOf(mode), player, match, token, signatureOf(caller));
      // After an outage the ledger may have taken the token, and a board may show it. So only a clear refusal deletes.
      if (attached.refusal && attached.refusal.status < 500) {
        await platform.bucket
          .delete(path)
          .catch((error: unknown) => noteOutage(platform, "attachment_left", { mode: mode.id }, error));
      }
      unwrap(attached);
    },
  }),
  rawRoute({
    method: "GET",
    path: "/v1/modes/:mode/players/:player_id/attachments/:token",
    summary: "The file that an entry's `attachment` names",
    who: READERS,
    reply: [200, [OCTET_STREAM]],
    async handle(call) {
      const { services, caller, guard } = call;
      const { mode: name, player_id: player, token } = call.params;
      const mode = await services.directory.mode(name, guard);
      checkRead(caller, mode);
      const isShown = await homeOf(call, mode, player).showsAttachment(mode.id, player, token);
      const file = isShown && (await services.platform.bucket.get(attachmentPath(mode.id, player, token)));
      if (!file) throw new Problem(404, "unknown_attachment", "no board shows a score with that attachment");
      return download(file.body, { "cache-control": cacheControl(mode) });
    },
  }),
];
