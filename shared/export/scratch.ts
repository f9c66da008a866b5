// Files in R2 that one export writes while it sorts. They hold names, and a request can die before it deletes them.
// So they are encrypted under a key that only the request has: what it leaves behind, nobody can read.
import { Buffer } from "node:buffer";
import { createCipheriv } from "node:crypto";
import { listPaths, padded, readBytes } from "../archive/bucket.ts";
import { type Bytes, fromBlob, toBlob } from "../bytes.ts";
import { range, runsOf } from "../collections.ts";
import { EXPORT } from "../limits.ts";
import { noteOutage, type Platform } from "../protocol/platform.ts";

const PREFIX = "exports/";
/** The most that R2 deletes in one request. */
const DELETED_PATHS = 1000;

/** Folders sort by when they were made. */
function folderAt(time: number): string {
  return PREFIX + padded(Math.floor(time / 1000));
}

export class Scratch {
  /** Files are numbered from 0. */
  files = 0;
  readonly #platform: Platform;
  readonly #folder: string;
  readonly #key: Buffer;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#folder = `${folderAt(platform.now())}-${platform.random(8)}/`;
    this.#key = Buffer.from(platform.random(32), "hex");
  }

  /** Returns the file's number. */
  async write(bytes: Bytes): Promise<number> {
    const file = this.files++;
    await this.#platform.bucket.put(this.#folder + file, this.#cipher(file, toBlob(bytes)));
    return file;
  }

  async read(file: number): Promise<Bytes> {
    const stored = await readBytes(this.#platform.bucket, this.#folder + file);
    if (!stored) throw new Error("an export has outlasted its files");
    return fromBlob(this.#cipher(file, stored));
  }

  /** What an outage leaves is swept later. */
  async delete(): Promise<void> {
    const paths = range(this.files).map((file) => this.#folder + file);
    try {
      for (const some of runsOf(paths, DELETED_PATHS, () => 1)) await this.#platform.bucket.delete(some);
    } catch (error) {
      noteOutage(this.#platform, "export_files_left", { files: this.files }, error);
    }
  }

  /** In counter mode this also decrypts. Each file's counter starts from its number, so no two share a key stream. */
  #cipher(file: number, bytes: Uint8Array): Uint8Array {
    const counter = Buffer.alloc(16);
    counter.writeUInt32BE(file);
    return createCipheriv("aes-256-ctr", this.#key, counter).update(bytes);
  }
}

/** Deletes some of the files that exports have left behind, oldest first. */
export async function sweepScratch(platform: Platform): Promise<void> {
  const newest = folderAt(platform.now() - EXPORT.keepMs);
  const old = (await listPaths(platform.bucket, PREFIX, DELETED_PATHS)).filter((path) => path < newest);
  if (old.length > 0) await platform.bucket.delete(old);
}
