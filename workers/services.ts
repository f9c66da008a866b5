import { LRUCache } from "lru-cache";
import { Boards } from "../shared/reading/boards.ts";
import { Directory } from "../shared/reading/directory.ts";
import type { Platform } from "../shared/protocol/platform.ts";
import { HOUR } from "../shared/limits.ts";
import { Authenticator } from "./auth/authenticator.ts";
import { BoardLists } from "./caches/board-lists.ts";
import { Throttle } from "./auth/throttle.ts";
import { Consumer } from "./queue/consumer.ts";
import { RankReads } from "./caches/rank-reads.ts";
import { TopCache } from "./caches/top-cache.ts";

/** What one isolate keeps between requests. All of it is cache: losing it loses nothing. */
export class Services {
  readonly platform: Platform;
  readonly directory: Directory;
  readonly boards: Boards;
  readonly topPages: TopCache;
  readonly ranks: RankReads;
  readonly boardLists: BoardLists;
  readonly auth: Authenticator;
  readonly consumer: Consumer;
  /** By board: how many hubs its viewers are spread over. It is forgotten in time, as the crowd leaves. */
  readonly hubCounts = new LRUCache<string, number>({ max: 1000, ttl: HOUR });
  readonly unknownNames: Throttle;
  readonly guests: Throttle;

  constructor(platform: Platform) {
    this.platform = platform;
    this.directory = new Directory(platform);
    this.boards = new Boards(platform);
    this.topPages = new TopCache(platform);
    this.ranks = new RankReads(platform);
    this.boardLists = new BoardLists(platform);
    this.auth = new Authenticator(platform, this.directory);
    this.consumer = new Consumer(platform);
    this.unknownNames = new Throttle(platform, "unknownNames");
    this.guests = new Throttle(platform, "guests");
  }
}
