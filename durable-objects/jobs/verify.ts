// Compares a window's boards with the ledgers both ways, by stored key. Under live writes the two differ all the
// time, so a key counts only if the ledger says the same of it before and after its changes are delivered.
import type { Bytes } from "../../shared/bytes.ts";
import { itemAt, sum, zip } from "../../shared/collections.ts";
import { SECOND, SHARD } from "../../shared/limits.ts";
import { fanOut, ledgerAt } from "../../shared/protocol/fan-out.ts";
import type { LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Platform, Remote } from "../../shared/protocol/platform.ts";
import { segmentPrefix } from "../../shared/ranking/prefix.ts";
import { RangeMap } from "../../shared/ranking/range-map.ts";
import { unpackChanges, unpackEntries } from "../../shared/ranking/records.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { LiveWindow } from "../../shared/reading/live-window.ts";
import { askRanges, successor } from "../../shared/reading/source.ts";
import { scanStored } from "../../shared/reading/window-scan.ts";
import { type BoardId, boardId, type BoardKey, boardKey } from "../../shared/rules/board-id.ts";
import { parseLabel } from "../../shared/rules/label.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { activeRules, type Mode, refOf } from "../../shared/rules/mode.ts";
import { boardOfKey } from "../../shared/rules/places.ts";
import { checkOpen } from "../../shared/rules/window-state.ts";
import { AGAIN, type Job, type JobKind, type Next, SOON } from "./job.ts";
import { drainBoards, eachLedger, modeOf } from "./phases.ts";
import { findSuspects, judgeSuspects, type TeamsMemo } from "./verify-teams.ts";

export interface VerifyMemo extends TeamsMemo {
  checked?: number;
}

/** Each try waits a quarter of a second in the ledger. */
const DELIVERY_TRIES = 20;

interface Subject {
  platform: Platform;
  mode: Mode;
  /** The window's own board, and the coordinator that is named for it. */
  host: BoardKey;
  id: BoardId;
  /** What the keys to compare begin with: nothing, unless the request names a segment. */
  scope: Bytes;
}

async function subjectOf(job: Job<VerifyMemo>): Promise<Subject> {
  const mode = await modeOf(job);
  const { window, segment: label } = job.memo;
  checkOpen(mode, window);
  const host = boardKey(mode.activeRules, window, "");
  const scope = parseLabel(label).segment === undefined ? "" : segmentPrefix(label);
  return { platform: job.platform, mode, host, id: boardId(mode, host), scope };
}

/** Each key's value, or null where the shards lack it. */
function shownValues({ platform, id }: Subject, keys: Bytes[]): Promise<(Bytes | null)[]> {
  const live = new LiveWindow(platform, id);
  return live.read(async ({ value: { shards } }) => {
    if (shards.length === 0) return keys.map(() => null);
    return askRanges(
      new RangeMap(shards),
      keys,
      (key) => key,
      (index, inside) => live.call(itemAt(shards, index).id, (shard) => shard.valuesOf(inside)),
    );
  });
}

/** How many of one ledger's keys the shards have wrong, among those for which `counts` the ledger's value. */
async function confirmed(
  subject: Subject,
  ledger: Remote<LedgerApi>,
  keys: Bytes[],
  counts: (value: Bytes | null) => boolean,
): Promise<number> {
  if (keys.length === 0) return 0;
  const { mode, host, id } = subject;
  const first = await ledger.stateOf(refOf(mode), host, keys);
  for (let tries = 1; !(await ledger.delivered(first.mark, `${id}#`)); tries++) {
    if (tries === DELIVERY_TRIES) throw new Error("changes are waiting to reach the board");
  }
  const shown = await shownValues(subject, keys);
  const second = await ledger.stateOf(refOf(mode), host, keys);
  return zip(unpackChanges(first.changes), unpackChanges(second.changes)).filter(
    ([{ value }, after], i) => counts(value) && value === after.value && value !== shown[i],
  ).length;
}

