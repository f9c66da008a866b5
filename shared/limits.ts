// Every limit, with its unit and its reason. docs/api.md lists the ones that callers meet.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const KIB = 1024;
const MIB = 1024 * KIB;

/** Cloudflare's deployed limits. The local runtime ignores them, so the tests enforce them. */
export const PLATFORM = {
  rowBytes: 2_000_000,
  statementBytes: 100_000,
  boundParameters: 100,
  messageBytes: 128_000,
  sendBatchMessages: 100,
  sendBatchBytes: 256_000,
  queueMessagesPerSecond: 5000,
  rpcBytes: 32 * MIB,
  /** On the Paid plan. */
  subrequests: 10_000,
  concurrentCalls: 6,
} as const;

/** What one request may carry. */
export const REQUEST = {
  /** Fits a full batch in which every score has a long name and full metadata. */
  bodyBytes: 2 * MIB,
  batchScores: 1000,
  /** Each mode is one settings look-up. */
  batchModes: 100,
  /** Boards ranked for one `wait=true` request; each costs object calls. */
  waitBoards: 100,
  pageEntries: 1000,
  /** Open windows, closed windows, and the segments of either: of each, in one page of a mode's list of boards. */
  listedBoards: 5000,
  /** Boards that have metrics of their own; each costs a call. */
  meteredBoards: 500,
  neighbours: 100,
  friends: 1000,
  idBytes: 128,
  nameBytes: 256,
  /** A name as it is sent, with whatever will be taken out of it. */
  uncleanedNameCharacters: 4096,
  metadataBytes: KIB,
  reasonBytes: KIB,
  /** Characters in a score given as a string: past any value that fits, and cheap to parse. */
  scoreCharacters: 64,
  importWindows: 16,
  rescoreRanges: 100,
  /** How far a game server's clock may be off, for `ended_at` and for signatures. */
  clockSkewMs: 5 * MINUTE,
  waitMs: 5 * SECOND,
} as const;

export const MODE = {
  /** Bounds the registry, and the modes that a ledger searches for one player. */
  count: 10_000,
  decimals: 6,
  tiebreakers: 4,
  segments: 4,
  /** Those that have not closed. */
  seasons: 200,
  /** With the closed ones, which stay in the mode's record. It must fit a row and the caches. */
  allSeasons: 5000,
  /** Each season that holds a score multiplies its changes. */
  overlappingSeasons: 4,
  tiers: 32,
  lateHours: 24 * 366,
  historyDays: 3660,
  scoresPerMinute: 1_000_000,
  minShardEntries: 16,
  defaultShardEntries: 131_072,
  /** A split copies a whole shard while its writes wait. */
  maxShardEntries: 500_000,
} as const;

export const ACCESS = {
  keys: 1000,
  keyModes: 1000,
  playerTokenMs: HOUR,
  guestTokenMs: 365 * DAY,
  /** Changes of name with a player's own token. Each rewrites all of their entries. */
  renamesPerMinute: 10,
  /** Past either, a player's own score cannot put them on a new board: their segment values in a mode, and the weight of their standings. */
  playerSegments: 1000,
  playerStandingsBytes: MIB,
} as const;

/** Counted for each client in each data centre, by the bindings in wrangler.toml, which must give the same figures. */
export const RATE_LIMITS = {
  guests: { limit: 20, seconds: 60, what: "new guests" },
  /** Each is a call to the registry, which no cache can spare. */
  unknownNames: { limit: 500, seconds: 10, what: "look-ups of keys, modes or boards that do not exist" },
} as const;
export type RateLimitName = keyof typeof RATE_LIMITS;

/** When /v1/status calls a delay a problem. */
export const HEALTH = {
  /** Longer than a split, which parks changes too. */
  parkedMs: 5 * SECOND,
  lagMs: MINUTE,
  /** Failed writes to R2 in a row. */
  archiveFailures: 3,
} as const;

