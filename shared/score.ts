// An accepted score, and where it counts.
import { type BoardKey, boardKey } from "./board-id.ts";
import { own } from "./collections.ts";
import { toUnits, type Whole } from "./decimal.ts";
import { DAY } from "./limits.ts";
import type { Mode, Rules } from "./mode.ts";
import { lateUntil } from "./window-state.ts";
import { windowByKey, windowsAt } from "./windows.ts";

/** "pinned" is an import that named its windows. */
export type Source = "live" | "import" | "pinned";

export interface Score {
  match: string;
  /** As submitted, before any rescore. */
  value: number;
  endedAt: number;
  receivedAt: number;
  /** The rules in force when it was accepted, and the windows that took it then. */
  rules: number;
  windows: string[];
  source: Source;
  /** The id of the key that sent it, "operator" or "player". */
  sender: string;
  tiebreakers?: Record<string, number>;
  /** Values in lower case. */
  segments?: Record<string, string>;
  /** JSON text. */
  metadata?: string;
  voided?: boolean;
}

function windowsUnder(score: Score, rules: Rules): string[] {
  if (rules.id < score.rules) return [];
  const { replayed } = rules;
  if (rules.id === score.rules || score.source === "pinned" || !replayed) return score.windows;
  return windowsAt({ ...replayed, time_zone: rules.time_zone }, score.endedAt)
    .filter(
      (window) =>
        lateUntil(replayed, window) > Math.max(replayed.at, score.receivedAt) || score.windows.includes(window.key),
    )
    .map((window) => window.key);
}

/** The boards that a score counts on under these rules. The answer never changes. */
export function boardsOf(score: Score, rules: Rules): BoardKey[] {
  const segments = [""];
  for (const name in score.segments) {
    if (rules.id === score.rules || rules.replayed?.segments.includes(name)) {
      segments.push(`${name}:${score.segments[name]}`);
    }
  }
  const boards: BoardKey[] = [];
  for (const window of windowsUnder(score, rules)) {
    for (const segment of segments) boards.push(boardKey(rules.id, window, segment));
  }
  return boards;
}

/** The score in units, then each tiebreaker. One that a replay added is 0 in earlier scores. */
export function columnsOf(score: Score, rules: Rules): Whole[] {
  const adjust = rules.rescore.find(({ from, to }) => from <= score.endedAt && score.endedAt < to);
  const columns = [toUnits(score.value, rules.decimals, adjust)];
  for (const { name } of rules.tiebreakers) columns.push(own(score.tiebreakers, name) ?? 0);
  return columns;
}

/** When the ledger may forget the score. An import or a void must outlast any retry, so never. */
export function expiryOf(score: Score, mode: Mode): number {
  if (score.source !== "live" || score.voided) return Infinity;
  let last = score.receivedAt;
  for (const key of score.windows) {
    const end = windowByKey(mode.settings, key)?.end;
    if (end !== undefined && end !== Infinity && end > last) last = end;
  }
  // A score may end a little after it arrives, and is only refused as too old by that time.
  return Math.max(last, score.endedAt) + mode.settings.history_days * DAY;
}
