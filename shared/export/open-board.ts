// An open board with each player on it exactly once, as they stood at some moment during the export.
//
// Walking the shards cannot give that: a player who moves from ahead of the walk to behind it is missed. But a move
// reaches one shard as one change, so a board within one shard is read there, in one call. A larger one comes from
// the ledgers, which hold each player once whatever their score, and is sorted here. So do all of a window's boards together.
import { EXPORT, SECOND } from "../limits.ts";
import { Problem } from "../problem.ts";
import { everyLedger } from "../protocol/fan-out.ts";
import type { After, LedgerApi } from "../protocol/ledger.ts";
import type { Platform, Remote } from "../protocol/platform.ts";
import { type Entry, unpackEntries } from "../ranking/records.ts";
import type { BoardKind } from "../reading/board-walk.ts";
import { withoutRepeats } from "../reading/entries.ts";
import { type BoardAddress, LiveBoard } from "../reading/live-board.ts";
import type { Ranking, Source } from "../reading/source.ts";
import type { Label } from "../rules/label.ts";
import { ledgerIndexes } from "../rules/ledger-map.ts";
import { type Deployment, type Mode, refOf } from "../rules/mode.ts";
import { windowState } from "../rules/window-state.ts";
import type { Run } from "./runs.ts";
import { Scratch } from "./scratch.ts";
import { Sorter } from "./sorter.ts";
import { storedEntries, storedRuns } from "./stored-keys.ts";

interface Context {
  platform: Platform;
  mode: Mode;
  board: LiveBoard;
  scratch: Scratch;
  /** Made to ledgers so far. */
  calls: number;
}

/** One step of reading a ledger. */
type Scan = (ledger: Remote<LedgerApi>, after: string) => Promise<{ entries: Entry[]; after: After }>;

function tryAgain(why: string): Problem {
  return new Problem(503, "board_unavailable", `${why}: ask again`, 5);
}

async function currentLedgers({ platform, mode }: Context): Promise<Deployment & { splitting: boolean }> {
  return { epoch: mode.epoch, ...(await platform.registry.ledgers()) };
}

/** Whether `before` has listed every ledger all along. A split takes players, and their parked changes, to a new one. */
async function wereAll(context: Context, before: Deployment): Promise<boolean> {
  const after = await currentLedgers(context);
  return !after.splitting && ledgerIndexes(after).length === ledgerIndexes(before).length;
}

/** Whether every change accepted so far reaches the board soon. Until then, half of a move may be parked. */
async function catchUp(context: Context): Promise<boolean> {
  const { platform, board } = context;
  const start = platform.now();
  const ledgers = await currentLedgers(context);
  const delivered = await everyLedger(platform, ledgers, async (ledger) => {
    // Each call waits a while in the ledger before it says no.
    while (platform.now() < start + EXPORT.deliveryMs) {
      context.calls++;
      if (await ledger.delivered(start, `${board.id}#`)) return true;
    }
    return false;
  });
  return !delivered.includes(false) && wereAll(context, ledgers);
}

/** Undefined if no one shard can give the whole board. */
async function fromShard(context: Context): Promise<Sorter | undefined> {
  const { board } = context;
  const isInOneShard = ({ map, stale }: Source): boolean => map.ranges.length <= 1 && !stale;
  if (!(await board.read((source) => Promise.resolve(isInOneShard(source)))) || !(await catchUp(context)))
    return undefined;
  const entries = await board.read(async (source): Promise<Entry[] | undefined> => {
    if (!isInOneShard(source)) return undefined;
    if (source.map.ranges.length === 0) return [];
    const slice = await source.slice(0, { at: 0, before: 0, after: 2 ** 31, maxBytes: EXPORT.shardBytes });
    const found = unpackEntries(slice.entries);
    return found.length === slice.count ? found : undefined;
  });
  if (!entries) return undefined;
  const sorter = new Sorter(context.scratch);
  await sorter.add(withoutRepeats(board.ranking.rules, entries));
  return sorter;
}

