import type { VNode } from "preact";
import type { Histogram, PlayerView } from "../../client/index.ts";
import { counted, type ScoreFormat } from "../common/format.ts";
import { binsOf } from "./bins.ts";

interface ChartProps {
  /** With at least one bucket. */
  histogram: Histogram;
  decimals: number;
  format: ScoreFormat;
  player: PlayerView | null | undefined;
}

export function HistogramChart({ histogram, decimals, format: score, player }: ChartProps): VNode {
  const { low, high, counts, indexOf } = binsOf(histogram, decimals);
  const [least, most] = [histogram.buckets[0]!.from, histogram.buckets.at(-1)!.to];
  const tallest = Math.max(...counts);
  const place = player ? indexOf(player.score) : undefined;
  const spread = `${counted(histogram.total, "player")}, with scores from ${score(least)} to ${score(most)}`;
  const share = `${(((place ?? 0) + 0.5) / counts.length) * 100}%`;

  return (
    <figure class="histogram" role="img" aria-label={player ? `${spread}. Marked at ${score(player.score)}.` : spread}>
      <div class="pin-track">
        {/* Shifted back by the same share of its own width, which keeps it inside at both ends. */}
        {player && (
          <span class="pin" style={{ left: share, translate: `-${share}` }}>
            {score(player.score)}
          </span>
        )}
      </div>
      <div class="bins">
        {counts.map((count, index) => (
          <div class={index === place ? "bin marked" : "bin"} title={`About ${counted(Math.round(count), "player")}`}>
            <i style={{ height: `${(count / tallest) * 100}%` }} />
          </div>
        ))}
      </div>
      <div class="axis">
        <span>
          {low > least && "≤ "}
          {score(low)}
        </span>
        <span>
          {high < most && "≥ "}
          {score(high)}
        </span>
      </div>
    </figure>
  );
}
