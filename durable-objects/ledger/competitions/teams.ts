// The owner's side of a team. A team's record has no scores: its standings are set whole, from totals that the
// consumer has read from the boards of contributions.
import type { TeamTotal } from "../../../shared/protocol/competitions.ts";
import { teamPlayer } from "../../../shared/rules/ids.ts";
import type { ModeRef } from "../../../shared/rules/mode.ts";
import type { Standing } from "../../../shared/rules/standing.ts";
import type { Transaction } from "../transaction.ts";
import { teamMetadata } from "../../../shared/teams/entries.ts";

/** The stamp takes the place of a match. */
function standingOf({ stamp, standing }: TeamTotal): Standing {
  const { columns = [], achievedAt = 0, members = 0 } = standing ?? {};
  const metadata = teamMetadata(members);
  return { columns, achievedAt, endedAt: achievedAt, match: stamp, metadata, scored: true };
}

/** A team that is not ranked keeps its stamp as a baseline, so that a late total cannot bring it back. */
export function setTeams(tx: Transaction, ref: ModeRef, totals: TeamTotal[]): void {
  const mode = tx.stores.modes.get(ref.id);
  // The mode has been deleted.
  if (!mode || mode.version < ref.version) return;
  tx.load(
    mode,
    totals.map(({ team }) => teamPlayer(team)),
  );
  for (const total of totals) {
    const { board, team, stamp } = total;
    const record = tx.record(mode, teamPlayer(team)).open([board]);
    const { standings, baselines } = record.data;
    if (!record.takesChanges(board) || stamp <= ((standings.get(board) ?? baselines.get(board))?.match ?? "")) continue;
    const [into, from] = total.standing ? [standings, baselines] : [baselines, standings];
    into.set(board, standingOf(total));
    from.delete(board);
    record.state = "changed";
  }
}
