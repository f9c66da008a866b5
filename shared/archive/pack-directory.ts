// Where each of a closed window's small boards is. A pack holds whole boards in the order of their
// prefixes. The directory has a row for each board, in the same order and in pages:
//
//   packs/edges.json          the first prefix of each page
//   packs/page-<n>.json.gz    its rows
//
// Neither holds anything of a player, and neither changes once the window has closed.
import type { Bytes } from "../bytes.ts";
import { firstWhere } from "../collections.ts";
import { type Bucket, readJson, writeJson } from "./bucket.ts";
import type { FileCache } from "./file-cache.ts";

/** `first` is the position in the pack of the board's first entry. */
export type PackedBoard = [prefix: Bytes, pack: number, first: number, count: number];

export class PackDirectory {
  readonly #bucket: Bucket;
  readonly #folder: string;
  readonly #cache: FileCache;

  constructor(bucket: Bucket, folder: string, cache: FileCache) {
    this.#bucket = bucket;
    this.#folder = folder;
    this.#cache = cache;
  }

  async find(prefix: Bytes): Promise<PackedBoard | undefined> {
    const page = await this.#pageOf(prefix);
    const rows = page < 0 ? [] : await this.#rows(page);
    const row = rows[firstWhere(rows, ([other]) => other >= prefix)];
    return row?.[0] === prefix ? row : undefined;
  }

  /** Up to `limit` boards after a prefix, in order. */
  async after(prefix: Bytes, limit: number): Promise<PackedBoard[]> {
    const pages = (await this.#edges()).length;
    let found: PackedBoard[] = [];
    for (let page = Math.max(0, await this.#pageOf(prefix)); page < pages && found.length < limit; page++)
      found = found.concat((await this.#rows(page)).filter(([other]) => other > prefix));
    return found.slice(0, limit);
  }

  writePage(page: number, rows: PackedBoard[]): Promise<void> {
    return writeJson(this.#bucket, `${this.#folder}page-${page}.json.gz`, rows);
  }

  writeEdges(edges: Bytes[]): Promise<void> {
    return writeJson(this.#bucket, `${this.#folder}edges.json`, edges);
  }

  /** -1 if the prefix is before every page. */
  async #pageOf(prefix: Bytes): Promise<number> {
    return firstWhere(await this.#edges(), (edge) => edge > prefix) - 1;
  }

  #edges(): Promise<Bytes[]> {
    return this.#read("edges.json");
  }

  #rows(page: number): Promise<PackedBoard[]> {
    return this.#read(`page-${page}.json.gz`);
  }

  #read<T>(name: string): Promise<T[]> {
    const path = this.#folder + name;
    return this.#cache.lists(path, async () => (await readJson<T[]>(this.#bucket, path)) ?? []);
  }
}
