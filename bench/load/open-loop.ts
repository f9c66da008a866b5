import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SECOND } from "../../shared/limits.ts";
import { failure, scratch } from "../support.ts";
import { sign, type Target } from "./http.ts";
import { CONNECTIONS, GRACE_SECONDS } from "./wrk.ts";

/** For wrk to start its threads and connect. */
const LEAD_MS = SECOND;

export interface Scheduled {
  /** Milliseconds from the start. */
  due: number;
  path: string;
  /** Makes it a signed POST. */
  body?: string;
  /** Text that a good reply holds. */
  wanted: string;
}

/** Each stream has connections of its own. Returns each request's milliseconds, or Infinity if it failed. */
export async function runOpenLoop({ url, key }: Target, streams: Scheduled[][]): Promise<number[][]> {
  const folder = scratch();
  const lanes = streams.flatMap((requests, stream) =>
    [...Map.groupBy(requests.keys(), (i) => i % CONNECTIONS).values()].map((members) => ({ stream, members })),
  );
  for (const [lane, { stream, members }] of lanes.entries()) {
    const lines = members.map((i) => {
      const { due, wanted, path, body } = streams[stream]![i]!;
      return [due, wanted, path, body && sign(key, path, body), body].join("\t");
    });
    writeFileSync(join(folder, String(lane)), lines.join("\n"));
  }
  const seconds = Math.ceil(Math.max(...streams.map((requests) => requests.at(-1)?.due ?? 0)) / SECOND) + GRACE_SECONDS;
  const options = [`-t${lanes.length}`, `-c${lanes.length}`, `-d${seconds}s`, "-s", "paced.lua"];
  const wrk = spawn("wrk", [...options, url, "--", folder, String(Date.now() + LEAD_MS)], {
    cwd: import.meta.dirname,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const results = streams.map((): number[] => []);
  let left = lanes.length;
  try {
    for await (const line of createInterface(wrk.stdout)) {
      if (!line.startsWith("{")) continue;
      const { lane, timings } = JSON.parse(line) as { lane: number; timings: (number | null)[] };
      const { stream, members } = lanes[lane]!;
      members.forEach((member, i) => (results[stream]![member] = timings[i] ?? Infinity));
      if (--left === 0) return results;
    }
  } finally {
    // It would otherwise sleep out its whole duration.
    wrk.kill();
  }
  throw failure(`wrk did not get all its replies within ${seconds} s.`);
}
