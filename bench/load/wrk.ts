import { execFile } from "node:child_process";
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { ServerKey } from "../../client/types.ts";
import { SECOND } from "../../shared/limits.ts";
import { failure, scratch } from "../support.ts";
import { sign } from "./http.ts";

export const CONNECTIONS = 32;
/** How long a run of writes may wait for its last replies. Well inside a signature's life. */
export const GRACE_SECONDS = 120;

export interface Run {
  /** Requests. */
  issued: number;
  /** Replies to reads; new scores for writes. */
  succeeded: number;
  failed: number;
  seconds: number;
}

export interface SignedFile {
  file: string;
  path: string;
}

/** One thread: it outruns every server here, and a second would take their core. */
async function wrk(url: string, script: string, seconds: number, args: string[]): Promise<Run> {
  const options = ["-t1", `-c${CONNECTIONS}`, `-d${seconds}s`, `--timeout=${seconds}s`];
  const { stdout } = await promisify(execFile)("wrk", [...options, "-s", script, url, "--", ...args], {
    cwd: import.meta.dirname,
    timeout: (seconds + GRACE_SECONDS) * SECOND,
  });
  const result = /\{"issued".*\}/.exec(stdout);
  if (!result) throw failure(`wrk did not get all its replies:\n${stdout}`);
  return JSON.parse(result[0]) as Run;
}

export function pathsFile(paths: string[]): string {
  const file = join(scratch(), "paths");
  writeFileSync(file, paths.join("\n"));
  return file;
}

export function signedFile(key: ServerKey, path: string, count: number, bodyOf: (i: number) => unknown): SignedFile {
  const file = join(scratch(), "requests");
  const descriptor = openSync(file, "w");
  for (let i = 0; i < count; i++) {
    const body = JSON.stringify(bodyOf(i));
    writeSync(descriptor, `${sign(key, path, body)}\t${body}\n`);
  }
  closeSync(descriptor);
  return { file, path };
}

/** A reply that holds `unwanted` counts as failed. */
export function runReads(url: string, file: string, seconds: number, unwanted?: string): Promise<Run> {
  return wrk(url, "reads.lua", seconds, unwanted === undefined ? [file] : [file, unwanted]);
}

export function runWrites(url: string, { file, path }: SignedFile, seconds: number): Promise<Run> {
  return wrk(url, "writes.lua", seconds + GRACE_SECONDS, [file, path, String(seconds)]);
}
