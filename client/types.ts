// The API's JSON, with its own field names. Times are RFC 3339 strings.

export type Order = "asc" | "desc";
export type Scope = "read" | "submit" | "moderate";

export interface Season {
  key: string;
  starts_at: string;
  /** Exclusive. */
  ends_at: string;
}

export interface Tier {
  name: string;
  top?: number;
  top_percent?: number;
  score?: number;
}

export interface ModeSettings {
  order: Order;
  operator: "best" | "latest" | "sum";
  decimals: number;
  tiebreakers: { name: string; order: Order }[];
  time_zone: string;
  ties: "earliest" | "shared";
  windows: ("daily" | "weekly" | "monthly" | "all-time")[];
  seasons: Season[];
  segments: string[];
  visibility: "private" | "public";
  client_scores: boolean;
  /** Null lets anyone become a guest only while the mode is public. */
  guests: boolean | null;
  min_score: number | null;
  max_score: number | null;
  max_scores_per_minute: number;
  max_player_scores_per_minute: number;
  late_hours: number;
  history_days: number;
  tiers: Tier[];
  max_shard_entries: number;
}

export interface Mode extends ModeSettings {
  name: string;
  /** From the last replay. */
  rescore?: Rescore[];
}

export interface ModeCondition {
  /** Change the mode only if it still has this ETag. */
  ifMatch?: string;
  /** Only create it. */
  createOnly?: boolean;
}

export interface ModeWithWindows extends Mode {
  /** The windows that contain the time asked about. All-time has no bounds. */
  current: { key: string; starts_at: string | null; ends_at: string | null }[];
}

export interface Score {
  mode: string;
  player_id: string;
  /** With the mode and the player it identifies the score, which is what makes a retry safe. */
  match_id: string;
  /** A number, or a decimal string. */
  score: number | string;
  ended_at?: string;
  name?: string;
  tiebreakers?: Record<string, number>;
  segments?: Record<string, string>;
  metadata?: Record<string, unknown>;
}

export type ImportedScore = Omit<Score, "mode">;

export interface Standing {
  window: string;
  segment?: string;
  score: number;
  /** Only with `wait`, and only if the board showed the score in time. */
  rank?: number;
}

export interface Receipt {
  accepted: true;
  duplicate: boolean;
  /** False if no window took the score. */
  counted: boolean;
  standings: Standing[];
  /** Windows that were closed, and so did not count the score. */
  closed: string[];
}

export type BatchResult =
  | { accepted: true; duplicate: boolean; counted: boolean; closed?: string[]; standings?: Standing[] }
  | { accepted: false; code: string; detail: string };

export interface Entry {
  rank: number;
  /** Null for an erased player on a closed board. */
  player_id: string | null;
  name: string | null;
  score: number;
  achieved_at: string;
  tiebreakers?: Record<string, number>;
  metadata?: Record<string, unknown>;
  tier?: string;
}

/** A reply that is not exact says so. */
export interface Exactness {
  stale?: boolean;
  approximate?: boolean;
}

export interface BoardSummary extends Exactness {
  state: "open" | "closed";
  total: number;
  starts_at: string | null;
  ends_at: string | null;
  /** A closed board keeps those that it closed with, and so do its tiers. */
  order: Order;
  decimals: number;
  /** `cutoff` is the score of the tier's last entry. */
  tiers: (Tier & { cutoff: number | null })[];
  /** Closed boards only. */
  revision?: number;
  /** For the operator only. */
  shards?: { entries: number; from: number | null }[];
}

export interface TopPage extends Exactness {
  as_of: string;
  total: number;
  entries: Entry[];
  next_cursor: string | null;
}

export interface PlayerView extends Entry, Exactness {
  as_of: string;
  total: number;
  percentile: number;
  above: Entry[];
  below: Entry[];
}

export interface RankOfScore extends Exactness {
  rank: number;
  total: number;
  percentile: number;
}

export interface Histogram extends Exactness {
  total: number;
  buckets: { from: number; to: number; count: number }[];
}

export interface FriendEntry extends Pick<
  Entry,
  "player_id" | "name" | "score" | "tiebreakers" | "achieved_at" | "metadata"
> {
  rank_among_friends: number;
}

export interface PlayerStanding extends Omit<Standing, "rank"> {
  mode: string;
}

export interface KnownPlayer {
  player_id: string;
  name: string | null;
  /** Those in which they have scores or a ban. */
  modes: string[];
}

export interface PlayerToken {
  token: string;
  expires_at: string;
}

export interface Guest extends PlayerToken {
  player_id: string;
}

export interface ServerKey {
  key_id: string;
  secret: string;
}

export interface KeySettings {
  name: string;
  modes?: string[];
  scopes?: Scope[];
  client_cert_sha256?: string;
}

export interface KeySummary {
  key_id: string;
  name: string;
  /** Null covers every mode. */
  modes: string[] | null;
  scopes: Scope[];
  client_cert_sha256: string | null;
  created_at: string;
}

export type WebhookEvent = "window.closed" | "window.revised" | "leader.changed";

export interface WebhookSettings {
  url: string;
  events?: WebhookEvent[];
  modes?: string[];
}

export interface Webhook {
  webhook_id: string;
  url: string;
  events: WebhookEvent[];
  /** Null covers every mode. */
  modes: string[] | null;
  created_at: string;
}

export interface Ban {
  player_id: string;
  reason: string | null;
  banned_at: string;
}

export interface RememberedScore extends Omit<ImportedScore, "player_id" | "name"> {
  score: number;
  ended_at: string;
  received_at: string;
  windows: string[];
  /** The key that sent it, or "operator" or "player". */
  key_id: string;
  imported: boolean;
  voided: boolean;
}

export interface BoardName {
  window: string;
  segment: string | null;
  state: BoardSummary["state"];
}

export interface BoardPage {
  boards: BoardName[];
  next_cursor: string | null;
}

export interface Status {
  healthy: boolean;
  /** Why it is not healthy. */
  problems: { code: string; detail: string }[];
  pending: number;
  lag_ms: number;
  unarchived: number;
  parked: number;
  jobs_running: number;
  jobs_failing: number;
  /** Null until the deployment's first use. */
  partitions: number | null;
  restoring: boolean;
}

export interface StartedJob {
  job_id: string;
}

export interface Job extends StartedJob {
  kind: string;
  mode?: string;
  window?: string;
  step?: string;
  state: "running" | "done" | "failed";
  done: number;
  total: number;
  result?: Record<string, unknown>;
  /** Why it failed or, while it runs, why a step must be tried again. */
  error?: string;
  ended_at?: string;
  created_at: string;
}

export interface JobPage {
  jobs: Job[];
  next_cursor: string | null;
}

export interface Rescore {
  from: string;
  to: string;
  multiply?: number;
  add?: number;
}

export interface ReplaySettings extends Partial<ModeSettings> {
  rescore?: Rescore[];
  dry_run?: boolean;
}
