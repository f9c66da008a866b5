import { hash } from "node:crypto";
import type { TopPage } from "../../shared/api/replies.ts";
import { CACHE } from "../../shared/limits.ts";
import { Problem } from "../../shared/problem.ts";
import { noteOutage, type Platform } from "../../shared/protocol/platform.ts";
import { BOARD_LIFETIME, ShortCache, type Stamped } from "../../shared/reading/short-cache.ts";
import { BASE_HEADERS } from "../reply.ts";

export interface RenderedPage {
  json: string;
  etag: string;
}

/** The tag leaves out `as_of`, so a page that has not changed keeps it: hence a weak one. */
function render(page: TopPage): RenderedPage {
  const json = JSON.stringify(page);
  return { json, etag: `W/"${hash("sha1", json.replace(page.as_of, ""), "base64url")}"` };
}

/** The page, or 304 if the request shows that its caller has it. */
export function pageResponse({ json, etag }: RenderedPage, request: Request, cacheControl: string): Response {
  const headers = {
    ...BASE_HEADERS,
    "content-type": "application/json",
    "cache-control": cacheControl,
    "access-control-expose-headers": "etag",
    etag,
  };
  const unchanged = request.headers.get("if-none-match")?.includes(etag.slice("W/".length));
  return new Response(unchanged ? null : json, { status: unchanged ? 304 : 200, headers });
}

/** Top pages, ready to send. Callers are authorised before they get here, and keys hold the mode's random id. */
export class TopCache {
  readonly #platform: Platform;
  readonly #pages: ShortCache<RenderedPage>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#pages = new ShortCache(platform, { ...BOARD_LIFETIME, shared: "top", size: ({ json }) => 2 * json.length });
  }

  /** If the page cannot be read, the last good one stands in, marked stale. */
  async get(key: string, read: () => Promise<Stamped<TopPage>>): Promise<RenderedPage> {
    return (await this.#pages.getStamped(key, () => this.#load(key, read))).value;
  }

  async #load(key: string, read: () => Promise<Stamped<TopPage>>): Promise<Stamped<RenderedPage>> {
    try {
      const { value, asOf } = await read();
      return { value: render(value), asOf };
    } catch (error) {
      const last = this.#pages.last(key);
      // An old page could show a player who has since been banned or erased.
      if (!last || last.asOf < this.#platform.now() - CACHE.lastGoodMs) throw error;
      if (error instanceof Problem && error.refusal.status < 500) throw error;
      noteOutage(this.#platform, "stale_page", {}, error);
      return {
        value: render({ ...(JSON.parse(last.value.json) as TopPage), stale: true }),
        asOf: this.#platform.now(),
      };
    }
  }
}
