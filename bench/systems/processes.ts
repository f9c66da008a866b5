// What the operating system knows of a system's processes. It reads /proc, so off Linux it measures nothing.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import pLimit from "p-limit";
import { SECOND } from "../../shared/limits.ts";
import { secondsSince } from "../support.ts";

/** Linux reports CPU time in hundredths of a second on every architecture. */
const TICKS_PER_SECOND = 100;
const SAMPLES_PER_SECOND = 200;

/** Systems that started together would each take the other's processes for its own. */
const oneStart = pLimit(1);

interface Status {
  isAsleep: boolean;
  parent: number;
  /** User and system time of all its threads, and of its children that have ended. */
  ticks: number;
}

/** Undefined if the process has ended. */
function statusOf(pid: number): Status | undefined {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The fields after the program's name, which may hold spaces. See proc_pid_stat(5).
    const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
    const ticks = fields.slice(11, 15).reduce((total, field) => total + Number(field), 0);
    return { isAsleep: fields[0] === "S", parent: Number(fields[1]), ticks };
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

function children(): number[] {
  const pids = existsSync("/proc/self/stat") ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
  return pids.filter((pid) => statusOf(pid)?.parent === process.pid);
}

export class Processes {
  readonly #pids: number[];

  private constructor(pids: number[]) {
    this.#pids = pids;
  }

  /** What `start` returns, and the processes that it has left running. */
  static startedBy<T>(start: () => Promise<T>): Promise<[T, Processes]> {
    return oneStart(async () => {
      const earlier = new Set(children());
      const started = await start();
      return [started, new Processes(children().filter((pid) => !earlier.has(pid)))];
    });
  }

  /** What `work` returns, and the CPU time that the processes took meanwhile. */
  async withCpu<T extends object>(work: () => Promise<T>): Promise<T & { cpuSeconds: number | undefined }> {
    const ticks = (): number => this.#pids.reduce((total, pid) => total + (statusOf(pid)?.ticks ?? 0), 0);
    const before = ticks();
    const result = await work();
    return { ...result, cpuSeconds: this.#pids.length > 0 ? (ticks() - before) / TICKS_PER_SECOND : undefined };
  }

  /** The CPU time of their main threads so far, which unlike `withCpu` is exact enough for one request. */
  mainThreadMs(): number {
    const nanoseconds = (pid: number): number => parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10);
    return this.#pids.reduce((total, pid) => total + nanoseconds(pid) / 1e6, 0);
  }

  /**
   * How long `wait` takes, less the time for which every process slept with nothing to do.
   * Waiting for a core or for the disk is not sleep, and counts.
   */
  async busySeconds(wait: () => Promise<void>): Promise<number> {
    const start = performance.now();
    let sampled = start;
    let asleep = 0;
    const timer = setInterval(() => {
      if (this.#pids.length > 0 && this.#pids.every((pid) => statusOf(pid)?.isAsleep)) asleep += secondsSince(sampled);
      sampled = performance.now();
    }, SECOND / SAMPLES_PER_SECOND);
    try {
      await wait();
    } finally {
      clearInterval(timer);
    }
    return secondsSince(start) - asleep;
  }
}