export const CACHE = {
  /** Top pages and shard maps. */
  boardMs: SECOND,
  /** How early they and the settings are loaded again, so that a busy board's readers need not wait: a long round trip. */
  renewMs: 150,
  /** Modes and keys. Under the 5 s in which a change is promised to take effect. */
  settingsMs: 4 * SECOND,
  /** How long a job waits before it trusts that no Worker holds older settings or standings. */
  outlastMs: 5 * SECOND,
  /** The oldest page that may stand in when a shard goes down. It then serves for as long as it is asked for. */
  lastGoodMs: 15 * MINUTE,
  /** How an isolate waits on another's refresh: in all, about a round trip from the far side of the world. */
  refreshPolls: 8,
  refreshPollMs: 40,
  /** The master secret, which never changes. */
  deploymentMs: 10 * MINUTE,
  /** Each in-isolate cache. Objects share the isolate's 128 MB. */
  bytes: 4 * MIB,
} as const;

export const MEMORY = {
  /** Shards' pages and ledgers' unwritten rows, in one isolate of 128 MB. */
  bytes: 56 * MIB,
  /** An object that has not been called for this long has been evicted, and its memory freed. */
  idleMs: 150 * SECOND,
} as const;

export const GATHER = {
  /** The shortest wait there is: long enough for requests that have already arrived to be heard. */
  ms: 0,
  /** Scores past which a ledger's transaction takes in no further call. */
  scores: 1000,
  /** Entries asked for past which shared rank reads take in no other: 32 reads of the default size. */
  entries: 704,
  /** The least that a read counts as, since it also brings a record. */
  leastEntries: 22,
  /** How long they wait for one another's ledgers before each goes on to its shard. */
  stragglerMs: 50,
  /** Rank reads in one isolate that count as busy. Below it, few would share a call, and all would wait a turn. */
  busyReads: 80,
  busyMs: 100,
} as const;

/** A commit costs a flush and a billed row, however few scores it holds. So on a busy ledger a lone score waits for others. */
export const SHARED_COMMIT = {
  /** Scores that are worth a commit, and the longest that fewer wait for more. */
  scores: 3,
  ms: 50,
  /** Calls to one ledger that count as busy. Below it, few waits would find another score. */
  busyCalls: 8,
  busyMs: SECOND,
} as const;

