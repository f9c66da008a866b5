// The refusals that both the registry and its callers give.
import { LEDGER } from "../limits.ts";
import { Problem } from "../problem.ts";

export function checkPartitions(configured: number): void {
  if (Number.isInteger(configured) && configured >= 1 && configured <= LEDGER.partitions) return;
  throw new Problem(
    503,
    "misconfigured",
    `LEDGER_PARTITIONS must be a whole number from 1 to ${LEDGER.partitions}`,
    60,
  );
}

export function notEmpty(): Problem {
  return new Problem(409, "not_empty", "only an empty deployment, or one that has lost storage, can be restored");
}

export function seasonInUse(key: string): Problem {
  return new Problem(409, "season_in_use", `season ${key} has scores, so it cannot be removed`);
}

export function restoreNeeded(): Problem {
  const detail =
    "the bucket holds an archive that this deployment does not know: POST /v1/restore, or bind an empty bucket";
  return new Problem(503, "restore_needed", detail, 60);
}

export function restoring(): Problem {
  return new Problem(503, "restoring", "a restore is rebuilding this deployment", 10);
}

/** The caller has named a ledger or a board from before a restore. */
export function replaced(): Problem {
  return new Problem(503, "restoring", "a restore has replaced the deployment; send this again", 1);
}

export function ledgerLost(index: number): Problem {
  return new Problem(503, "ledger_lost", `ledger ${index} has lost its storage: POST /v1/restore`, 60);
}

/** Whether the refusal shows that what a caller has cached of the deployment is, or will be, out of date. */
export function isDeploymentOver(error: unknown): boolean {
  return error instanceof Problem && ["restore_needed", "restoring"].includes(error.refusal.code);
}

/** A split has given the player to a ledger that cannot take the call yet, or that the caller does not know of. */
export function playerMoved(): Problem {
  return new Problem(503, "unavailable", "the player is moving to a new ledger; send this again", 1);
}
