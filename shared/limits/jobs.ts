import { DAY, HOUR, KIB, MIB, MINUTE, SECOND } from "./platform.ts";

export const ARCHIVE = {
  /** Log read in one compaction step, and so the most that one Parquet file holds. */
  fileBytes: 4 * MIB,
  logFiles: 500,
  compactMs: HOUR,
  /** Ledgers that compact at once: enough for 1,024 to take turns within the hour, and few enough that two seldom share an isolate. */
  ledgersAtOnce: 16,
  /** One file of final standings. */
  chunkBytes: 512 * KIB,
  /** One file of their player index or pack directory. A friends list may read one for each friend. */
  indexBytes: 128 * KIB,
  /** Entries that one step of a correction or an erasure sees to, at up to eight calls each. */
  editsPerStep: 250,
  /** Standings past which a correction takes in no more players until it has revised their boards. */
  correctedStandings: 20_000,
} as const;

export const JOB = {
  /** How often the runner looks for windows to close. */
  tickMs: MINUTE,
  /** Modes that the registry looks through for owed work in one call. */
  modesPerCall: 500,
  /** Jobs that take a step in one alarm; each step's calls count against its subrequests. */
  concurrent: 4,
  /** An object that takes longer over one step's call must not hold up the other jobs. */
  callMs: MINUTE,
  /** How long a correction waits for others to share its revision. R2 takes one write a second to a board's file. */
  correctionDelayMs: SECOND,
  /** Players in one correction. Each can cost one step eight calls, and steps share an alarm's subrequests. */
  correctedPlayers: 250,
  /** Players on a window or a level, and scans of its boards, past which a job has the ledgers read all of the mode's. */
  entrants: 100_000,
  entrantScans: 64,
  /** Memory for all jobs' lists of those players. */
  entrantBytes: 16 * MIB,
  /** Unfinished jobs past which the operator's next one is refused. */
  queued: 10_000,
  /** Saved requests that one step reads back from R2. */
  requestsPerStep: 200,
  keepMs: 7 * DAY,
  /** A past window that an import fills stays open at least this long after the last request. */
  importHoldMs: HOUR,
} as const;

export const DELETED_MODE = {
  /** How long a deleted mode can be restored. */
  keepMs: 7 * DAY,
  /** Deleted modes that are kept. One more has the oldest purged early. Each deletion reads the records of them all. */
  count: 1000,
} as const;
