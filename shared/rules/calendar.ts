// The settings that decide a mode's windows. windows.ts works the windows out.

/** The end is exclusive. All-time is infinite both ways. */
export interface Window {
  key: string;
  start: number;
  end: number;
}

export const PERIODS = ["daily", "weekly", "monthly"] as const;
export type Period = (typeof PERIODS)[number];

export const WINDOW_KINDS = [...PERIODS, "local-daily", "all-time"] as const;

export function isPeriod(kind: string): kind is Period {
  return PERIODS.some((period) => period === kind);
}

export function isWindowKind(name: string): boolean {
  return WINDOW_KINDS.some((kind) => kind === name);
}

export interface Season {
  key: string;
  starts_at: string;
  ends_at: string;
  max_attempts?: number;
}

export interface Schedule {
  name: string;
  cron: string;
  duration?: string;
  max_attempts?: number;
}

/** When a schedule's windows start and end, for some or all of its life. */
export interface Definition extends Omit<Schedule, "max_attempts"> {
  /** The wall time up to which it starts windows. The last definition has none, even once the schedule is removed. */
  until?: number;
  /** It was replaced before any of its windows had a board, so the next definition takes over its past as well. */
  unused?: true;
  /** Its windows are a league's rounds, so each ends by the next one's start even when the clocks go forward. */
  rounds?: true;
}

export interface PastSchedules {
  /** Those that were changed or removed, oldest first. */
  schedules?: Definition[];
  /** The time zones that schedules were once read in. */
  zones?: string[];
}

/** The record of an early replay has no schedules or league. */
export interface Calendar {
  time_zone: string;
  windows: (typeof WINDOW_KINDS)[number][];
  seasons: Season[];
  schedules?: Schedule[];
  league?: { rounds: string; late_minutes: number } | null;
  past?: PastSchedules;
}
