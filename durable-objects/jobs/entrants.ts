// Ledgers have no index by window or level, since it would add a written row to most scores. The boards are one, though:
// if they are small, a job reads the ids off them, and each ledger then looks at those players and not at all of the mode's.
import { LRUCache } from "lru-cache";
import { type Bytes, compareUtf8 } from "../../shared/bytes.ts";
import { firstWhere, sum } from "../../shared/collections.ts";
import { ARCHIVE, JOB, KIB, LEDGER } from "../../shared/limits.ts";
import type { Among, LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import { boardEnd, prefixOf } from "../../shared/ranking/prefix.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { successor } from "../../shared/reading/source.ts";
import { scanStored } from "../../shared/reading/window-scan.ts";
import { ledgerOf } from "../../shared/rules/ledger-map.ts";
import { activeRules, type Mode } from "../../shared/rules/mode.ts";
import type { EntrantLists, Job, Next } from "./job.ts";
import { eachLedger } from "./phases.ts";

/** Scans start at this size and double, since the last one reads on past the end of a board. */
const FIRST_SCAN_BYTES = KIB;

/** What a list's memory grows by for each id, besides its characters. */
const ID_BYTES = 40;

/** Some open windows' boards: all of them, or in each the one with this prefix. */
export interface Boards {
  windows: string[];
  prefix?: Bytes;
}

export function newEntrantLists(): EntrantLists {
  const bytesOf = (players: string[]): number => sum(players, (player) => ID_BYTES + player.length);
  return new LRUCache({ maxSize: JOB.entrantBytes, sizeCalculation: (lists) => 1 + sum(lists.values(), bytesOf) });
}

/** Undefined if there are too many. */
async function playersOn(job: Job<unknown>, mode: Mode, { windows, prefix }: Boards): Promise<string[] | undefined> {
  const [players, rules] = [new Set<string>(), activeRules(mode)];
  let scans = 0;
  for (const window of windows) {
    let from: Bytes | undefined = prefix ?? "";
    for (let bytes = FIRST_SCAN_BYTES; from !== undefined; bytes = Math.min(2 * bytes, ARCHIVE.chunkBytes)) {
      if (++scans > JOB.entrantScans) return undefined;
      const entries = await scanStored(job.platform, mode, window, from, bytes);
      const wanted = prefix === undefined ? entries : entries.filter(({ key }) => key < boardEnd(prefix));
      const found = wanted.map(({ key }) => playerOf(rules, key.slice(prefixOf(key).length)));
      // Copies, since a slice would keep the whole scan that it was cut from.
      for (const player of structuredClone(found)) players.add(player);
      if (players.size > JOB.entrants) return undefined;
      const last = wanted[entries.length - 1];
      from = last && successor(last.key);
    }
  }
  return [...players];
}

/**
 * As `eachLedger`, for a job that needs only the players on some boards, whose changes must have been delivered.
 * A ledger adds those whom the boards may lack: see `PlayerStore.playersAfter`. With no boards, or once its list has
 * left memory, the job looks at everyone who is left, which gives the same result.
 */
export async function eachEntrant<State>(
  job: Job<unknown>,
  mode: Mode,
  boards: () => Promise<Boards | undefined>,
  initial: State,
  step: (
    ledger: Remote<LedgerApi>,
    state: State,
    among: (after: string) => Among,
    index: number,
  ) => Promise<State | null>,
): Promise<Next> {
  const { entrants } = job.runner;
  const cursor = job.cursor({ hasLooked: false });
  if (!cursor.hasLooked) {
    const wanted = await boards();
    const players = wanted && (await playersOn(job, mode, wanted));
    const map = await job.platform.registry.ledgers();
    entrants.set(job.id, players && Map.groupBy(players.sort(compareUtf8), (player) => ledgerOf(player, map)));
    cursor.hasLooked = true;
  }
  const lists = entrants.get(job.id);
  const next = await eachLedger(job, mode, initial, (ledger, state, index) =>
    step(ledger, state, (after) => lists && nextOf(lists.get(index) ?? [], after), index),
  );
  if (next === "done") entrants.delete(job.id);
  return next;
}

function nextOf(players: string[], after: string): string[] {
  const next = firstWhere(players, (player) => compareUtf8(player, after) > 0);
  return players.slice(next, next + LEDGER.scanRows);
}
