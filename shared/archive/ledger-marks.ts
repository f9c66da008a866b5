// An empty file, ledgers/<name>, for each ledger that a split has made. Only the registry knows of those
// otherwise, and a restore must stop and delete them even when the registry is lost.
import { type Bucket, listPaths } from "./bucket.ts";

const PREFIX = "ledgers/";

export async function markLedger(bucket: Bucket, name: string): Promise<void> {
  await bucket.put(PREFIX + name, "");
}

export function unmarkLedger(bucket: Bucket, name: string): Promise<void> {
  return bucket.delete(PREFIX + name);
}

export async function markedLedgers(bucket: Bucket): Promise<string[]> {
  return (await listPaths(bucket, PREFIX, Infinity)).map((path) => path.slice(PREFIX.length));
}
