// Closing: fence every ledger, wait for what is in flight, write the final standings, and once no
// reader can still be looking for them, delete the window's objects.
import { deleteSome, readJson, writeJson } from "../../shared/archive/bucket.ts";
import { type Chunk, FinalFiles, type FinalPlayer } from "../../shared/archive/final-files.ts";
import { type Bytes, edgeBetween, utf8 } from "../../shared/bytes.ts";
import { runsOf, sum } from "../../shared/collections.ts";
import { ARCHIVE, BOARD } from "../../shared/limits.ts";
import type { JobMemos } from "../../shared/protocol/jobs.ts";
import { notice } from "../../shared/protocol/notices.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import type { Entry } from "../../shared/ranking/records.ts";
import { finalWindowOf } from "../../shared/reading/boards.ts";
import { LiveBoard, unavailable } from "../../shared/reading/live-board.ts";
import { scanFrom, successor } from "../../shared/reading/source.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { windowState } from "../../shared/rules/window-state.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { AGAIN, type Job, type JobKind } from "./job.ts";
import {
  backUpSettings,
  destroyBoards,
  drain,
  eachBoard,
  eachLedger,
  modeOf,
  outlastCaches,
  tellLedgers,
} from "./phases.ts";

export type CloseMemo = JobMemos["close"] & {
  /** Found to be extended or held, and left as it is. */
  stillOpen?: boolean;
  /** The final standings exist already, or there is nothing to write. */
  written?: boolean;
  boards?: number;
  entries?: number;
};

const WRITING = ["clear", "standings", "index", "seal", "announce"];
const READS_PER_STEP = 16;

function filesOf({ platform, memo }: Job<CloseMemo>): FinalFiles {
  return new FinalFiles(platform.bucket, memo.modeId, memo.window);
}

interface Copy {
  /** The last key written, and how many chunks hold everything up to it. */
  last?: Bytes;
  chunks: number;
}

/** The next entries of a board that no longer changes: a chunk's worth, or fewer at the end. */
async function readChunk(board: LiveBoard, after: Bytes | undefined): Promise<Entry[]> {
  let entries: Entry[] = [];
  for (let room = ARCHIVE.chunkBytes, reads = 0; room > 0 && reads < READS_PER_STEP; reads++) {
    const last = entries.at(-1)?.key ?? after;
    const stretch = await board.read((source) => {
      if (source.stale) throw unavailable();
      return scanFrom(source, last === undefined ? "" : successor(last), room);
    });
    if (stretch.entries.length === 0) break;
    entries = entries.concat(stretch.entries);
    room -= sum(stretch.entries, ({ key, value }) => key.length + value.length);
  }
  return entries;
}

async function copyBoard(
  job: Job<CloseMemo>,
  board: LiveBoard,
  segment: string,
  copy: Copy,
): Promise<Copy | null | "wait"> {
  const { bucket } = job.platform;
  const { rebuilding, sampling } = await job.platform.coordinator(board.id).progress();
  if (rebuilding || sampling) return "wait";
  const files = filesOf(job);
  // The list of chunks can outgrow a job's row, so it waits in R2.
  const draftPath = (chunks: number): string => `${files.prefix}drafts/${segment || "all"}/${chunks}.json`;
  const chunks = copy.chunks === 0 ? [] : (await readJson<Chunk[]>(bucket, draftPath(copy.chunks)))!;
  let { last } = copy;
  for (let reads = 0; reads < READS_PER_STEP; reads++) {
    const entries = await readChunk(board, last);
    if (entries.length === 0) {
      const { histogram } = await board.histogram();
      await files.writeBoard(segment, { revision: 1, chunks, buckets: histogram.coarse(BOARD.buckets) });
      job.memo.boards = (job.memo.boards ?? 0) + 1;
      if (segment === "") job.memo.entries = sum(chunks, ({ count }) => count);
      return null;
    }
    const chunk = {
      id: chunks.length,
      revision: 1,
      count: entries.length,
      low: last === undefined ? "" : edgeBetween(last, entries[0]!.key),
    };
    await files.writeChunk(files.chunkPath(segment, chunk), entries);
    chunks.push(chunk);
    last = entries.at(-1)!.key;
  }
  await writeJson(bucket, draftPath(chunks.length), chunks);
  return { last, chunks: chunks.length };
}

