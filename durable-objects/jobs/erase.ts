// Erasure runs alone, so no other job can copy the player while it removes them.
import { partitionOf, shardName } from "../../shared/board-id.ts";
import type { Bytes } from "../../shared/bytes.ts";
import { type Deployment, findRules } from "../../shared/mode.ts";
import { indexOfKey } from "../../shared/range-map.ts";
import { closedWindows, FinalFiles } from "../archive/final-files.ts";
import { readRows, type Row, writeRows } from "../archive/parquet.ts";
import { anonymise } from "../archive/revisions.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { BoardRow } from "../registry/store.ts";
import { fanOut, ledgerAt } from "../runtime/fan-out.ts";
import type { Remote } from "../runtime/platform.ts";
import { type Correcting, correctSome } from "./correct.ts";
import { AGAIN, type Job, type JobKind, type Next, SOON } from "./job.ts";
import { compactLog, eachArchiveFile, eachBoard, eachLedger, flushLog, idOf, outlastCaches } from "./phases.ts";

export interface EraseMemo {
  player: string;
  deployment: Deployment;
  /** The modes that they have played. */
  modes?: string[];
  erasedAt?: number;
  /** Friend lists stored after this may name the id anew. */
  unfriendedAt?: number;
  watermark?: number;
  revisions?: number;
}

const WINDOWS_PER_STEP = 50;
const SHARDS_PER_STEP = 60;

function homeOf({ platform, memo }: Job<EraseMemo>): Remote<Ledger> {
  return ledgerAt(platform, memo.deployment, partitionOf(memo.player, memo.deployment));
}

/** Steps through the player's modes, each with a fresh `state`. */
async function eachMode<State extends object>(
  job: Job<EraseMemo>,
  step: (modeId: string, state: Partial<State>) => Promise<Next>,
): Promise<Next> {
  const cursor = job.cursor<{ index: number; state: Partial<State> }>({ index: 0, state: {} });
  const modeId = job.memo.modes![cursor.index];
  if (modeId === undefined) return "done";
  const next = await step(modeId, cursor.state);
  if (next !== "done") return next;
  Object.assign(cursor, { index: cursor.index + 1, state: {} });
  return AGAIN;
}

/** The key up to which a board is clean, or "former" once only shards that have left its map may not be. */
type Scrubbed = { from: Bytes } | "former";

async function scrubBoard(job: Job<EraseMemo>, row: BoardRow, state: Scrubbed): Promise<Scrubbed | null | "wait"> {
  const { platform, memo } = job;
  const board = idOf(memo.deployment, row);
  const coordinator = platform.coordinator(board);
  const { rebuilding, retiring } = await coordinator.progress();
  if (rebuilding) return "wait";
  const mode = await platform.registry.modeById(row.modeId);
  const rules = findRules(mode!, row.rules)!;
  if (state === "former") return retiring ? "wait" : coordinator.forget(memo.player, rules).then(() => null);
  const { shards } = await coordinator.view();
  const first = Math.max(0, indexOfKey(shards, state.from));
  const ledger = partitionOf(memo.player, memo.deployment);
  const answers = await fanOut(shards.slice(first, first + SHARDS_PER_STEP), async ({ id }) => {
    const answer = await platform
      .shard(shardName(board, id))
      .scrub({ player: memo.player, rules, ledger, watermark: memo.watermark! });
    if (answer === "moved") await coordinator.view(id);
    return answer;
  });
  if (answers.some((answer) => answer !== "clean")) return "wait";
  const next = shards[first + SHARDS_PER_STEP];
  return next ? { from: next.low } : "former";
}

async function rewriteFile({ platform, memo }: Job<EraseMemo>, path: string): Promise<boolean> {
  const isTheirs = (row: Row): boolean => row.player_id === memo.player && row.logged_at!.getTime() <= memo.erasedAt!;
  const namesThem = (row: Row): boolean =>
    (row.friends as string[] | null)?.includes(memo.player) === true && row.logged_at!.getTime() <= memo.unfriendedAt!;
  const rows = await readRows(
    platform.bucket,
    path,
    ["logged_at", "player_id", "friends"],
    (row) => isTheirs(row) || namesThem(row),
  );
  if (rows.length === 0) return true;
  const kept = rows.filter((row) => !isTheirs(row));
  for (const row of kept.filter(namesThem)) row.friends = (row.friends as string[]).filter((id) => id !== memo.player);
  // Written even if empty, so that this step finds the file if it runs again.
  await writeRows(platform.bucket, path, kept);
  return true;
}

export const erase: JobKind<EraseMemo> = {
  phases: {
    async find(job) {
      job.memo.modes = (await homeOf(job).standings(job.memo.player)).map(({ modeId }) => modeId);
      return "done";
    },
    // A ban or a void that has yet to reach a closed board could not find the entry afterwards.
    correct: (job) => eachMode<Correcting>(job, (modeId, state) => correctSome(job, modeId, job.memo.player, state)),
    async ledger(job) {
      job.memo.erasedAt = await homeOf(job).erase(job.memo.player, job.id);
      return "done";
    },
    async friends(job) {
      const next = await eachLedger(job, job.memo.deployment, "", (ledger, after) =>
        ledger.unfriend(job.memo.player, after),
      );
      job.memo.unfriendedAt = job.platform.now();
      return next;
    },
    async deliver(job) {
      const home = homeOf(job);
      const { mark, commit } = job.cursor(await home.position());
      const delivered = await home.delivered(mark, "");
      // A retry of parked keys is a later commit, and has records of its own to drop.
      const cursor = job.cursor<{ through?: number }>({});
      const position = await home.position();
      if (delivered) cursor.through ??= Math.max(commit, position.commit);
      job.memo.watermark = position.watermark;
      return position.watermark >= (cursor.through ?? Infinity) ? "done" : SOON;
    },
    shards: (job) =>
      eachBoard<Scrubbed>(job, {}, { from: "" }, async (row, state) =>
        job.memo.modes!.includes(row.modeId) ? scrubBoard(job, row, state) : null,
      ),
    finals: (job) =>
      eachMode<{ after: string }>(job, async (modeId, state) => {
        const windows = await closedWindows(job.platform.bucket, modeId, WINDOWS_PER_STEP, state.after);
        await fanOut(windows, async (window) => {
          const files = new FinalFiles(job.platform.bucket, modeId, window);
          await anonymise(files, (await files.window())!, job.memo.player);
        });
        state.after = windows.at(-1);
        return windows.length < WINDOWS_PER_STEP ? "done" : AGAIN;
      }),
    flush: (job) => flushLog(job, job.memo.deployment),
    compact: compactLog,
    archive: (job) => eachArchiveFile(job, (path) => rewriteFile(job, path)),
    records(job) {
      job.runner.forget(job.memo.player);
      return Promise.resolve("done");
    },
    outlast: (job) => outlastCaches(job),
  },
  result: ({ modes = [] }) => ({ modes: modes.length }),
};
