import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../shared/limits.ts";

/**
 * An open loop: call i starts at i / rate, whatever has become of the others, and is timed from that scheduled
 * start, so a stall counts against every call that it delays. Returns milliseconds; a failed call takes for ever.
 */
export async function paced(rate: number, calls: number, call: (i: number) => Promise<boolean>): Promise<number[]> {
  const start = performance.now();
  const timings: Promise<number>[] = [];
  for (let i = 0; i < calls; i++) {
    const due = start + (i * SECOND) / rate;
    for (let early; (early = due - performance.now()) > 0;) await sleep(early);
    timings.push(
      call(i).then(
        (succeeded) => (succeeded ? performance.now() - due : Infinity),
        () => Infinity,
      ),
    );
  }
  return Promise.all(timings);
}