export const LEDGER = {
  /** Status and jobs call every ledger within one invocation's subrequests. */
  partitions: 1024,
  /** Unconfirmed changes past which a ledger answers 503. */
  backlogBytes: 8 * MIB,
  /** Commits that the boards or R2 lack, past which it answers 503 too. Each takes about 100 bytes of memory. */
  ringCommits: 500_000,
  /** Changes in one message: one billed 64 KB unit, and within a record's 16-bit length. */
  batchBytes: 60_000,
  /** Events in one row of the ring, and images too. */
  commitBytes: 256 * KIB,
  /** Batches past the watermark. Previews stop with them, so it also bounds the delivery records that a shard keeps. */
  batchesInFlight: 8,
  /** Under load, changes wait this long to share a message and the shard calls that it causes. */
  sendIntervalMs: 100,
  maxSendIntervalMs: 500,
  /** How long previews go unsaved: well inside the 10 s after which an idle shard loses its memory. */
  saveIntervalMs: 2 * SECOND,
  /** More changes than this are worth a write of their own, and not worth sending twice. */
  previewBytes: 15_000,
  resendMs: 2 * SECOND,
  maxBackoffMs: 30 * SECOND,
  /** Delivery lag that is logged. */
  slowMs: 2 * SECOND,
  /** A log file is written after this long, or at this size. */
  logFileMs: 5 * SECOND,
  logFileBytes: MIB,
  /** A player's row is written once they have been quiet this long: longer than the gaps within a session. */
  quietMs: 10 * MINUTE,
  /** Or sooner, past these bytes of unwritten rows in memory, or of the ring that waking would read to get them back. */
  unwrittenBytes: 24 * MIB,
  journalBytes: 32 * MIB,
  /** A quiet ledger wakes often. It sets an alarm to write its rows if waking would read more than this. */
  idleJournalBytes: 256 * KIB,
  /** Spent rows that a ring keeps through the daily sweep. */
  spareCommits: 1000,
  /** Modes whose players are found by trying each. A record in any later mode costs one more row. */
  probedModes: 32,
  /**
   * A record's scores move to a block at these bytes, once there are `blockScores`, and at `inlineMostBytes` anyway.
   * A record and a block both stay under the 1,002 bytes past which SQLite gives a row a further page.
   */
  inlineBytes: 680,
  inlineMostBytes: 8 * KIB,
  blockBytes: 880,
  blockScores: 16,
  /** Remembered for one player in one mode. A void reads them all, within one call's CPU time. */
  rememberedScores: 1_000_000,
  /** Segment values whose standings share the player's row, and their weight. Each further one has a row of its own. */
  inlineSegments: 8,
  inlineSegmentBytes: 64 * KIB,
  /** The weight of a player's standings under one segment value, or none. A replay doubles it, and a commit may hold two. */
  rowStandingsBytes: 400 * KIB,
  /** What a standing weighs besides its metadata. While it is being sent to its board, it takes about 5 times its weight in memory. */
  standingBytes: 220,
  /** The weight of one player's standings in one mode, which a rename or a ban holds all at once: 20,000 values in 3 windows. */
  standingsBytes: 13 * MIB,
  /** Rows that one step of a scan visits, and the bytes after which it stops early. */
  scanRows: 2000,
  scanBytes: 2 * MIB,
  /** Steps in one call for a board's entries, so that one export can get through 100 million players. */
  scanSteps: 8,
  sweepMs: DAY,
  /** An active player's scores are forgotten as their row is written anyway. The sweep leaves them this long to come back. */
  sweepGraceMs: 7 * DAY,
  /** The fewest scores that are worth a row to forget. Fewer stay in the player's row, where nothing shows them. */
  sweepScores: 12,
  /** Blocks of one player that one step forgets. Each such step may read all that they have. */
  forgetBlocks: 1000,
} as const;

/** When a ledger splits, and how. */
export const SPLIT = {
  /** A fifth of what an object may store, since the copy takes longer the more there is. */
  bytes: 2048 * MIB,
  /** Calls a second that each half must have for a whole period. An object that writes takes 200 to 500. */
  halfCalls: 125,
  periodMs: 30 * SECOND,
  /** Scores, or players read, that count as one more call. */
  playersPerCall: 25,
  /** One parcel of the copy. */
  parcelRows: 10_000,
  parcelBytes: 4 * MIB,
  /** Parcels of changed rows that gain nothing on the writes, after which the cut is made all the same. */
  stalledParcels: 50,
  /** How long a call for a player who has moved waits for the child to open, before it is refused. */
  holdMs: 1500,
} as const;

export const SHARD = {
  pageEntries: 512,
  pageBytes: 64 * KIB,
  /** Packed entries past which a shard splits, so that with its pages' spare room it fits the cache. */
  bytes: 9 * MIB,
  /** Loaded pages, if the isolate's budget allows. */
  cacheBytes: 12 * MIB,
  /** A longer journal makes checkpoints cheaper per change, and waking slower. */
  journalBytes: MIB,
  journalRows: 512,
  /** The share of either at which a checkpoint begins in steps, and the pages that one step writes. */
  checkpointFrom: 0.9,
  checkpointPages: 24,
  /** Boards whose last change it remembers. A coordinator that falls further behind checks every board's leader. */
  changedBoards: 8192,
  /** One call of a copy or a scan. */
  chunkBytes: MIB,
  /** A shard or coordinator that takes longer counts as down. */
  callMs: 5 * SECOND,
} as const;

