import { mkdirSync, writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { join } from "node:path";
import { sum } from "../shared/collections.ts";
import type { Inspector } from "./systems/inspector.ts";

const SAMPLE_MICROS = 500;
const LISTED = 25;

/** By samples, not by time between them: the sampler rests while the runtime is outside JavaScript. */
function selfTimes({ nodes, samples = [] }: Profiler.Profile): [place: string, samples: number][] {
  const places = new Map(
    nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || "(anonymous)"}${url ? `  ${url.split("/").at(-1)}:${lineNumber + 1}` : ""}`,
    ]),
  );
  const byPlace = Map.groupBy(samples, (id) => places.get(id)!);
  return [...byPlace].map(([place, ids]): [string, number] => [place, ids.length]).sort((a, b) => b[1] - a[1]);
}

/** Writes `folder`/`row`.cpuprofile, which Chrome's DevTools open, and prints where the time went. */
export async function withProfile<T>(
  inspector: Inspector,
  folder: string,
  row: string,
  work: () => Promise<T>,
): Promise<T> {
  await inspector.call("Profiler.enable");
  await inspector.call("Profiler.setSamplingInterval", { interval: SAMPLE_MICROS });
  await inspector.call("Profiler.start");
  const result = await work();
  const { profile } = await inspector.call<Profiler.StopReturnType>("Profiler.stop");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${row}.cpuprofile`), JSON.stringify(profile));
  const times = selfTimes(profile);
  const total = sum(times, ([, samples]) => samples);
  console.error(`Self time in ${row}, of ${total} samples:`);
  for (const [place, samples] of times.slice(0, LISTED))
    console.error(`${((100 * samples) / total).toFixed(1).padStart(7)}%  ${place}`);
  return result;
}
