// An import learns its file's style, checks every row, compares the file with the boards, and only then sends.
import { stat } from "node:fs/promises";
import { Temporal } from "temporal-polyfill";
import { inBatches } from "../../client/batches.ts";
import type { ModeWithWindows, Rostrum } from "../../client/index.ts";
import { checkLevelOption, windowKey } from "../board-options.ts";
import { CliError, EXIT, explain } from "../errors.ts";
import { count } from "../output.ts";
import { withProgress, type Report } from "../progress.ts";
import type { Context } from "./context.ts";
import { openFile } from "./open-file.ts";
import type { Job } from "./job.ts";
import type { ImportOptions } from "./options.ts";
import { PlaceCheck } from "./place-check.ts";
import { verdicts } from "./scores.ts";
import { checkNotSnapshot, reportOutdated } from "./snapshots.ts";
import { Staging, type Staged } from "./staging.ts";
import { timeOf, undatedTime, type Stamp } from "./stamps.ts";
import { Summary } from "./summary.ts";
import { checkTotals, sendTotals } from "./totals.ts";

/** Every level has a board in every window, even if an empty one. */
const ANY_LEVEL = "-";

export async function runImport(client: Rostrum, path: string, given: ImportOptions): Promise<Summary> {
  await checkArguments(path, given);
  const mode = await client.mode(given.mode);
  if (given.totals && mode.operator === "best") {
    throw new CliError(
      `--totals is for sum and latest modes. Mode ${mode.name} keeps each player's best, so leave it out.`,
    );
  }
  checkLevelOption(mode, given.level, "optional");
  if (given.team !== undefined && !mode.teams)
    throw new CliError(`Mode ${mode.name} has no teams, so leave out --team.`);
  const context = await openFile(path, mode, given);
  const options = { ...given, window: windowsOf(mode, context) };
  // A mistyped key should fail a dry run too.
  const level = mode.levels ? ANY_LEVEL : undefined;
  for (const key of options.window ?? context.survey.windows) await client.board(mode.name, key, { level }).summary();

  const job: Job = { ...context, options, client, staging: new Staging(), summary: new Summary() };
  const { summary } = job;
  const isStopped = (): boolean => summary.problem_count > 0 && !options.skipBadRows;
  try {
    await withProgress("Checking", (report) => check(job, report));
    if (isStopped()) return summary;
    // All-time holds every point. Without it, the window that began first holds the most.
    const widest = mode.current.toSorted((a, b) => (a.starts_at ?? "").localeCompare(b.starts_at ?? ""))[0];
    await (job.holdsTotals ? checkTotals(job) : checkNotSnapshot(job, widest?.key));
    if (!options.dryRun && !isStopped()) await send(job);
    return summary;
  } finally {
    job.staging.close();
  }
}

async function checkArguments(path: string, { encoding, timeZone, totals, source }: ImportOptions): Promise<void> {
  if (!(await stat(path)).isFile()) throw new CliError(`${path} must be a regular file: it is read more than once.`);
  if (totals && source !== undefined)
    throw new CliError("Give --totals for running totals or --source for more points, not both.");
  try {
    new TextDecoder(encoding).decode();
    Temporal.Now.zonedDateTimeISO(timeZone ?? "UTC");
  } catch (error) {
    throw new CliError(`--encoding or --time-zone is not known: ${(error as Error).message}`);
  }
}

/** The windows of every row. Undefined if each row names its own, or goes by its time. */
function windowsOf(mode: ModeWithWindows, { path, options, table, survey }: Context): string[] | undefined {
  if (options.window) return [...new Set(options.window.map((window) => windowKey(mode, window)))];
  if (survey.windows.size > 0) return undefined;
  if (!table.isExport) return options.totals ? [windowKey(mode, undefined)] : undefined;
  if (mode.windows.join() === "all-time" && mode.seasons.length === 0) return ["all-time"];
  throw new CliError(`${path} is an export that does not say which board it is of.`, EXIT.badInput, [
    "Name its window, such as --window all-time. For a segment's board, add --segment NAME=VALUE too.",
  ]);
}

async function check(job: Job, report: Report): Promise<void> {
  const { summary, staging } = job;
  summary.ignored_columns = [...job.table.ignored];
  const places = new PlaceCheck(job);
  try {
    for await (const verdict of verdicts(job)) {
      report(++summary.rows, job.survey.rows);
      if (verdict.kind === "problem") summary.addProblem(verdict.line, verdict.detail);
      else if (verdict.kind === "no result") summary.addNoResult(verdict.line, verdict.reason);
      else if (verdict.kind === "repeat") summary.repeated_rows++;
      else {
        summary.valid++;
        staging.add(verdict);
        places.add(verdict);
      }
    }
    // Bad rows come first, as they may be why the rest disagree.
    if (summary.problem_count > 0 && !job.options.skipBadRows) return;
    places.settle((line, milliseconds) => staging.delay(line, milliseconds));
  } finally {
    places.close();
  }
  const [first] = summary.no_results;
  if (first && summary.no_result_count === summary.rows) {
    throw new CliError(`${job.path} has no scores: no row has a result. On line ${first.line}, ${first.detail}.`);
  }
}

async function send(job: Job): Promise<void> {
  job.summary.sent = true;
  try {
    const stamp = timeOf(await undatedTime(job));
    await withProgress("Importing", (report) => (job.holdsTotals ? sendTotals : sendScores)(job, stamp, report));
  } catch (error) {
    const hint = `The import stopped after ${count(job.summary.imported, "new score")}. Running it again is safe.`;
    const failure = explain(error);
    failure?.hints.push(hint);
    throw failure ?? error;
  }
}

async function sendScores(job: Job, stamp: Stamp, report: Report): Promise<void> {
  const { client, mode, staging, summary } = job;
  const closed = new Set<string>();
  for (const windows of staging.targets()) {
    for await (const batch of inBatches(staging.rows(windows))) {
      const results = await client.admin.import(mode.name, batch.map(stamp), { windows });
      const knownByValues: Staged[] = [];
      for (const [index, result] of results.entries()) {
        const row = batch[index]!;
        summary.addResult(row.line, result);
        if (!result.accepted) continue;
        if (result.duplicate && !row.hasMatchId && row.score.ended_at === undefined) knownByValues.push(row);
        for (const window of result.closed ?? []) closed.add(window);
      }
      if (mode.operator === "sum") summary.undated_duplicates += knownByValues.length;
      if (mode.operator === "latest" && windows) await reportOutdated(job, windows, knownByValues);
      report(summary.imported + summary.duplicates, summary.valid);
    }
  }
  summary.closed_windows = [...closed].sort();
}
