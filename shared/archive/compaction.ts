// Turns log files into Parquet. Its state is in the bucket, so a restore can carry on where a
// lost deployment was cut off. A round stores its plan, writes files named by the plan's number,
// stores how far each ledger is now compacted, and only then deletes log files. Cut off anywhere, it
// is run again to the same files, and no event is lost or written twice.
import { ensure, runsOf } from "../collections.ts";
import { ARCHIVE } from "../limits.ts";
import { isoTime } from "../rules/windows.ts";
import { fanOut } from "../protocol/fan-out.ts";
import type { Platform } from "../protocol/platform.ts";
import { listPaths, padded, readJson, writeJson } from "./bucket.ts";
import { ARCHIVE_PREFIX, toRow, writeRows } from "./parquet.ts";
import { LOG_PREFIX, parseLogPath, readLogFile } from "./log-files.ts";
import type { LogEvent } from "../protocol/events.ts";

const STATE_PREFIX = "compaction/";

interface State {
  number: number;
  /** By ledger: the last commit that is in Parquet. */
  through: Record<string, number>;
  plan: string[];
}

/** A new key each time, since R2 takes one write a second to any one. */
async function saveState({ bucket }: Platform, state: State): Promise<State> {
  await writeJson(bucket, `${STATE_PREFIX}${padded(state.number)}.json`, state);
  return state;
}

async function loadState({ bucket }: Platform): Promise<State> {
  const paths = await listPaths(bucket, STATE_PREFIX, 1000);
  const latest = paths.pop();
  if (paths.length > 0) await bucket.delete(paths);
  return latest ? (await readJson<State>(bucket, latest))! : { number: 0, through: {}, plan: [] };
}

/** Every ledger, of any epoch, whose log has ever been compacted. */
export async function compactedLedgers({ bucket }: Platform): Promise<string[]> {
  const latest = (await listPaths(bucket, STATE_PREFIX, 1000)).at(-1);
  const state = latest === undefined ? { through: {} } : await readJson<State>(bucket, latest);
  if (!state) throw new Error("the log is being compacted");
  return Object.keys(state.through);
}

async function carryOut(platform: Platform, { number, plan, through: before }: State): Promise<void> {
  const through = { ...before };
  const days = new Map<string, LogEvent[]>();
  const modeIds = new Set<string>();
  const logged = await fanOut(plan, (path) => readLogFile(platform.bucket, path));
  for (const [i, commits] of logged.entries()) {
    const { ledger, last } = parseLogPath(plan[i]!);
    for (const event of commits
      .filter(({ commit }) => commit > (through[ledger] ?? 0))
      .flatMap(({ events }) => events)) {
      ensure(days, isoTime(event.at).slice(0, 10), () => []).push(event);
      if ("mode" in event) modeIds.add(event.mode);
    }
    through[ledger] = Math.max(last, through[ledger] ?? 0);
  }
  const names = new Map(
    await fanOut(modeIds, async (id) => [id, (await platform.registry.modeById(id))?.name] as const),
  );
  for (const [day, events] of days) {
    const rows = events.map((event) => toRow(event, names));
    await writeRows(platform.bucket, `${ARCHIVE_PREFIX}date=${day}/${padded(number)}.parquet`, rows);
  }
  await saveState(platform, { number: number + 1, through, plan: [] });
  await platform.bucket.delete(plan);
}

/** One round, over the log files after a path. Returns where to go on, or null at the end. Rounds must not overlap. */
export async function compactSome(platform: Platform, after: string): Promise<string | null> {
  const state = await loadState(platform);
  if (state.plan.length > 0) {
    await carryOut(platform, state);
    return after;
  }
  const listed = (await listPaths(platform.bucket, LOG_PREFIX, ARCHIVE.logFiles, after)).map(parseLogPath);
  const { done = [], fresh = [] } = Object.groupBy(listed, ({ ledger, last }) =>
    last <= (state.through[ledger] ?? 0) ? "done" : "fresh",
  );
  if (done.length > 0) await platform.bucket.delete(done.map(({ path }) => path));
  const plan = (runsOf(fresh, ARCHIVE.fileBytes, ({ size }) => size)[0] ?? []).map(({ path }) => path);
  if (plan.length > 0)
    await carryOut(platform, await saveState(platform, { ...state, number: state.number + 1, plan }));
  if (plan.length < fresh.length) return plan.at(-1)!;
  return listed.length === ARCHIVE.logFiles ? listed.at(-1)!.path : null;
}
