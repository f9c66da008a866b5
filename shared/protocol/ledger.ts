// A ledger as its callers see it: the truth about one share of the players.
import type { FinalPlayer, FinalStanding } from "../archive/final-files.ts";
import type { Bytes } from "../bytes.ts";
import type { Outcome } from "../problem.ts";
import type { Entry } from "../ranking/records.ts";
import type { Origin, Submission } from "../rules/admission.ts";
import type { BoardId, BoardKey } from "../rules/board-id.ts";
import type { Mode, ModeRef } from "../rules/mode.ts";
import type { Lock, NameRecord, NameScope } from "../rules/names.ts";
import type { Score } from "../rules/score.ts";
import type { Delays } from "./delays.ts";
import type { LogEvent } from "./events.ts";
import type { Receipt, Watermark } from "./messages.ts";
import type { CompetitionCalls } from "./competitions.ts";
import type { Signed } from "./signed.ts";
import type { LinkCalls, ReviewCalls } from "./players.ts";
import type { SearchCalls } from "./search.ts";
import type { LedgerMap } from "../rules/ledger-map.ts";

export type { Signed };

/** The code of a ledger's refusal for a mode that has been deleted. Any route may pass it on to its caller. */
export const MODE_GONE = "unknown_mode";

/** "standings" adds the resulting sort keys to the reply, and "wait" also holds it until the boards show them. */
export type Detail = "none" | "standings" | "wait";

export interface ScoreGroup {
  mode: ModeRef;
  origin: Origin;
  submissions: Submission[];
}

export interface Accepted {
  duplicate: boolean;
  /** Whether any window took it, when it came or in a replay since. */
  counted: boolean;
  /** Windows that had closed. */
  closed: string[];
  /** Windows in which the player had no attempt left. */
  exhausted?: string[];
  /** The player's sort key on each of the score's boards, if asked for, and under "wait" the one before the score. */
  standings?: [board: BoardKey, key: Bytes, previous?: Bytes][];
  /** With `standings`, for each window that limits attempts. */
  attemptsLeft?: Record<string, number>;
  banned?: boolean;
  /** It counts only once a moderator has approved it. */
  held?: boolean;
}

export interface GroupResult {
  /** The version of the mode that judged these scores, which may be newer than the caller's. */
  version: number;
  results: Outcome<Accepted>[];
}

export interface Submitted {
  groups: GroupResult[];
  /** Whether the boards show the scores. */
  shown: boolean;
}

export interface OwnEntry {
  entry: Entry;
  /** A better key that the board may still show for this player. */
  demotedFrom?: Bytes;
}

export type OwnQuery = [board: BoardKey, player: string];

export interface OwnAnswer {
  /** The newest rules that the ledger knows to be active. */
  activeRules: number;
  /** In the order of the queries. */
  owns: (OwnEntry | undefined)[];
}

/** A player's sort keys in one mode, under its active rules. */
export interface ModeStandings {
  modeId: string;
  name: string;
  version: number;
  keys: [BoardKey, Bytes][];
  attemptsLeft?: Record<string, number>;
}

/** Which of a player's standings to list. They are in order of mode id, then of label and window. */
export interface StandingsFilter {
  modeId?: string;
  window?: string;
  levels?: string[];
  after?: [modeId: string, board: BoardKey];
  /** In all modes together. */
  limit?: number;
}

export interface Profile {
  /** As `shownNames` orders them. */
  names: NameRecord[];
  locks: NameRecord[];
  /** The names of the modes in which they have scores or a ban. */
  modes: string[];
  hasFriends: boolean;
  /** In any mode. */
  isBanned: boolean;
  /** In the mode that was asked about. */
  ban?: Ban;
  team?: string;
}

export interface GivenName {
  name: string;
  modes: NameScope;
  /** By the player themselves, who may do so only now and then. */
  isOwn: boolean;
}

export type NameLock = { modes: NameScope } & ({ isLocked: true; name: string } | { isLocked: false; name?: string });

export interface Ban {
  player: string;
  at: number;
  reason: string | null;
}

/** A place in a player's scores, which are in this order. */
export type ScoreCursor = [endedAt: number, match: string];

/** A place in any order of a player's scores. `columns` is empty in an order by time. */
export interface ScorePlace {
  columns: number[];
  endedAt: number;
  match: string;
}

export interface HistoryQuery {
  sort: "newest" | "oldest" | "best" | "worst";
  after?: ScorePlace;
  limit: number;
  level?: string;
  /** Only the score with this `scoreId`. */
  match?: string;
  withBoards: boolean;
}

export interface ListedScore {
  score: Score;
  place: ScorePlace;
  /** Its value under the active rules. */
  worth: number;
  /** If asked for: the boards on which it counts, or would but for a ban. */
  boards?: BoardKey[];
  /** The token of its file. */
  attachment?: string;
}

