// Emptying a level. Its earlier scores stop counting in the windows that are open, and closed ones keep their history.
import { assert } from "../../../shared/problem.ts";
import type { LevelCleared } from "../../../shared/protocol/events.ts";
import type { After, Among } from "../../../shared/protocol/ledger.ts";
import { type BoardKey, segmentIn } from "../../../shared/rules/board-id.ts";
import { levelLabel } from "../../../shared/rules/label.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import { boardState } from "../../../shared/rules/window-state.ts";
import type { PlayerRecord } from "../record.ts";
import type { Transaction } from "../transaction.ts";

function clearRecord(record: PlayerRecord, level: string): void {
  const { mode, data, remembered } = record.openLevel(level);
  const prefix = levelLabel(level);
  const isCleared = (board: BoardKey): boolean =>
    segmentIn(board).startsWith(prefix) && boardState(mode, board) === "open";
  if (![...data.standings.keys(), ...data.baselines.keys()].some(isCleared)) return;
  // No score is forgotten while a level is being emptied, so these baselines hold only earlier ones.
  for (const standings of [data.standings, data.baselines])
    for (const board of standings.keys()) if (isCleared(board)) standings.delete(board);
  for (const rules of record.liveRules())
    for (const [board, standing] of record.recount(rules, isCleared, remembered.onLevel(level)))
      data.standings.set(board, standing);
  record.state = "changed";
  record.isCleared = true;
}

export function beginClearing(tx: Transaction, mode: Mode, level: string, at: number): void {
  const { cleared } = tx.stores;
  if (cleared.isDone(mode.id, level, at) !== undefined) return;
  const { closing, closed, horizon, held } = mode;
  const event: LevelCleared = {
    type: "cleared",
    at,
    mode: mode.id,
    level,
    windows: { closing, closed, horizon, held },
  };
  cleared.save(event, false);
  tx.log(event);
}

/** One bounded step. Teams are left alone, since their totals follow the contributions. */
export function clearSome(tx: Transaction, mode: Mode, level: string, at: number, from: string, among: Among): After {
  const { cleared, players } = tx.stores;
  const isDone = cleared.isDone(mode.id, level, at);
  assert(isDone !== undefined, "every ledger begins before any takes a step");
  if (isDone) return null;
  const { records, after } = tx.scan(mode, from, "row", among);
  for (const record of records) if (!record.isTeam) clearRecord(record, level);
  if (after !== null) return after;
  cleared.finish(mode.id, level, at);
  if (mode.closing.length === 0 && cleared.underWay(mode).length === 0) players.forgetMoved(mode.id);
  return null;
}
