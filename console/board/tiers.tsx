// What it takes to be in each tier. The bounds come from the mode's settings: the API's `cutoff` is only the score of
// the tier's last entry, which may be far better than the tier asks for.
import type { VNode } from "preact";
import type { BoardSummary, Mode, Tier } from "../../client/index.ts";
import { capitalise, formatNumber, formatUnrounded } from "../common/format.ts";
import { TierBadge } from "./entries.tsx";

/** Such as "Top 10 and from 1,000". */
function boundsOf({ top, top_percent, score }: Tier, { order, decimals }: Mode): string {
  const bounds = [
    top !== undefined && `top ${formatNumber(top)}`,
    top_percent !== undefined && `top ${formatUnrounded(top_percent)}%`,
    score !== undefined && `${order === "desc" ? "from" : "up to"} ${formatUnrounded(score, decimals)}`,
  ].filter((bound) => bound !== false);
  return capitalise(bounds.join(" and ") || "everyone else");
}

export function Tiers({ mode, summary }: { mode: Mode; summary: BoardSummary }): VNode | null {
  if (summary.tiers.length === 0) return null;
  const isOpen = summary.state === "open";
  return (
    <section class="card" aria-label="Tiers">
      <dl class="cutoffs">
        {summary.tiers.map(({ name, cutoff }) => {
          // A closed board keeps the tiers that it closed with, so today's bounds say nothing about it.
          const tier = isOpen ? mode.tiers.find((one) => one.name === name) : undefined;
          return (
            <div key={name}>
              <dt>
                <TierBadge name={name} />
              </dt>
              {tier && <dd>{boundsOf(tier, mode)}</dd>}
              <dd>
                <small>
                  {cutoff === null
                    ? `Nobody${isOpen ? " yet" : ""}`
                    : `Worst score: ${formatNumber(cutoff, mode.decimals)}`}
                </small>
              </dd>
            </div>
          );
        })}
      </dl>
    </section>
  );
}
