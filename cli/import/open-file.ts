// Opens a file and settles what holds for all of its rows, before any one row is judged.
import type { Mode } from "../../client/index.ts";
import { CliError } from "../errors.ts";
import { withProgress } from "../progress.ts";
import { Columns } from "./columns.ts";
import type { Context } from "./context.ts";
import { openCsv } from "./csv.ts";
import { findWinners, holdsGaps } from "./gaps.ts";
import { openNdjson } from "./ndjson.ts";
import type { ImportOptions } from "./options.ts";
import { survey, type Survey } from "./survey.ts";
import type { Table } from "./table.ts";

export async function openFile(path: string, mode: Mode, options: ImportOptions): Promise<Context> {
  const { table, found } = await surveyFile(path, new Columns(mode, options), options);
  if (found.rows === 0) throw new CliError(`${path} has no scores.`);
  const holdsTotals = options.totals ?? (table.isExport && options.source === undefined);
  const context = { path, mode, options, table, survey: found, holdsTotals };
  return holdsGaps(context) ? { ...context, winners: await findWinners(context) } : context;
}

async function surveyFile(
  path: string,
  columns: Columns,
  options: ImportOptions,
): Promise<{ table: Table; found: Survey }> {
  const file = { path, encoding: options.encoding };
  const format = options.format ?? (/\.(ndjson|jsonl?)$/i.test(path) ? "ndjson" : "csv");
  const table = format === "csv" ? await openCsv(file, columns) : openNdjson(file, columns);
  const found = await withProgress("Reading", (report) => survey(table, options, report));
  const { given, statuses, unknown } = found.places;
  // "Position" may hold "goalkeeper", and "Rank" may hold "Gold".
  const holdsPlaces = given > 0 || (statuses > 0 && unknown === 0);
  if (table.placeHeader === undefined || holdsPlaces || columns.isChosen("place")) return { table, found };
  columns.rejectPlaceHeader(table.placeHeader);
  return surveyFile(path, columns, options);
}
