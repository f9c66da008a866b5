// Closing: fence every ledger, wait for what is in flight, write the final standings, and once no
// reader can still be looking for them, delete the window's objects. A league's round has more steps: see close-round.ts.
import { deleteSome, readJson } from "../../shared/archive/bucket.ts";
import { FinalFiles } from "../../shared/archive/final-files.ts";
import { deleteDrafts, FinalWriter } from "../../shared/archive/final-writer.ts";
import { MODES_PREFIX } from "../../shared/archive/settings-files.ts";
import { isRound } from "../../shared/leagues/rounds.ts";
import { ARCHIVE, SECOND } from "../../shared/limits.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { notice } from "../../shared/protocol/notices.ts";
import { finalWindowOf } from "../../shared/reading/boards.ts";
import { successor } from "../../shared/reading/source.ts";
import { scanStored } from "../../shared/reading/window-scan.ts";
import { rewardsOf } from "../../shared/rewards/rules.ts";
import { boardId, boardKey } from "../../shared/rules/board-id.ts";
import { activeRules, type Mode } from "../../shared/rules/mode.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import { indexPlayers } from "./close-index.ts";
import { drainSeats, moveDivisions, releaseWaiting, takeTurn } from "./close-round.ts";
import { AGAIN, type Job, type JobKind, type Next, SOON } from "./job.ts";
import { laterRoundLock } from "./locks.ts";
import { backUpSettings, destroyBoards, drainBoards, flushLog, modeOf, outlastCaches, tellLedgers } from "./phases.ts";
import type { Progress } from "../../shared/protocol/coordinator.ts";
import { hasTeams } from "../../shared/teams/entries.ts";
import { type Edition, editionOf, wasReopened } from "../../shared/rules/editions.ts";
import { filterNames } from "./name-filters.ts";

export type CloseMemo = JobMemos["close"] & {
  /** A version of the mode that has the fence. */
  fenced?: number;
  /** Just before the fence, at which names are frozen. A closing that has to put it up again knows only the later time. */
  closedAt?: number;
  /** Found to be extended or held, and left as it is. */
  stillOpen?: boolean;
  /** The final standings exist already, or there is nothing to write. */
  written?: boolean;
  /** Found to be closed already. */
  wasClosed?: boolean;
  /** An earlier job wrote the final standings and was lost, perhaps before it announced them. */
  wasSealed?: boolean;
  /** The edition that it writes, if the window has been reopened. */
  later?: Edition;
  /** Whether the window is a round of a league. */
  ofLeague?: boolean;
  /** The earlier round that it last waited for. */
  waitsFor?: string;
  /** With teams: the generation of shards from which their totals were delivered. */
  generation?: number | null;
  boards?: number;
  entries?: number;
};

const WRITING = ["steady", "logSeats", "clear", "boards", "index", "names", "seal"];
/** A round needs these until it is published. */
const SETTLING = ["askSeats", "release", "seat", "logSeats", "move", "logMoves"];
/** Each brings up to a chunk of entries. */
const SCANS_PER_STEP = 32;

function filesOf({ platform, memo }: Job<CloseMemo>): FinalFiles {
  return new FinalFiles(platform.bucket, memo.modeId, memo.later ?? memo.window);
}

async function hasBoards({ platform, memo: { modeId, window } }: Job<CloseMemo>): Promise<boolean> {
  return (await platform.registry.boards({ modeId, window }, undefined, 1)).length > 0;
}

async function flushLedgers(job: Job<CloseMemo>): Promise<Next> {
  return flushLog(job, await modeOf(job));
}

function progressOf({ platform, memo }: Job<CloseMemo>, mode: Mode): Promise<Progress> {
  return platform.coordinator(boardId(mode, boardKey(mode.activeRules, memo.window, ""))).progress();
}

/** A rebuild adds the teams up again, and their totals are partial until it ends. */
async function hasBeenRebuilt(job: Job<CloseMemo>): Promise<boolean> {
  if (job.memo.generation === undefined) return false;
  const { generation, rebuilding } = await progressOf(job, await modeOf(job));
  return rebuilding || generation !== job.memo.generation;
}

/** Scans the window, which no longer changes, into its final files. */
async function writeBoards(job: Job<CloseMemo>): Promise<Next> {
  const { platform, memo } = job;
  const mode = await modeOf(job);
  // Until the upgrade has cleared the mark, the window's coordinator may lack its segments' older entries.
  if (mode.separateSegments) return SECOND;
  const cursor = job.cursor({ step: 0 });
  const { generation, rebuilding } = await progressOf(job, mode);
  if (rebuilding) return SOON;
  if (generation === null) return "done";
  const writer = await FinalWriter.resume(filesOf(job), cursor.step, activeRules(mode));
  for (let scans = 0; ; scans++) {
    if (scans === SCANS_PER_STEP) return writer.saveFor(++cursor.step).then(() => AGAIN);
    const from = writer.last === undefined ? "" : successor(writer.last);
    const entries = await scanStored(platform, mode, memo.window, from, ARCHIVE.chunkBytes);
    if (entries.length === 0) break;
    await writer.add(entries);
  }
  Object.assign(memo, await writer.finish());
  return "done";
}

