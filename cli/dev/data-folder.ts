import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ADMIN_KEY_FILE } from "../connection.ts";
import { CliError, EXIT } from "../errors.ts";

const SQLITE_BUSY = 5;

/**
 * Keeps a second server out of the folder, and returns the release. A SQLite lock is held by the operating system,
 * so unlike a pid file it cannot outlive a killed process.
 */
export function lockFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true });
  const lock = new DatabaseSync(join(folder, "lock"), { timeout: 1000 });
  try {
    lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new CliError(`Another server is using ${folder}. Stop it, or choose a folder with --data.`, EXIT.failed);
  }
  return () => lock.close();
}

/** The folder's admin key, made at first use. The caller holds the lock. */
export function storedAdminKey(folder: string): string {
  const path = join(folder, ADMIN_KEY_FILE);
  const stored = existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  if (stored) return stored;
  const key = randomBytes(24).toString("hex");
  writeFileSync(path, `${key}\n`, { mode: 0o600 });
  return key;
}
