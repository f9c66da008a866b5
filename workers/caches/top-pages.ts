// Top pages, ready to send. The pool and the edge both keep them, and authorise a caller before they look.
import { hash } from "node:crypto";
import type { TopPage } from "../../shared/api/replies.ts";
import { CACHE } from "../../shared/limits.ts";
import { Problem } from "../../shared/problem.ts";
import { noteOutage, type Platform } from "../../shared/protocol/platform.ts";
import type { Reply, Stamped } from "../../shared/protocol/pool.ts";
import { BOARD_LIFETIME, type CacheOptions, type ShortCache } from "../../shared/reading/short-cache.ts";
import { NeedsPool } from "../edge/confirmed.ts";
import { BASE_HEADERS } from "../reply.ts";

/** A page of players or of teams. */
export type CachedPage = Omit<TopPage, "entries"> & { entries: object[] };

function textOf({ body }: Reply): string {
  return typeof body === "string" ? body : "";
}

export const PAGES: CacheOptions<Reply> = { ...BOARD_LIFETIME, size: (reply) => 500 + 3 * textOf(reply).length };

/** The tag leaves out `as_of`, so a page that has not changed keeps it: hence a weak one. */
export function pageReply(key: string, { value, asOf }: Stamped<CachedPage>, cacheControl: string): Stamped<Reply> {
  const body = JSON.stringify(value);
  const headers = {
    ...BASE_HEADERS,
    "content-type": "application/json",
    "cache-control": cacheControl,
    "access-control-expose-headers": "etag",
    etag: `W/"${hash("sha1", body.replace(value.as_of, ""), "base64url")}"`,
  };
  return { value: { status: 200, headers, body, page: { key, asOf } }, asOf };
}

/** What `load` gives. In an outage the last good page stands in, marked stale. */
export async function orLastGood(
  platform: Platform,
  pages: ShortCache<Reply>,
  key: string,
  load: () => Promise<Stamped<Reply>>,
): Promise<Stamped<Reply>> {
  try {
    return await load();
  } catch (error) {
    const [last, now] = [pages.last(key), platform.now()];
    // An old page could show a player who has since been banned or erased.
    if (!last || last.asOf < now - CACHE.lastGoodMs) throw error;
    if (error instanceof NeedsPool || (error instanceof Problem && error.refusal.status !== 503)) throw error;
    noteOutage(platform, "stale_page", {}, error);
    const value: CachedPage = { ...(JSON.parse(textOf(last.value)) as CachedPage), stale: true };
    return pageReply(key, { value, asOf: now }, last.value.headers["cache-control"] ?? "no-store");
  }
}
