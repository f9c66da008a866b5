// An import reads its file three times: to learn its style, to check every row, and only then to send.
import { stat } from "node:fs/promises";
import { Temporal } from "temporal-polyfill";
import { inBatches } from "../../client/batches.ts";
import type { ModeWithWindows, Rostrum } from "../../client/index.ts";
import { windowKey } from "../board-options.ts";
import { CliError, explain } from "../errors.ts";
import { count } from "../output.ts";
import { withProgress, type Report } from "../progress.ts";
import { Columns } from "./columns.ts";
import { openCsv } from "./csv.ts";
import { openNdjson } from "./ndjson.ts";
import type { ImportOptions } from "./options.ts";
import type { Context } from "./row-reader.ts";
import { verdicts, type Verdict } from "./scores.ts";
import { survey } from "./survey.ts";

const LISTED_PROBLEMS = 20;

/** What --json prints. */
export interface Summary {
  rows: number;
  valid: number;
  repeated_rows: number;
  sent: boolean;
  imported: number;
  duplicates: number;
  /** Duplicates in a sum that have neither match_id nor time, and so may be other matches with equal scores. */
  undated_duplicates: number;
  closed_windows: string[];
  ignored_columns: string[];
  problem_count: number;
  /** The first few. */
  problems: { line: number; detail: string }[];
}

export async function runImport(client: Rostrum, path: string, given: ImportOptions): Promise<Summary> {
  await checkArguments(path, given);
  const mode = await client.mode(given.mode);
  const options = { ...given, window: await windowsOf(client, mode, given.window) };
  const context = await openFile(path, mode, options);
  const summary = await withProgress("Checking", (report) => check(context, report));
  if (options.dryRun || (summary.problem_count > 0 && !options.skipBadRows)) return summary;

  summary.sent = true;
  try {
    await withProgress("Importing", (report) => send(client, context, summary, report));
  } catch (error) {
    const hint = `The import stopped after ${count(summary.imported, "new score")}. Running it again is safe.`;
    const failure = explain(error);
    failure?.hints.push(hint);
    throw failure ?? error;
  }
  return summary;
}

export async function openFile(path: string, mode: Context["mode"], options: ImportOptions): Promise<Context> {
  const file = { path, encoding: options.encoding };
  const columns = new Columns(mode, options.column);
  const format = options.format ?? (/\.(ndjson|jsonl?)$/i.test(path) ? "ndjson" : "csv");
  const table = format === "csv" ? await openCsv(file, columns) : openNdjson(file, columns);
  const found = await withProgress("Reading", (report) => survey(table, report));
  if (found.rows === 0) throw new CliError(`${path} has no scores.`);
  return { mode, options, table, survey: found };
}

async function checkArguments(path: string, { encoding, timeZone }: ImportOptions): Promise<void> {
  if (!(await stat(path)).isFile())
    throw new CliError(`${path} must be a regular file: it is checked, then read again.`);
  try {
    new TextDecoder(encoding).decode();
    Temporal.Now.zonedDateTimeISO(timeZone ?? "UTC");
  } catch (error) {
    throw new CliError(`--encoding or --time-zone is not known: ${(error as Error).message}`);
  }
}

async function windowsOf(client: Rostrum, mode: ModeWithWindows, given?: string[]): Promise<string[] | undefined> {
  if (!given) return undefined;
  const keys = [...new Set(given.map((window) => windowKey(mode, window)))];
  // A mistyped key should fail a dry run too.
  for (const key of keys) await client.board(mode.name, key).summary();
  return keys;
}

async function check(context: Context, report: Report): Promise<Summary> {
  const summary: Summary = {
    rows: 0,
    valid: 0,
    repeated_rows: 0,
    sent: false,
    imported: 0,
    duplicates: 0,
    undated_duplicates: 0,
    closed_windows: [],
    ignored_columns: [...context.table.ignored],
    problem_count: 0,
    problems: [],
  };
  for await (const verdict of verdicts(context)) {
    report(++summary.rows, context.survey.rows);
    if (verdict.kind === "score") summary.valid++;
    else if (verdict.kind === "repeat") summary.repeated_rows++;
    else addProblem(summary, verdict.line, verdict.detail);
  }
  return summary;
}

async function send(client: Rostrum, context: Context, summary: Summary, report: Report): Promise<void> {
  const { mode, options } = context;
  // One time for every undated row, by the server's clock, or their ties would go to whichever arrived first.
  const undatedAt = options.window && (await client.board(mode.name, options.window[0]!).top({ limit: 1 })).as_of;
  const closed = new Set<string>();
  let sent = 0;
  for await (const batch of inBatches(goodRows(context))) {
    const scores = batch.map(({ score }) => ({ ...score, ended_at: score.ended_at ?? undatedAt }));
    const results = await client.admin.import(mode.name, scores, { windows: options.window });
    for (const [index, result] of results.entries()) {
      const { line, isKnownByValues } = batch[index]!;
      if (!result.accepted) {
        addProblem(summary, line, result.detail);
        continue;
      }
      summary[result.duplicate ? "duplicates" : "imported"]++;
      if (result.duplicate && isKnownByValues && mode.operator === "sum") summary.undated_duplicates++;
      for (const window of result.closed ?? []) closed.add(window);
    }
    report((sent += batch.length), summary.valid);
  }
  summary.closed_windows = [...closed].sort();
}

async function* goodRows(context: Context): AsyncGenerator<Verdict & { kind: "score" }> {
  for await (const verdict of verdicts(context)) if (verdict.kind === "score") yield verdict;
}

function addProblem(summary: Summary, line: number, detail: string): void {
  if (summary.problem_count++ < LISTED_PROBLEMS) summary.problems.push({ line, detail });
}
