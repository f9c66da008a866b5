// The log as the ledgers write it: log/<ledger>/<first commit>-<last commit>-<size>.ndjson.gz, with
// a line for the format and then one for each commit. A put that is repeated after a reset may
// overlap an earlier one, so readers go by commit number.
import { LOG_FORMAT, type LogEvent } from "../protocol/events.ts";
import { type Bucket, checkFormat, padded, readBytes, writeBytes } from "./bucket.ts";

export const LOG_PREFIX = "log/";

export interface LogFile {
  path: string;
  ledger: string;
  last: number;
  /** Uncompressed. */
  size: number;
}

export interface LoggedCommit {
  commit: number;
  events: LogEvent[];
}

export function parseLogPath(path: string): LogFile {
  const [, ledger, last, size] = /^log\/(.+)\/\d+-(\d+)-(\d+)\./.exec(path) ?? [];
  if (ledger === undefined) throw new Error(`${path} is not named as a log file`);
  return { path, ledger, last: Number(last), size: Number(size) };
}

export function writeLogFile(bucket: Bucket, ledger: string, commits: [id: number, events: string][]): Promise<void> {
  const lines = commits
    .filter(([, events]) => events !== "")
    .map(([id, events]) => `{"commit":${id},"events":[${events}]}\n`);
  const text = `{"format":${LOG_FORMAT}}\n${lines.join("")}`;
  const name = `${padded(commits[0]![0])}-${padded(commits.at(-1)![0])}-${text.length}`;
  return writeBytes(bucket, `${LOG_PREFIX}${ledger}/${name}.ndjson.gz`, text);
}

export async function readLogFile(bucket: Bucket, path: string): Promise<LoggedCommit[]> {
  const bytes = await readBytes(bucket, path);
  if (!bytes) throw new Error(`${path} is missing`);
  const [header = "", ...lines] = bytes.toString().trimEnd().split("\n");
  checkFormat(path, (JSON.parse(header) as { format: number }).format, LOG_FORMAT);
  return lines.map((line) => JSON.parse(line) as LoggedCommit);
}
