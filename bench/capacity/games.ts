export interface Game {
  /** Everyone on the all-time board. */
  players: number;
  /** A second. */
  peakScores: number;
  peakReads: number;
  /** Live viewers of one board at the peak. */
  viewers: number;
  /** The month's average rate as a share of the peak. */
  averageShare: number;
  /** Boards that each score counts on. Each is taken to hold every player, which overstates a daily one. */
  boards: number;
  scoresPerRequest: number;
  /** The share of reads that ask for the top. The rest ask for a player's rank. */
  topShare: number;
  dataCentres: number;
  isolatesPerDataCentre: number;
  /** From a cache miss until other isolates can see the note that it is being refreshed. Those that miss sooner load too. */
  raceMs: number;
  /** Messages that a consumer gets at once. Cloudflare does not publish this for a batch timeout under a second. */
  consumerBatch: number;
  workerCpuMs: number;
  /** A remembered score in a ledger, and an archived one in R2. */
  bytesPerScore: number;
  /** LEDGER_PARTITIONS. By default, as many as the load needs. */
  ledgers?: number;
}

/** Guesses, every one of which has an option. */
export const ASSUMED = {
  viewers: 0,
  averageShare: 1 / 3,
  boards: 3,
  scoresPerRequest: 1,
  topShare: 0.5,
  dataCentres: 100,
  isolatesPerDataCentre: 20,
  raceMs: 10,
  consumerBatch: 10,
  workerCpuMs: 1,
  bytesPerScore: 50,
} satisfies Partial<Game>;

export const DAILY_PLAYER = { scores: 10, reads: 20 };
const DAY_SECONDS = 86_400;

export function fromDailyPlayers(
  players: number,
  averageShare: number,
): Pick<Game, "players" | "peakScores" | "peakReads"> {
  const peak = (daily: number): number => (players * daily) / DAY_SECONDS / averageShare;
  return { players, peakScores: peak(DAILY_PLAYER.scores), peakReads: peak(DAILY_PLAYER.reads) };
}

/** The small game is given by the day, so its peaks follow from the share. The others are given at the peak. */
export function gamesAt(averageShare: number): Record<"small" | "large" | "huge", Game> {
  const assumed = { ...ASSUMED, averageShare };
  return {
    small: { ...assumed, ...fromDailyPlayers(10_000, averageShare) },
    large: { ...assumed, players: 5_000_000, peakScores: 4600, peakReads: 2300 },
    huge: { ...assumed, players: 120_000_000, peakScores: 30_000, peakReads: 45_000, dataCentres: 300 },
  };
}

export const GAMES = gamesAt(ASSUMED.averageShare);