export interface History {
  scores: ListedScore[];
  banned: boolean;
}

export interface Counters {
  accepted: number;
  duplicate: number;
  refused: number;
  delays: Delays;
  spent?: Spent;
}

/** Of the daily budget for players' own scores. budget.ts in the ledger's folder says how it is counted. */
export type Spent = [day: number, count: number];

export interface BudgetUse {
  /** Taken today. */
  scores: number;
  isSpent: boolean;
}

export interface LedgerStatus extends Counters {
  pending: number;
  /** The part of `pending` that failed to apply. */
  parked: number;
  /** The age of the oldest of those. */
  parkedMs: number;
  lagMs: number;
  backlogBytes: number;
  unarchived: number;
  archiveFailures: number;
  storageBytes: number;
  budget: BudgetUse;
  /** The indexes of the ledgers that have split off from it. */
  children: number[];
  /** Some mode of its has teams, whose totals may be on their way to another ledger. */
  hasTeams?: boolean;
}

/** A place in a ledger's history, to wait for with `delivered` or `archive`. */
export interface Position {
  mark: number;
  commit: number;
  /** Stored, so no commit up to it can be sent again under a later version. */
  watermark: number;
  ancestors?: Watermark[];
}

/** Numbers a job's steps, so that events sent twice are folded once. */
export interface Step {
  job: string;
  number: number;
}

/** What one reading of the archive hands to a restoring ledger. Each needs the one before it whole. */
export type RestorePass = "erasures" | "remembered" | "forgotten";

export interface ErasedFrom {
  /** Absent if nothing was erased. */
  erasedAt?: number;
  modes: string[];
}

export interface Recount {
  banned: boolean;
  /** The player's name in the mode. A closed window takes it only if it did not have them. */
  name: string | null;
  lock?: Lock;
  /** Absent if none of the window's scores is remembered: none can have been judged since. */
  standings?: FinalStanding[];
}

/** The mode to go on with, and the last player done in it. */
export type RecordCursor = [mode: string, player: string];

/** Where a scan goes on: after this player, or nowhere at the end. A scan starts after "". */
export type After = string | null;

/** The next `LEDGER.scanRows` players that a scan is to look at, in the order of their ids' UTF-8, or undefined for everyone. */
export type Among = string[] | undefined;

export interface LedgerIdentity {
  epoch: string;
  index: number;
  /** How many ledgers the deployment began with. */
  partitions: number;
  /** It holds the slots that leave `index` under this modulus. Absent while that is `partitions`. */
  modulus?: number;
  ancestors?: Watermark[];
  salt: string;
  restoredAt?: number;
  /** What its parent had counted at their split. */
  spent?: Spent;
}

/** Some rows on their way from a ledger to the one that splits off from it. */
export interface Parcel {
  /** Rises with every sending, so that a late one is ignored. */
  number: number;
  /** What the child answered to the first parcel. Without it, the child starts afresh. */
  token?: string;
  /** Each is a whole row, or the key of one that has gone. */
  rows: [table: string, isGone: boolean, values: SqlStorageValue[]][];
  /** With the last parcel. */
  identity?: LedgerIdentity;
}

/** The calls that Workers make. One that names a player who has moved is passed on to their new ledger. */
interface PlayerCalls {
  submit(groups: ScoreGroup[], detail: Detail): Promise<Outcome<Submitted>>;
  own(modeId: string, asked: OwnQuery[]): Promise<OwnAnswer>;
  /** The entries of those of the players who are on the board, packed. */
  entries(modeId: string, board: BoardKey, players: string[]): Promise<Bytes>;
  /** On the open boards that `isPlayerBoard` picks. Short of the limit, every mode that they have played is listed. */
  standings(player: string, filter?: StandingsFilter): Promise<ModeStandings[]>;
  profile(player: string, modeId?: string): Promise<Profile>;
  friends(player: string): Promise<string[]>;
  scores(mode: ModeRef, player: string, query: HistoryQuery): Promise<History>;
  rename(player: string, given: GivenName, signed?: Signed): Promise<Outcome<void>>;
  setLock(player: string, lock: NameLock, signed?: Signed): Promise<Outcome<void>>;
  /** `isOwn` if it comes from the player's token. */
  setFriends(player: string, ids: string[], signed?: Signed, isOwn?: boolean): Promise<Outcome<void>>;
  /** `reason` is undefined to lift the ban. */
  setBan(mode: ModeRef, player: string, reason: string | null | undefined, signed?: Signed): Promise<Outcome<void>>;
}

