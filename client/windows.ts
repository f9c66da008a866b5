import type { ModeWithWindows } from "./types.ts";

/**
 * The key of the running window of a kind: "daily", "season", a schedule's name and so on. Of several, it is the
 * season that began last, the date in the mode's own time zone, or the schedule's window that has run longest.
 */
export function runningWindow({ current }: ModeWithWindows, kind: string): string | undefined {
  const running = current.filter((window) => window.kind === kind);
  if (kind === "local-daily") return running[0]?.key;
  running.sort((a, b) => (a.starts_at ?? "").localeCompare(b.starts_at ?? ""));
  return running.at(kind === "season" ? -1 : 0)?.key;
}
