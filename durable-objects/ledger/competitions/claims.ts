// A reward is claimed once: the player's ledger keeps the first claim, and answers only when a restore would keep it too.
import { Problem } from "../../../shared/problem.ts";
import type { Claim } from "../../../shared/protocol/competitions.ts";
import { scoreId } from "../../../shared/rules/ids.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import { write } from "../delivery/sending.ts";
import type { Parts } from "../parts.ts";
import { erasedClaim } from "../store/tombstones.ts";
import type { Transaction } from "../transaction.ts";

/** A log file that is being written may end before the commit, and a backlog takes several. */
const LOG_WRITES = 3;

function takeClaim(tx: Transaction, mode: Mode, player: string, claim: Claim): Claim {
  const { claims, tombstones } = tx.stores;
  const { window, level } = claim;
  const [first] = claims.find(mode.id, [player], [window], level ?? "");
  if (first) return first[1];
  // An erasure reaches the closed boards after the ledger, so for a while they still offer the reward.
  if (tombstones.erasedAt(...erasedClaim(player, mode.id, scoreId(level, window))) !== undefined)
    throw new Problem(409, "already_claimed", "this reward was claimed before the player was erased");
  // So does a ban.
  const record = tx.record(mode, player);
  if (record.isBanned) throw new Problem(404, "no_reward", "this player is banned, and has no reward");
  claims.save(mode.id, player, claim);
  tx.log({ type: "claim", ...tx.eventOf(record), claim });
  return claim;
}

export async function claimOnce(parts: Parts, mode: Mode, player: string, claim: Claim): Promise<Claim> {
  const first = write(parts, (tx) => takeClaim(tx, mode, player, claim));
  const { lastId, cursors } = parts.ring;
  for (let writes = 0; cursors.archived < lastId; writes++) {
    if (writes === LOG_WRITES)
      throw new Problem(503, "unavailable", "the claim has yet to reach the archive; send it again", 1);
    await parts.log.write();
  }
  return first;
}
