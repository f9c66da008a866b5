// The client declares its own types, so that it needs no dependency. `npm run typecheck` fails here if a reply of the
// server's no longer fits the type that the client promises.
import type { z } from "zod";
import type * as client from "../client/types.ts";
import type * as server from "../shared/api/replies.ts";

type Fits<Reply extends z.ZodType<Promised>, Promised> = Reply;

export type Checked = [
  Fits<typeof server.Accepted, client.Receipt>,
  Fits<typeof server.Results, { results: client.BatchResult[] }>,
  Fits<typeof server.Board, client.BoardSummary>,
  Fits<typeof server.Top, client.TopPage>,
  Fits<typeof server.Player, client.PlayerView>,
  Fits<typeof server.ScoreRank, client.RankOfScore>,
  Fits<typeof server.Histogram, client.Histogram>,
  Fits<typeof server.Friends, { entries: client.FriendEntry[] }>,
  Fits<typeof server.Standings, { standings: client.PlayerStanding[] }>,
  Fits<typeof server.KnownPlayer, client.KnownPlayer>,
  Fits<typeof server.Guest, client.Guest>,
  Fits<typeof server.ModeAt, client.ModeWithWindows>,
  Fits<typeof server.Boards, { boards: client.BoardName[] }>,
  Fits<typeof server.NewKey, client.KeySummary & client.ServerKey>,
  Fits<typeof server.Webhooks, { webhooks: client.Webhook[] }>,
  Fits<typeof server.Bans, { bans: client.Ban[] }>,
  Fits<typeof server.Score, client.RememberedScore>,
  Fits<typeof server.Job, Omit<client.Job, "result">>,
  Fits<typeof server.Status, client.Status>,
];
