// Walks the teams of an open window, for the jobs that add them up again or check them.
import { SHARD } from "../../shared/limits.ts";
import type { OfBoard } from "../../shared/protocol/jobs.ts";
import { boardEnd, prefixOf, segmentOf } from "../../shared/ranking/prefix.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { successor } from "../../shared/reading/source.ts";
import { scanStored } from "../../shared/reading/window-scan.ts";
import { type Address, addressOf, boardId, boardKey } from "../../shared/rules/board-id.ts";
import { teamOfPlayer } from "../../shared/rules/ids.ts";
import { type Label, labelOf, parseLabel } from "../../shared/rules/label.ts";
import { activeRules, type Mode } from "../../shared/rules/mode.ts";
import { AGAIN, type Job, type Next, SOON } from "./job.ts";

/** Runs a step with the address of the window's shards. A window with none has nothing to do. */
export async function onShards(
  job: Job<OfBoard>,
  mode: Mode,
  step: (address: Address) => Promise<Next>,
): Promise<Next> {
  const board = boardId(mode, boardKey(mode.activeRules, job.memo.window, ""));
  const { generation, rebuilding } = await job.platform.coordinator(board).progress();
  if (rebuilding) return SOON;
  return generation === null ? "done" : step(addressOf(board, generation));
}

/** Gives `visit` the next teams that have a contribution or an entry, as their boards of contributions. One may come twice. */
export async function eachTeam(
  job: Job<OfBoard>,
  mode: Mode,
  visit: (address: Address, labels: Label[]) => Promise<void>,
): Promise<Next> {
  const rules = activeRules(mode);
  if (!rules.teams) return "done";
  return onShards(job, mode, async (address) => {
    // The window's whole board comes first, and has no teams.
    const cursor = job.cursor({ from: boardEnd("") });
    const entries = await scanStored(job.platform, mode, job.memo.window, cursor.from, SHARD.chunkBytes / 8);
    const last = entries.at(-1);
    if (!last) return "done";
    const labels = entries.flatMap(({ key }) => {
      const prefix = prefixOf(key);
      const { level, team, teams } = parseLabel(segmentOf(prefix));
      const id = teams ? teamOfPlayer(playerOf(rules, key.slice(prefix.length))) : team;
      return id === undefined ? [] : labelOf({ level, team: id });
    });
    if (labels.length > 0) await visit(address, [...new Set(labels)]);
    cursor.from = successor(last.key);
    return AGAIN;
  });
}