function checkSize({ calls, scratch }: Context, sorter: Sorter): void {
  const tooLarge = (why: string): Problem => new Problem(409, "export_too_large", `${why}: page through /top`);
  if (sorter.bytes > EXPORT.bytes) throw tooLarge(`an open board is exported up to ${EXPORT.bytes} bytes of entries`);
  // Each file is written once and read once.
  if (calls + 2 * scratch.files > EXPORT.calls)
    throw tooLarge(`the mode has more players than an export of an open board can read in ${EXPORT.calls} calls`);
}

async function scanLedgers(context: Context, ledgers: Deployment, scan: Scan): Promise<Sorter> {
  const sorter = new Sorter(context.scratch);
  await everyLedger(context.platform, ledgers, async (ledger) => {
    for (let after: string | null = ""; after !== null;) {
      context.calls++;
      checkSize(context, sorter);
      const step = await scan(ledger, after);
      await sorter.add(step.entries);
      after = step.after;
    }
  });
  checkSize(context, sorter);
  return sorter;
}

/** A ledger that splits during a scan takes players out of its way, so that scan is thrown away. */
async function fromLedgers(context: Context, scan: Scan): Promise<Sorter> {
  for (let tries = 0; tries < EXPORT.scanTries && context.calls < EXPORT.rescanCalls; tries++) {
    if (tries > 0) await context.platform.sleep(SECOND);
    const before = await currentLedgers(context);
    if (before.splitting) continue;
    const sorter = await scanLedgers(context, before, scan);
    if (await wereAll(context, before)) return sorter;
  }
  throw tryAgain("a ledger is splitting");
}

/** Objects let go of a board once it has been closed, deleted or moved to others, and it would look short. */
async function checkStillOpen({ platform, board }: Context, address: BoardAddress): Promise<void> {
  const mode = await platform.registry.modeById(address.mode.id);
  const isOpen = mode && !mode.deleted && windowState(mode, address.window) !== "closed";
  if (!isOpen || new LiveBoard(platform, { ...address, mode }).id !== board.id)
    throw tryAgain("the board was closed or replaced during the export");
}

async function* boardRuns(sorter: Sorter, label: Label): AsyncGenerator<Run, void> {
  let position = 0;
  for await (const block of sorter.sorted()) {
    const entries = unpackEntries(block);
    yield { label, entries, position, total: sorter.entries };
    position += entries.length;
  }
}

/** The first run comes only once everything has been read. */
async function* sortedRuns(
  platform: Platform,
  address: BoardAddress,
  read: (context: Context) => Promise<Sorter>,
  runsOf: (sorter: Sorter) => AsyncIterable<Run>,
): AsyncGenerator<Run, void> {
  // Without caches, since an old map may show as empty a board that has just had its first scores.
  const board = new LiveBoard(platform, address);
  const context: Context = { platform, mode: address.mode, board, scratch: new Scratch(platform), calls: 0 };
  try {
    const sorter = await read(context);
    await checkStillOpen(context, address);
    yield* runsOf(sorter);
  } finally {
    await context.scratch.delete();
  }
}

export function openBoardRuns(platform: Platform, address: BoardAddress): AsyncGenerator<Run, void> {
  const read = async (context: Context): Promise<Sorter> =>
    (await fromShard(context)) ??
    fromLedgers(context, async (ledger, from) => {
      const { entries, after } = await ledger.scanEntries(refOf(address.mode), context.board.key, from);
      return { entries: unpackEntries(entries), after };
    });
  return sortedRuns(platform, address, read, (sorter) => boardRuns(sorter, address.segment));
}

/** Every board of a kind in the address's window. */
export function openWindowRuns(
  platform: Platform,
  address: BoardAddress,
  kind: BoardKind,
  ranking: Ranking,
): AsyncGenerator<Run, void> {
  const scan: Scan = async (ledger, from) => {
    const { players, after } = await ledger.scanWindow(refOf(address.mode), address.window, from);
    return { entries: storedEntries(players, kind, ranking), after };
  };
  return sortedRuns(platform, address, (context) => fromLedgers(context, scan), storedRuns);
}
