import type { ScoreCursor } from "../../durable-objects/ledger/player-store.ts";
import { everyLedger } from "../../durable-objects/runtime/fan-out.ts";
import { compareUtf8, fromBase64, fromUtf8, toBase64, utf8 } from "../../shared/bytes.ts";
import { type Mode, refOf } from "../../shared/mode.ts";
import { invalid, unwrap } from "../../shared/problem.ts";
import { BanQuery, PageQuery } from "../../shared/schemas/queries.ts";
import type { Score } from "../../shared/score.ts";
import { isoTime } from "../../shared/windows.ts";
import * as replies from "../../shared/schemas/replies.ts";
import { checkCovers } from "../auth/caller.ts";
import { json } from "../http/reply.ts";
import { route, type Visit } from "../http/route.ts";
import { homeOf } from "./players.ts";

const MODERATORS = { scope: "moderate" } as const;

function modeOf({ services, caller, guard, params }: Visit & { params: { mode: string } }): Promise<Mode> {
  checkCovers(caller, params.mode);
  return services.directory.mode(params.mode, guard);
}

function describeScore(score: Score): object {
  return {
    match_id: score.match,
    score: score.value,
    ended_at: isoTime(score.endedAt),
    received_at: isoTime(score.receivedAt),
    tiebreakers: score.tiebreakers,
    segments: score.segments,
    metadata: score.metadata === undefined ? undefined : (JSON.parse(score.metadata) as unknown),
    windows: score.windows,
    key_id: score.sender,
    imported: score.source !== "live",
    voided: score.voided === true,
  };
}

function scoreCursor(cursor: string | undefined): ScoreCursor {
  if (cursor === undefined) return [Number.MAX_SAFE_INTEGER, ""];
  const [, endedAt, match] = /^(-?\d{1,15}) (.+)$/s.exec(fromUtf8(fromBase64(cursor))) ?? [];
  if (match === undefined)
    throw invalid("cursor", cursor, "it must be a next_cursor from an earlier page", "invalid_cursor");
  return [Number(endedAt), match];
}

/** `found` holds one more than the page if there is a next. */
function nextCursor<T>(found: T[], limit: number, place: (last: T) => string): string | null {
  return found.length > limit ? toBase64(utf8(place(found[limit - 1]!))) : null;
}

export const moderationRoutes = [
  route({
    method: "DELETE",
    path: "/v1/boards/:mode/players/:player_id",
    summary: "Ban a player from a mode",
    who: MODERATORS,
    query: BanQuery,
    reply: [200, replies.Banned],
    async handle(call) {
      const { player_id } = call.params;
      const mode = await modeOf(call);
      unwrap(await homeOf(call, mode, player_id).ban(refOf(mode), player_id, call.query.reason ?? null));
      return json({ player_id, banned: true });
    },
  }),
  route({
    method: "POST",
    path: "/v1/boards/:mode/players/:player_id/restore",
    summary: "Lift a ban",
    who: MODERATORS,
    reply: [200, replies.Banned],
    async handle(call) {
      const { player_id } = call.params;
      const mode = await modeOf(call);
      unwrap(await homeOf(call, mode, player_id).unban(refOf(mode), player_id));
      return json({ player_id, banned: false });
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes/:mode/bans",
    summary: "List a mode's bans",
    who: MODERATORS,
    query: PageQuery,
    reply: [200, replies.Bans],
    async handle(call) {
      const { limit, cursor = "" } = call.query;
      const mode = await modeOf(call);
      const lists = await everyLedger(call.services.platform, mode, (ledger) =>
        ledger.bans(mode.id, fromUtf8(fromBase64(cursor)), limit + 1),
      );
      const found = lists.flat().sort((a, b) => compareUtf8(a.player, b.player));
      const bans = found
        .slice(0, limit)
        .map(({ player, reason, at }) => ({ player_id: player, reason, banned_at: isoTime(at) }));
      return json({ bans, next_cursor: nextCursor(found, limit, ({ player }) => player) });
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes/:mode/players/:player_id/scores",
    summary: "A player's remembered scores, newest first",
    who: MODERATORS,
    query: PageQuery,
    reply: [200, replies.Scores],
    async handle(call) {
      const { params, query } = call;
      const mode = await modeOf(call);
      const { scores, banned } = await homeOf(call, mode, params.player_id).scores(
        mode.id,
        params.player_id,
        scoreCursor(query.cursor),
        query.limit + 1,
      );
      const next_cursor = nextCursor(scores, query.limit, ({ endedAt, match }) => `${endedAt} ${match}`);
      return json({ banned, scores: scores.slice(0, query.limit).map(describeScore), next_cursor });
    },
  }),
  route({
    method: "DELETE",
    path: "/v1/modes/:mode/players/:player_id/scores/:match_id",
    summary: "Void a score",
    who: MODERATORS,
    reply: [200, replies.Score],
    async handle(call) {
      const { player_id, match_id } = call.params;
      const mode = await modeOf(call);
      return json(
        describeScore(unwrap(await homeOf(call, mode, player_id).voidScore(refOf(mode), player_id, match_id))),
      );
    },
  }),
];
