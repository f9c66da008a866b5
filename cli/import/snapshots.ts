// A sum adds whatever it is sent, so a second table of running totals would count the first one's points again.
// Such a table looks just like one more round of results, so where it could be either the import asks.
import { inBatches } from "../../client/batches.ts";
import type { ImportedScore } from "../../client/index.ts";
import { quote } from "../../shared/problem.ts";
import { CliError, EXIT } from "../errors.ts";
import { TOTAL_PREFIX } from "./identities.ts";
import type { Job } from "./job.ts";
import { sameColumns } from "./rules.ts";
import type { Staged } from "./staging.ts";
import { limited, readStandings, segmentsOf, type Held } from "./standings.ts";

/** How many players' histories are read, where a few can speak for the file. */
const SAMPLE = 16;
/** Dated rows are taken for results, unless this share of them is at least the player's standing, as totals are. */
const GROWN_SHARE = 0.75;

/** A row whose player is on the board already. */
interface Returning extends Staged {
  held: Held;
  /** Whether every board that the row is for shows just its values. */
  isShown: boolean;
}

export function totalsOrPoints({ path }: Job, { line, score }: Staged, held: Held): CliError {
  const facts = `${path}, line ${line}, gives ${quote(score.player_id)} ${score.score}, and they already have ${held.score}.`;
  return new CliError(`${facts} Are these totals, or more points? Nothing was sent.`, EXIT.badInput, [
    "For running totals, add --totals: each player's standing becomes the file's.",
    "For more points, add --source with a label for this file alone, such as --source week-2. Every row then counts, even one imported before.",
  ]);
}

/** Throws if the file may be totals that the board partly holds. `usualWindow` is looked at for rows that name none. */
export async function checkNotSnapshot(job: Job, usualWindow: string | undefined): Promise<void> {
  const { mode, options, staging } = job;
  const windows = options.window ?? (usualWindow === undefined ? [] : [usualWindow]);
  if (mode.operator !== "sum" || options.source !== undefined || staging.hasMatchIds || staging.repeatsPlayers())
    return;
  await (staging.hasUndated ? checkUndated : checkDated)(job, returningRows(job, windows));
}

async function* returningRows({ client, mode, options, staging }: Job, windows: string[]): AsyncGenerator<Returning[]> {
  for await (const rows of inBatches(staging.rows(options.window))) {
    const scores = rows.map(({ score }) => score);
    const boards = await Promise.all(windows.map((window) => readStandings(client, mode.name, window, scores)));
    yield rows.flatMap((row) => {
      const player = row.score.player_id;
      const [segment] = segmentsOf(row.score);
      const held = boards.map((standing) => standing(player, segment) ?? standing(player)).find(Boolean);
      const isShown = boards.every((standing) => sameColumns(mode, standing(player, segment), row.score));
      return held ? [{ ...row, held, isShown }] : [];
    });
  }
}

async function checkUndated(job: Job, batches: AsyncIterable<Returning[]>): Promise<void> {
  const shownLines: number[] = [];
  for await (const rows of batches) {
    const shown = rows.filter(({ isShown }) => isShown);
    const sample = shown.slice(0, Math.max(0, SAMPLE - shownLines.length));
    await checkSentBefore(job, [...rows.filter(({ isShown }) => !isShown), ...sample]);
    shownLines.push(...shown.map(({ line }) => line));
  }
  // The board shows these rows already. If one got there under another id, sending it would double it.
  for (const line of shownLines) job.staging.remove(line);
  job.summary.duplicates += shownLines.length;
  job.summary.undated_duplicates += shownLines.length;
}

async function checkDated(job: Job, batches: AsyncIterable<Returning[]>): Promise<void> {
  const samples = { changed: [] as Returning[], shown: [] as Returning[] };
  let returning = 0;
  let grown = 0;
  for await (const rows of batches) {
    returning += rows.length;
    for (const row of rows.filter(({ score, held }) => Math.abs(Number(score.score)) >= Math.abs(held.score))) {
      grown++;
      const sample = row.isShown ? samples.shown : samples.changed;
      if (sample.length < SAMPLE) sample.push(row);
    }
  }
  if (grown >= returning * GROWN_SHARE) await checkSentBefore(job, [...samples.changed, ...samples.shown]);
}

/** Running a file again is no second snapshot. Throws unless that is what these rows are. */
async function checkSentBefore(job: Job, rows: Returning[]): Promise<void> {
  for (let start = 0; start < rows.length; start += SAMPLE) {
    const some = rows.slice(start, start + SAMPLE);
    const row = some[(await limited.map(some, ({ score }) => wasSent(job, score))).indexOf(false)];
    if (row) throw totalsOrPoints(job, row, row.held);
  }
}

/** False too if the player's total has been set since, as the row may then be their total coming back to an old value. */
async function wasSent({ client, mode }: Job, { player_id, match_id }: ImportedScore): Promise<boolean> {
  let isThere = false;
  for await (const score of client.admin.scores(mode.name, player_id)) {
    if (score.imported && score.match_id.startsWith(TOTAL_PREFIX)) return false;
    isThere ||= score.match_id === match_id;
  }
  return isThere;
}