function skips({ stillOpen, written, wasClosed, wasSealed, ofLeague, later }: CloseMemo, phase: string): boolean {
  if (stillOpen || (written && WRITING.includes(phase))) return true;
  if (phase === "announce") return written === true && !wasSealed;
  // A round moves its players once. Its later editions are revisions, and a revision moves no one.
  if (later && (phase === "move" || phase === "logMoves")) return true;
  if (phase === "seatNext") return !ofLeague;
  return SETTLING.includes(phase) && (!ofLeague || wasClosed === true);
}

export const close: JobKind<CloseMemo> = {
  phases: {
    async fence(job) {
      const { memo, platform } = job;
      const turn = await takeTurn(job, await modeOf(job));
      if (turn !== "now" && turn !== "later") return turn;
      memo.stillOpen = turn === "later";
      if (memo.stillOpen) return "done";
      memo.closedAt = platform.now();
      const mode = await platform.registry.fence(memo.modeId, memo.window, memo.automatic === true);
      const state = windowState(mode, memo.window);
      memo.fenced = mode.version;
      memo.stillOpen = state === "open";
      memo.wasClosed = state === "closed";
      memo.ofLeague = isRound(mode.settings, memo.window);
      memo.later = wasReopened(mode, memo.window) ? editionOf(mode, memo.window) : undefined;
      // A window's objects are deleted last, so one that has none has been announced.
      const isFinished = memo.wasClosed && !(await hasBoards(job));
      memo.wasSealed = !isFinished && (await filesOf(job).window()) !== undefined;
      memo.written = memo.wasClosed || memo.wasSealed;
      return "done";
    },
    // Other closings keep changing the mode, and R2 takes one write a second to its file. Any copy with the fence will do.
    async backUpFence(job) {
      const { modeId, fenced = Infinity } = job.memo;
      const saved = await readJson<Mode>(job.platform.bucket, `${MODES_PREFIX}${modeId}.json`);
      return saved && saved.version >= fenced ? "done" : backUpSettings(job);
    },
    tell: tellLedgers,
    // A request for a seat that is under way may still end with its player waiting, so the release comes after it.
    askSeats: drainSeats,
    release: releaseWaiting,
    seat: drainSeats,
    async steady(job) {
      const mode = await modeOf(job);
      if (!hasTeams(mode)) return "done";
      const { generation, rebuilding } = await progressOf(job, mode);
      job.memo.generation = generation;
      return rebuilding ? SOON : "done";
    },
    async deliver(job) {
      const mode = await modeOf(job);
      const { modeId, window } = job.memo;
      const next = await drainBoards(job, mode, `${mode.epoch}/${modeId}/${mode.activeRules}/${window}/`);
      // An import that held a window and put nothing in it must be able to try again.
      if (next === "done" && job.memo.automatic && !job.memo.later) job.memo.written ||= !(await hasBoards(job));
      return next;
    },
    // A restore must find the seats that the final standings have, or it would give out others.
    logSeats: flushLedgers,
    // A closing that was cut off with its job, or its deployment, may have left files that nothing lists.
    async clear(job) {
      const { bucket, prefix, listPrefix } = filesOf(job);
      return (await deleteSome(bucket, prefix)) || (await deleteSome(bucket, listPrefix)) ? AGAIN : "done";
    },
    boards: writeBoards,
    index: async (job) => indexPlayers(job, await modeOf(job)),
    names: (job) => filterNames(job, filesOf(job)),
    async seal(job) {
      const files = filesOf(job);
      if (await deleteDrafts(files)) return AGAIN;
      if (await hasBeenRebuilt(job)) return { backTo: "steady" };
      const [mode, { window }] = [await modeOf(job), job.memo];
      const final = finalWindowOf(mode, window, job.memo.closedAt ?? job.platform.now());
      // Windows are listed by their first edition, and one that the clock closed with no scores wrote none.
      const first = files.firstEdition();
      if (job.memo.later && !(await first.window())) await first.writeWindow(final);
      await files.writeWindow({
        ...final,
        rewards: rewardsOf(mode.settings, window),
        league: (job.memo.ofLeague && mode.settings.league) || undefined,
      });
      return "done";
    },
    move: (job) => moveDivisions(job, filesOf(job)),
    // Once the round is published, nothing would make a lost move again.
    logMoves: flushLedgers,
    async publish({ id, memo, platform }) {
      await platform.registry.finishClosing(memo.modeId, memo.window);
      platform.log("window_closed", { job: id, mode: memo.modeId, window: memo.window, entries: memo.entries });
      return "done";
    },
    async announce(job) {
      const { platform, memo } = job;
      const { modeId, window, later } = memo;
      const event = { at: platform.now(), modeId, window, segment: "", revision: filesOf(job).firstRevision };
      const occurrence = later ? String(event.revision) : "";
      await platform.notify(notice({ type: "window.closed", ...event }, occurrence));
      // Whoever has paid rewards for an earlier revision settles the difference on this event.
      if (later) await platform.notify(notice({ type: "window.revised", ...event }, occurrence));
      return "done";
    },
    tellClosed: tellLedgers,
    seatNext: releaseWaiting,
    outlast: (job) => outlastCaches(job),
    destroy: async (job) => destroyBoards(job, await modeOf(job), { modeId: job.memo.modeId, window: job.memo.window }),
  },
  // `standings` wrote each board to files of its own, and its cursor means nothing to a scan.
  formerPhases: { standings: "clear" },
  skips,
  lockIn: (_phase, { modeId, window, waitsFor }) => waitsFor && laterRoundLock(modeId, window, waitsFor),
  result: ({ stillOpen, boards, entries }) => ({ closed: !stillOpen, boards, entries }),
};
