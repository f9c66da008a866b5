// How long changes took from being accepted to showing, by the histogram in /v1/metrics. It adds no load, and sees nothing of a
// score's wait to be accepted. A ledger stops the clock when it hears back, which is a call after the board has the change.
import { SECOND } from "../../shared/limits.ts";
import { failure } from "../support.ts";

/** By bound in milliseconds, ascending: the changes that took no longer. */
export type Deliveries = Map<number, number>;

export function deliveriesIn(metrics: string): Deliveries {
  const buckets = metrics.matchAll(/^rostrum_delivery_seconds_bucket\{le="(.+)"\} (\d+)$/gm);
  return new Map(
    buckets.map(([, bound, count]) => [
      bound === "+Inf" ? Infinity : Math.round(Number(bound) * SECOND),
      Number(count),
    ]),
  );
}

/** The least bound within which that share of the changes between the two readings showed. */
export function deliveredWithin(before: Deliveries, after: Deliveries, share: number): number {
  const within = (bound: number): number => after.get(bound)! - before.get(bound)!;
  if (!(within(Infinity) > 0)) throw failure("The metrics count no delivery.");
  return after.keys().find((bound) => within(bound) >= share * within(Infinity))!;
}