export const CONSUMER = {
  /** Calls to shards and coordinators for one Queue batch. The rest is parked. Each may owe a report as well. */
  calls: 4500,
  /** More than the platform may run at once, yet few enough that a call's wait stays inside its deadline. */
  concurrentCalls: 32,
  /** Times that one change follows its range to a newer shard map. */
  moves: 3,
  /** Shorter than a reader's, since the other boards in the batch wait too. A timeout only parks changes. */
  callMs: 3 * SECOND,
  /** How long a failed object's changes are parked without a call, and how long a batch then waits on its probe. */
  restMs: SECOND,
  probeMs: 100,
} as const;

export const BOARD = {
  /** Keeps the shard map in one row. Past half of this, shards grow instead of splitting. */
  shards: 4096,
  splitParts: 16,
  /** Shards that a new board or generation starts with. */
  inheritedShards: 64,
  /** Inherited shards start empty, and must not merge before the scores arrive. */
  mergeDelayMs: 12 * HOUR,
  /** A retired shard keeps its marker until no copy can still be on its way. */
  markerMs: DAY,
  /** Quantiles over the board: each step is 0.125% of it. */
  quantiles: 800,
  /** Step plus unsampled changes, as a share of the board, at which a shard is sampled again. */
  histogramDrift: 0.003,
  sampleDelayMs: 300,
  /** Buckets in a histogram reply. */
  buckets: 50,
} as const;

export const ARCHIVE = {
  /** Log read in one compaction step, and so the most that one Parquet file holds. */
  fileBytes: 4 * MIB,
  logFiles: 500,
  compactMs: HOUR,
  /** One file of final standings. */
  chunkBytes: 512 * KIB,
  /** One file of their player index or pack directory. A friends list may read one for each friend. */
  indexBytes: 128 * KIB,
  /** Entries that one step of a correction or an erasure sees to, at up to eight calls each. */
  editsPerStep: 250,
  /** Standings past which a correction takes in no more players until it has revised their boards. */
  correctedStandings: 20_000,
} as const;

/** Of an open board. */
export const EXPORT = {
  /** The most that is read from a board's one shard: within one call's 32 MiB, and less than `runBytes`. */
  shardBytes: 12 * MIB,
  /** How long it waits for changes to reach that shard, before it reads the ledgers instead. */
  deliveryMs: 5 * SECOND,
  /** Entries that are sorted in memory. Each time that there are this many, they go to R2 as one run. */
  runBytes: 16 * MIB,
  /** One file of a run. Merging holds one of each run. */
  blockBytes: 512 * KIB,
  /** So at most 60 runs, and 30 MiB while merging. */
  bytes: 1_000_000_000,
  /** To ledgers and R2. It leaves a few of the invocation's subrequests for the rest. */
  calls: 9900,
  /** A scan that met a ledger's split starts again, a second later, unless the export has made this many calls. */
  scanTries: 10,
  rescanCalls: 1000,
  /** Files older than this were left by a request that died. */
  keepMs: DAY,
} as const;

export const LIVE = {
  topEntries: 100,
  /** A hub sends to its viewers one by one, within one poll. */
  hubViewers: 1000,
  hubs: 1024,
  /** Enough doublings to get from one hub to all. */
  joinTries: 12,
  /** How often a hub looks at a board that has changed within `busyMs`, and at one that has not. */
  busyPollMs: 250,
  idlePollMs: 500,
  busyMs: 10 * SECOND,
  /** Under a poll, so that a hub never meets its own last read. */
  cacheMs: 150,
  recheckMs: 4 * SECOND,
  /** Entries around followed players that a hub holds at once. */
  readEntries: 5000,
} as const;

export const WEBHOOK = {
  count: 20,
  urlCharacters: 2048,
  topEntries: 10,
  timeoutMs: 10 * SECOND,
  /** Each retry waits three times as long as the last. wrangler.toml sets how many there are. */
  firstDelayMs: 5 * SECOND,
  maxDelayMs: 6 * HOUR,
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
  /** Unfinished jobs past which the operator's next one is refused. */
  queued: 10_000,
  keepMs: 7 * DAY,
  /** A past window that an import fills stays open at least this long after the last request. */
  importHoldMs: HOUR,
} as const;
