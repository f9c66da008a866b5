import { SECOND } from "../../shared/limits.ts";

/** How many of `bins` are expected to get at least one of `balls`. */
export function binsHit(balls: number, bins: number): number {
  return balls <= 1 ? balls : bins * (1 - (1 - 1 / bins) ** balls);
}

/** How often work runs if each event asks for it and it runs at most once in each `ms`. */
export function coalesced(events: number, ms: number): number {
  return (1 - Math.exp((-events * ms) / SECOND)) / (ms / SECOND);
}

/** As `coalesced`, in all of `places` that share the rate evenly. */
export function coalescedOver(places: number, rate: number, ms: number): number {
  return places * coalesced(rate / places, ms);
}

/** The chance of `count` or more random events, where `mean` are expected. */
export function atLeast(count: number, mean: number): number {
  let fewer = 0;
  for (let k = 0, exactly = Math.exp(-mean); k < count; exactly *= mean / ++k) fewer += exactly;
  return 1 - fewer;
}