/** The calls that go to every ledger. Those with a mode also reach the children that its map lacks. */
interface CommonCalls {
  /** From here on, the ledger acts on this version of the mode or a newer one. */
  learn(mode: Mode): Promise<void>;
  /** Its next log file looks in R2 for webhooks that take scores, even if it has found none before. */
  webhooksChanged(map: LedgerMap): Promise<void>;
  /** Learns the mode, and says whether changes to one of its windows are on their way to a board. */
  hasChanges(mode: Mode, window: string): Promise<boolean>;
  /** The first `limit` after a player, of each ledger reached. */
  bans(mode: Mode, after: string, limit: number): Promise<Ban[]>;
  /** Null if it has never been written to. */
  status(): Promise<LedgerStatus | null | "lost">;
}

/** The calls that the consumer, coordinators and jobs make. Each does a bounded step. */
interface WorkCalls {
  confirm(receipts: Receipt[]): void;
  position(): Position;
  /** Whether everything accepted by `mark` is stored by the boards whose addresses have one of the prefixes. */
  delivered(mark: number, ...prefixes: string[]): Promise<boolean>;
  /** Writes a log file if needed, and says whether every commit up to this one is in R2. */
  archive(commit: number): Promise<boolean>;
  /** One round of turning its log files into Parquet. It needs no storage, so a lost or discarded ledger does it too. */
  compact(after: string): Promise<After>;

  route(board: BoardId, generations: number[]): Promise<void>;
  /** Routes a coordinator's changes to `generations`, and sends the last of them some players' entries. */
  backfill(board: BoardId, generations: number[], after: string): Promise<{ after: After; mark: number }>;
  /** Sends some players' standings on segment boards again, to every place that takes them. */
  resendSegments(mode: ModeRef, after: string): Promise<After>;
  /** What some of the board's entries should be, packed. With `isWindow`, those of all its window's boards, under stored keys. */
  scanEntries(
    mode: ModeRef,
    board: BoardKey,
    after: string,
    isWindow?: boolean,
  ): Promise<{ entries: Bytes; after: After }>;
  /** What these keys should be, as packed changes. For a window's own board they may be the stored keys of any. */
  stateOf(mode: ModeRef, board: BoardKey, keys: Bytes[]): Promise<{ changes: Bytes; mark: number }>;
  scanWindow(
    mode: ModeRef,
    window: string,
    after: string,
    among?: Among,
  ): Promise<{ players: FinalPlayer[]; after: After }>;

  /** Times that every window with a score of the player's overlaps, in any time zone, or null for any time. */
  activeSpan(mode: ModeRef, player: string): Promise<[from: number, to: number] | null>;
  /** `was` is every standing that the player has had in the closed window. */
  recount(mode: ModeRef, player: string, rules: number, window: string, was: FinalStanding[]): Promise<Recount>;
  correctModerated(mode: ModeRef, after: string): Promise<After>;

  /** Folds a replay's share of one archive file. */
  replayEvents(mode: ModeRef, rules: number, step: Step, events: LogEvent[]): Promise<void>;
  replayRecords(mode: ModeRef, after: string): Promise<Outcome<After>>;
  /** How many scores the replay of these rules has found outside its bounds. */
  excluded(modeId: string, rules: number | undefined): number;
  /** Answers false, having done nothing, if the boards must catch up first. */
  restoreEvents(modes: ModeRef[], step: Step, pass: RestorePass, events: LogEvent[]): Promise<boolean>;

  /**
   * Null if it must be called again. Once it has answered, another call for the same job changes nothing.
   * Nor does one for a player who has been erased since `unlessSince`: what they have now is a new player's.
   * If they are in a mode that is not among `locked`, it erases nothing, and answers with their modes alone.
   */
  erase(player: string, job: string, unlessSince: number | undefined, locked: string[]): Promise<ErasedFrom | null>;
  unfriend(player: string, after: string): After;
  /** Takes the id of an erased player or a deleted mode out of the commits and parked keys that are done with. Returns false if it must be called again. */
  blank(id: string): boolean;
  /** Deletes some of a deleted mode's rows. Returns whether there may be more. */
  purge(modeId: string): boolean;

  /** For a ledger from before a restore: stops it, and returns whether all that it ever accepted is in R2. */
  retire(): Promise<boolean>;
  boardsInUse(after: RecordCursor): { boards: BoardId[]; after: RecordCursor | null };
  /** Deletes all that a retired ledger holds. */
  discard(): Promise<void>;
}

/** The three stages of a split. Each call takes a step, and returns whether its stage is over. */
interface SplitCalls {
  copyHalf(child: number): Promise<boolean>;
  handOver(child: number): Promise<boolean>;
  dropHalf(child: number): Promise<boolean>;
  /** For the child. Answers with its token, which is another if it has lost what it was sent before. */
  receive(parcel: Parcel): string | undefined;
}

export interface LedgerApi
  extends PlayerCalls, CommonCalls, WorkCalls, SplitCalls, CompetitionCalls, ReviewCalls, LinkCalls, SearchCalls {}
