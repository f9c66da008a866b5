import { HOUR, MIB } from "./platform.ts";

export const SCHEDULE = {
  /** A window's key is 16 characters longer, and may have 64. */
  nameCharacters: 48,
  cronCharacters: 256,
  durationDays: 3660,
  /** That a mode's schedules may start within its lateness and two days. Its record lists about that many as closed. */
  recentWindows: 10_000,
  /** Earlier definitions stay in the mode's record, since their windows' keys must go on meaning the same. */
  pastDefinitions: 500,
  /** A replaced definition still explains a key this long after. A score may be on its way, or the clocks may jump. */
  graceMs: 2 * HOUR,
} as const;

/** A mode's record is one row of at most 2 MB. A change of settings must leave room for the windows that will close. */
export const MODE_RECORD_BYTES = 1.5 * MIB;
