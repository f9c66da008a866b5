import type { LedgerStatus } from "../durable-objects/ledger/engine.ts";
import { checkPartitions } from "../durable-objects/registry/registry.ts";
import { everyLedger } from "../durable-objects/runtime/fan-out.ts";
import type { Platform } from "../durable-objects/runtime/platform.ts";
import { sum } from "../shared/collections.ts";
import type { Deployment } from "../shared/mode.ts";
import type * as replies from "../shared/schemas/replies.ts";

export interface Health {
  deployment: (Deployment & { restoring?: boolean }) | null;
  ledgers: LedgerStatus[];
  jobs: { all: number; corrections: number; failing: number };
  unsavedSettings: number;
}

/** Jobs are asked last: a correction passes from a ledger to them, and must be seen in one or the other. */
export async function healthOf(platform: Platform): Promise<Health> {
  const deployment = await platform.registry.deployment();
  checkPartitions(deployment?.partitions, platform.partitions);
  const ledgers = deployment ? await everyLedger(platform, deployment, (ledger) => ledger.status()) : [];
  const [jobs, unsavedSettings] = await Promise.all([platform.jobs.unfinished(), platform.registry.unsaved()]);
  return { deployment, ledgers: ledgers.filter((status) => status !== null), jobs, unsavedSettings };
}

export function statusOf({ deployment, ledgers, jobs, unsavedSettings }: Health): replies.Status {
  return {
    pending: sum(ledgers, ({ pending }) => pending) + jobs.corrections,
    lag_ms: Math.max(0, ...ledgers.map(({ lagMs }) => lagMs)),
    unarchived: sum(ledgers, ({ unarchived }) => unarchived) + unsavedSettings,
    parked: sum(ledgers, ({ parked }) => parked),
    jobs_running: jobs.all,
    jobs_failing: jobs.failing,
    partitions: deployment?.partitions ?? null,
    restoring: deployment?.restoring === true,
  };
}