/** A step's findings are kept only if the window was sound throughout: throwing discards them. */
async function judge(job: Job<VerifyMemo>, step: (subject: Subject, entries: number) => Promise<Next>): Promise<Next> {
  const subject = await subjectOf(job);
  // Until the upgrade has cleared the mark, the window's shards may lack its segments' older entries.
  if (subject.mode.separateSegments) return SECOND;
  const coordinator = job.platform.coordinator(subject.id);
  const before = await coordinator.progress();
  if (before.rebuilding) return SOON;
  const next = await step(subject, before.entries);
  const after = await coordinator.progress();
  if (after.rebuilding || after.generation !== before.generation) throw new Error("the board is being rebuilt");
  return next;
}

function findMissing(job: Job<VerifyMemo>, subject: Subject): Promise<Next> {
  const { mode, host, scope } = subject;
  return eachLedger(job, mode, "", async (ledger, after) => {
    const scan = await ledger.scanEntries(refOf(mode), host, after, true);
    const entries = unpackEntries(scan.entries).filter(({ key }) => key.startsWith(scope));
    const shown = await shownValues(
      subject,
      entries.map(({ key }) => key),
    );
    const suspects = entries.filter(({ value }, i) => value !== shown[i]).map(({ key }) => key);
    const missing = await confirmed(subject, ledger, suspects, (value) => value !== null);
    job.memo.missing = (job.memo.missing ?? 0) + missing;
    job.memo.checked = (job.memo.checked ?? 0) + entries.length;
    return scan.after;
  });
}

async function findExtra(job: Job<VerifyMemo>, subject: Subject, total: number): Promise<Next> {
  const { platform, mode, host, scope } = subject;
  const cursor = job.cursor({ from: scope, seen: 0 });
  const entries = await scanStored(platform, mode, job.memo.window, cursor.from, SHARD.chunkBytes / 8);
  const all = entries.map(({ key }) => key).filter((key) => key.startsWith(scope));
  const last = all.at(-1);
  if (last === undefined) return "done";
  const rules = activeRules(mode);
  const byLedger = Map.groupBy(all, (key) => ledgerOf(playerOf(rules, boardOfKey(host, key).key), mode));
  const found = await fanOut(byLedger, async ([index, keys]) => {
    const ledger = ledgerAt(platform, mode, index);
    const states = unpackChanges((await ledger.stateOf(refOf(mode), host, keys)).changes);
    const suspects = states.filter(({ value }) => value === null).map(({ key }) => key);
    return confirmed(subject, ledger, suspects, (value) => value === null);
  });
  job.memo.extra = (job.memo.extra ?? 0) + sum(found, (count) => count);
  cursor.from = successor(last);
  cursor.seen += all.length;
  job.progress(cursor.seen / Math.max(1, total));
  return AGAIN;
}

async function deliver(job: Job<VerifyMemo>): Promise<Next> {
  const { mode, id } = await subjectOf(job);
  return drainBoards(job, mode, `${id}#`);
}

export const verify: JobKind<VerifyMemo> = {
  phases: {
    deliver,
    missing: (job) => judge(job, (subject) => findMissing(job, subject)),
    extraKeys: (job) => judge(job, (subject, total) => findExtra(job, subject, total)),
    teams: (job) => judge(job, ({ mode }) => findSuspects(job, mode)),
    deliverTotals: deliver,
    totals: (job) => judge(job, ({ mode }) => judgeSuspects(job, mode)),
  },
  skips({ segment, suspects }, phase) {
    if (phase === "teams") return parseLabel(segment).segment !== undefined;
    return (phase === "deliverTotals" || phase === "totals") && !suspects?.length;
  },
  // The cursor of `extra` held a key without its board's prefix.
  formerPhases: { extra: "extraKeys" },
  result: ({ checked = 0, missing = 0, extra = 0 }) => ({ differences: missing + extra, missing, extra, checked }),
};
