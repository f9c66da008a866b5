import type { Entry, Exactness } from "../client/index.ts";
import { table, type Column } from "./output.ts";

type Row = Entry & { zone?: string };

/** `marked` is the row to point at. */
export function entryTable(rows: Row[], decimals: number, marked?: Row): string[] {
  const tiebreakers = Object.keys(rows[0]?.tiebreakers ?? {}).map((name): Column<Row> => ({
    title: name,
    value: (entry) => entry.tiebreakers?.[name],
    align: "right",
  }));
  return table(
    rows,
    [
      { title: "", value: (entry) => (entry === marked ? ">" : "") },
      { title: "rank", value: (entry) => entry.rank, align: "right" },
      { title: "player", value: (entry) => entry.player_id },
      { title: "name", value: (entry) => entry.name },
      { title: "score", value: (entry) => scoreText(entry.score, decimals), align: "right" },
      ...tiebreakers,
      { title: "tier", value: (entry) => entry.tier },
      { title: "zone", value: (entry) => entry.zone },
      { title: "achieved", value: (entry) => entry.achieved_at },
    ],
    "No entries.",
  );
}

/** A board that closed before a replay may have more places than its mode has now. */
export function scoreText(score: number, decimals: number): string {
  const padded = score.toFixed(decimals);
  return Number(padded) === score ? padded : String(score);
}

export function caveat({ stale, approximate }: Exactness): string {
  if (stale) return " (stale)";
  return approximate ? " (approximate)" : "";
}
