// How long changes took from being accepted to showing on their boards, as a histogram.

/** In milliseconds. Close together around the usual delay, which is a tick or two. */
export const DELAY_BOUNDS = [
  25,
  50,
  75,
  100,
  125,
  150,
  175,
  200,
  225,
  250,
  300,
  400,
  500,
  750,
  1000,
  2000,
  5000,
  10_000,
  60_000,
  Infinity,
];

export interface Delays {
  /** Changes, under the least bound that their delay did not pass. */
  counts: Record<number, number>;
  totalMs: number;
}

export function noDelays(): Delays {
  return { counts: {}, totalMs: 0 };
}

export function addDelay(delays: Delays, ms: number, changes: number): void {
  const bound = DELAY_BOUNDS.find((limit) => ms <= limit)!;
  delays.counts[bound] = (delays.counts[bound] ?? 0) + changes;
  // A clock that is set back must not make a counter fall.
  delays.totalMs += Math.max(0, ms) * changes;
}
