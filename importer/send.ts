// Sends the rows that passed the check.
import { inBatches } from "../client/batches.ts";
import { range } from "../shared/collections.ts";
import type { Report } from "./host.ts";
import type { Job } from "./job.ts";
import { reportOutdated } from "./snapshots.ts";
import type { Staged } from "./staging.ts";
import { timeOf, undatedTime, type Stamp } from "./stamps.ts";
import { sendTotals } from "./totals.ts";

/** Requests under way at once, so that the server need not wait for the network or for the next batch to be made. */
const LANES = 8;

export async function send(job: Job): Promise<void> {
  job.summary.sent = true;
  const stamp = timeOf(await undatedTime(job));
  await job.host.step("Importing", (report) => (job.holdsTotals ? sendTotals : sendScores)(job, stamp, report));
}

async function sendScores(job: Job, stamp: Stamp, report: Report): Promise<void> {
  const { staging, summary } = job;
  for (const windows of staging.targets()) {
    await inLanes(job, windows, async (batch) => {
      await sendBatch(job, windows, batch, stamp);
      report(summary.imported + summary.duplicates, summary.valid);
    });
  }
}

/** Each player's rows arrive in the file's order, which decides their attempts, their team and their name. */
async function inLanes(
  { mode, staging }: Job,
  windows: string[] | undefined,
  sendOne: (batch: Staged[]) => Promise<void>,
): Promise<void> {
  // The first batch goes alone: a run that follows an interruption looks for the first row, to learn the time it was given.
  let after = 0;
  for await (const batch of inBatches(staging.rows(windows))) {
    await sendOne(batch);
    after = batch.at(-1)!.line;
    break;
  }
  // A league seats its players as they arrive, so there the order of the whole file matters.
  const lanes = mode.league ? 1 : LANES;
  const failures: unknown[] = [];
  const sendLane = async (lane: number): Promise<void> => {
    for await (const batch of inBatches(staging.lane(windows, after, lane, lanes))) {
      if (failures.length > 0) return;
      await sendOne(batch);
    }
  };
  // After a failure, the requests that are under way are still answered and counted.
  await Promise.all(range(lanes).map((lane) => sendLane(lane).catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
}

async function sendBatch(job: Job, windows: string[] | undefined, batch: Staged[], stamp: Stamp): Promise<void> {
  const { client, mode, summary } = job;
  const results = await client.admin.import(mode.name, batch.map(stamp), { windows });
  const closed = new Set(summary.closed_windows);
  const knownByValues: Staged[] = [];
  for (const [index, result] of results.entries()) {
    const row = batch[index]!;
    summary.addResult(row.line, result);
    if (!result.accepted) continue;
    if (result.duplicate && !row.hasMatchId && row.score.ended_at === undefined) knownByValues.push(row);
    for (const window of result.closed ?? []) closed.add(window);
  }
  summary.closed_windows = [...closed].sort();
  if (mode.operator === "sum") summary.undated_duplicates += knownByValues.length;
  if (mode.operator === "latest" && windows) await reportOutdated(job, windows, knownByValues);
}
