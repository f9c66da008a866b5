// Writes a closing window's player index, from each ledger's standings.
import { FinalFiles, type FinalPlayer } from "../../shared/archive/final-files.ts";
import { PlayerIndex } from "../../shared/archive/player-index.ts";
import { type Bytes, edgeBetween, utf8 } from "../../shared/bytes.ts";
import { runsOf, sum } from "../../shared/collections.ts";
import { ARCHIVE, JOB } from "../../shared/limits.ts";
import type { Among, LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import { type Mode, refOf } from "../../shared/rules/mode.ts";
import { eachEntrant } from "./entrants.ts";
import type { Job, Next } from "./job.ts";
import { editionOf } from "../../shared/rules/editions.ts";

const SCANS_PER_STEP = 16;

interface Indexing {
  /** Where the ledger's scan goes on, and the edges of the files so far. */
  after: string;
  edges: Bytes[];
  /** The last player written. */
  last?: string;
}

async function indexLedger(
  playerIndex: PlayerIndex,
  mode: Mode,
  window: string,
  among: (after: string) => Among,
  [ledger, index]: [Remote<LedgerApi>, number],
  state: Indexing,
): Promise<Indexing | null> {
  const size = (player: FinalPlayer): number => JSON.stringify(player).length;
  const players: FinalPlayer[] = [];
  let after: string | null = state.after;
  for (let scans = 0, bytes = 0; after !== null && scans < SCANS_PER_STEP && bytes < ARCHIVE.indexBytes; scans++) {
    const scan = await ledger.scanWindow(refOf(mode), window, after, among(after));
    players.push(...scan.players);
    bytes += sum(scan.players, size);
    after = scan.after;
  }
  const edges = [...state.edges];
  let { last } = state;
  for (const run of runsOf(players, ARCHIVE.indexBytes, size)) {
    await playerIndex.write(playerIndex.path(index, edges.length), run);
    edges.push(last === undefined ? "" : edgeBetween(utf8(last), utf8(run[0]!.player)));
    last = run.at(-1)!.player;
  }
  if (after !== null) return { after, edges, last };
  if (edges.length > 1) await playerIndex.writeEdges(index, edges);
  return null;
}

export function indexPlayers(
  job: Job<{ window: string; entries?: number; fenced?: number }>,
  mode: Mode,
): Promise<Next> {
  const { window, entries = 0, fenced } = job.memo;
  const playerIndex = new PlayerIndex(new FinalFiles(job.platform.bucket, mode.id, editionOf(mode, window)));
  // Under version 0.1.0 a ledger noted no unban during a closing, and its list of bans had gaps, which a recovery fills.
  const areLedgersComplete = fenced !== undefined && !job.runner.isRecovering();
  const boards = areLedgersComplete && entries <= JOB.entrants ? { windows: [window] } : undefined;
  return eachEntrant<Indexing>(
    job,
    mode,
    () => Promise.resolve(boards),
    { after: "", edges: [] },
    (ledger, state, among, index) => indexLedger(playerIndex, mode, window, among, [ledger, index], state),
  );
}
