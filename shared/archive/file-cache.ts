// Many small boards share one pack and one page of the directory, which are read once for them all.
import { LRUCache } from "lru-cache";
import { PLATFORM } from "../limits.ts";
import type { Page } from "../ranking/page.ts";

type ReadThrough<T> = (path: string, load: () => Promise<T>) => Promise<T>;

export interface FileCache {
  entries: ReadThrough<Page>;
  /** The files of the pack directory, each of which is a list. */
  lists: <T>(path: string, load: () => Promise<T[]>) => Promise<T[]>;
}

function recent(): <T>(path: string, load: () => Promise<T>) => Promise<T> {
  const files = new LRUCache<string, Promise<unknown>>({ max: PLATFORM.concurrentCalls + 1 });
  return <T>(path: string, load: () => Promise<T>) => {
    if (!files.has(path)) files.set(path, load());
    return files.get(path) as Promise<T>;
  };
}

/** Enough for a job, which visits boards in order and a few at a time. */
export function recentFiles(): FileCache {
  return { entries: recent(), lists: recent() };
}
