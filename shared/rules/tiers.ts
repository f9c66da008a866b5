import type { ModeSettings, Tier } from "./mode.ts";

/** How many positions from the top a tier's `top` and `top_percent` allow. */
export function seatsOf({ top, top_percent }: Tier, total: number): number {
  // In whole millionths, since 0.07 * 100 is not 7 in binary.
  const share = top_percent === undefined ? total : Math.floor((total * Math.round(top_percent * 1e4)) / 1e6);
  return Math.min(top ?? total, share);
}

/** The first tier whose bounds all hold. `position` starts at 0. */
export function tierOf(
  { tiers, order }: Pick<ModeSettings, "tiers" | "order">,
  entry: { position: number; score: number },
  total: number,
): string | undefined {
  return tiers.find(
    (tier) =>
      entry.position < seatsOf(tier, Math.max(total, entry.position + 1)) &&
      (tier.score === undefined || (order === "desc" ? entry.score >= tier.score : entry.score <= tier.score)),
  )?.name;
}