interface Indexing {
  after: string;
  edges: Bytes[];
  /** The last player written. */
  last?: string;
}

async function indexLedger(
  job: Job<CloseMemo>,
  mode: Mode,
  [ledger, index]: [Remote<Ledger>, number],
  state: Indexing,
): Promise<Indexing | null> {
  const files = filesOf(job);
  const size = (player: FinalPlayer): number => JSON.stringify(player).length;
  const players: FinalPlayer[] = [];
  let after: string | null = state.after;
  for (let scans = 0, bytes = 0; after !== null && scans < READS_PER_STEP && bytes < ARCHIVE.indexBytes; scans++) {
    const scan = await ledger.scanWindow(refOf(mode), job.memo.window, after);
    players.push(...scan.players);
    bytes += sum(scan.players, size);
    after = scan.after;
  }
  const edges = [...state.edges];
  let { last } = state;
  for (const run of runsOf(players, ARCHIVE.indexBytes, size)) {
    await files.writeIndex(files.indexPath(index, edges.length), run);
    edges.push(last === undefined ? "" : edgeBetween(utf8(last), utf8(run[0]!.player)));
    last = run.at(-1)!.player;
  }
  if (after !== null) return { after, edges, last };
  if (edges.length > 0) await files.writeEdges(index, edges);
  return null;
}

export const close: JobKind<CloseMemo> = {
  phases: {
    async fence(job) {
      const { memo, platform } = job;
      await modeOf(job);
      const state = windowState(
        await platform.registry.fence(memo.modeId, memo.window, memo.automatic === true),
        memo.window,
      );
      memo.stillOpen = state === "open";
      memo.written = state === "closed" || (await filesOf(job).window()) !== undefined;
      return "done";
    },
    backUpFence: backUpSettings,
    tell: tellLedgers,
    async deliver(job) {
      const mode = await modeOf(job);
      const { modeId, window } = job.memo;
      const next = await drain(job, mode, `${mode.epoch}/${modeId}/${mode.activeRules}/${window}/`);
      // An import that held a window and put nothing in it must be able to try again.
      if (next === "done" && job.memo.automatic) {
        job.memo.written ||= (await job.platform.registry.boards({ modeId, window }, undefined, 1)).length === 0;
      }
      return next;
    },
    // A deployment that was lost halfway through closing has left files that nothing lists.
    clear: async (job) => ((await deleteSome(job.platform.bucket, filesOf(job).prefix)) ? AGAIN : "done"),
    async standings(job) {
      const mode = await modeOf(job);
      const { modeId, window } = job.memo;
      return eachBoard<Copy>(job, { modeId, window, rules: mode.activeRules }, { chunks: 0 }, ({ segment }, copy) =>
        copyBoard(job, new LiveBoard(job.platform, { mode, window, segment }), segment, copy),
      );
    },
    async index(job) {
      const mode = await modeOf(job);
      return eachLedger<Indexing>(job, mode, { after: "", edges: [] }, (ledger, state, index) =>
        indexLedger(job, mode, [ledger, index], state),
      );
    },
    async seal(job) {
      const files = filesOf(job);
      if (await deleteSome(job.platform.bucket, `${files.prefix}drafts/`)) return AGAIN;
      await files.writeWindow(finalWindowOf(await modeOf(job), job.memo.window, job.platform.now()));
      return "done";
    },
    async publish({ id, memo, platform }) {
      await platform.registry.finishClosing(memo.modeId, memo.window);
      platform.log("window_closed", { job: id, mode: memo.modeId, window: memo.window, entries: memo.entries });
      return "done";
    },
    async announce(job) {
      const { modeId, window } = job.memo;
      const { platform } = job;
      await platform.notify(
        notice({ type: "window.closed", at: platform.now(), modeId, window, segment: "", revision: 1 }, ""),
      );
      return "done";
    },
    tellClosed: tellLedgers,
    outlast: (job) => outlastCaches(job),
    destroy: async (job) => destroyBoards(job, await modeOf(job), { modeId: job.memo.modeId, window: job.memo.window }),
  },
  skips: ({ stillOpen, written }, phase) => stillOpen === true || (written === true && WRITING.includes(phase)),
  result: ({ stillOpen, boards, entries }) => ({ closed: !stillOpen, boards, entries }),
};
