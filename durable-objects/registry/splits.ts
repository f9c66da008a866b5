// How the deployment's record follows a ledger's split. The record shows a split that is half done, so no lost job can lose it.
import type { DeploymentRecord, SplitRequest, SplitStage } from "../../shared/protocol/registry.ts";

/** Undefined if the split is not to be made, or is over. A late repeat of an earlier stage changes nothing. */
export function withSplit(
  deployment: DeploymentRecord,
  { epoch, parent, child, cause }: SplitRequest,
  stage: SplitStage,
): DeploymentRecord | undefined {
  const { split, splits = [] } = deployment;
  if (deployment.epoch !== epoch || deployment.restoring) return undefined;
  if (!split)
    return stage === "begun" && !splits.includes(child)
      ? { ...deployment, split: { epoch, parent, child, cause } }
      : undefined;
  if (split.child !== child) return undefined;
  if (stage === "over") return { ...deployment, split: undefined };
  if (stage === "begun" || splits.includes(child)) return deployment;
  if (stage === "cutting") return { ...deployment, split: { ...split, isCutting: true } };
  return { ...deployment, splits: [...splits, child].sort((a, b) => a - b), split: { ...split, isCutting: undefined } };
}
