// Emptying a level. Its earlier scores stop counting in the windows that are open, and closed ones keep their history.
import type { LevelCleared } from "../../../shared/protocol/events.ts";
import type { After } from "../../../shared/protocol/ledger.ts";
import { type BoardKey, segmentIn } from "../../../shared/rules/board-id.ts";
import { levelLabel } from "../../../shared/rules/label.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import { boardState } from "../../../shared/rules/window-state.ts";
import type { PlayerRecord } from "../record.ts";
import type { Transaction } from "../transaction.ts";

function clearRecord(record: PlayerRecord, level: string): void {
  const { mode, data } = record.openLevel(level);
  const prefix = levelLabel(level);
  const isCleared = (board: BoardKey): boolean =>
    segmentIn(board).startsWith(prefix) && boardState(mode, board) === "open";
  if (![...data.standings.keys(), ...data.baselines.keys()].some(isCleared)) return;
  // No score is forgotten while a level is being emptied, so these baselines hold only earlier ones.
  for (const standings of [data.standings, data.baselines])
    for (const board of standings.keys()) if (isCleared(board)) standings.delete(board);
  for (const rules of record.liveRules())
    for (const [board, standing] of record.recount(rules, isCleared)) data.standings.set(board, standing);
  record.state = "changed";
}

/** One bounded step. Teams are left alone, since their totals follow the contributions. */
export function clearSome(tx: Transaction, mode: Mode, level: string, at: number, from: string): After {
  const { cleared } = tx.stores;
  const { closing, closed, horizon, held } = mode;
  const event: LevelCleared = {
    type: "cleared",
    at,
    mode: mode.id,
    level,
    windows: { closing, closed, horizon, held },
  };
  const isDone = cleared.isDone(event);
  if (isDone) return null;
  if (isDone === undefined) {
    cleared.save(event, false);
    tx.log(event);
  }
  const { records, after } = tx.scan(mode, from, "row");
  for (const record of records) if (!record.isTeam) clearRecord(record, level);
  if (after === null) cleared.save(event, true);
  return after;
}
