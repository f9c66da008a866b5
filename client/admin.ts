import { pause } from "./backoff.ts";
import { inBatches } from "./batches.ts";
import { RostrumError } from "./errors.ts";
import { pages } from "./pages.ts";
import { route, type Call, type Transport } from "./transport.ts";
import type * as api from "./types.ts";

const FIRST_POLL_MS = 50;
const MAX_POLL_MS = 1000;

export interface ModeCondition {
  /** Change the mode only if it still has this ETag. */
  ifMatch?: string;
  /** Only create it. */
  createOnly?: boolean;
}

/** The operator's routes. A key with the `moderate` scope may use bans, voids and score history. */
export class Admin {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  status(): Promise<api.Status> {
    return this.#transport.json("GET", "/v1/status");
  }

  async modes(): Promise<api.Mode[]> {
    const modes: api.Mode[] = [];
    for await (const mode of this.#list<"modes", api.Mode>("/v1/modes", "modes")) modes.push(mode);
    return modes;
  }

  /** The mode, with the `etag` that `putMode` takes as `ifMatch`. */
  async taggedMode(mode: string): Promise<{ mode: api.ModeWithWindows; etag: string }> {
    const { body, headers } = await this.#transport.withHeaders<api.ModeWithWindows>("GET", route`/v1/modes/${mode}`);
    return { mode: body, etag: headers.get("etag")! };
  }

  /** Creates the mode, or changes the fields given. A condition that does not hold throws `precondition_failed`. */
  putMode(
    mode: string,
    settings: Partial<api.ModeSettings> = {},
    { ifMatch, createOnly }: ModeCondition = {},
  ): Promise<api.Mode> {
    const headers = {
      ...(ifMatch !== undefined && { "if-match": ifMatch }),
      ...(createOnly && { "if-none-match": "*" }),
    };
    const repeatable = ifMatch === undefined && !createOnly;
    return this.#transport.json("PUT", route`/v1/modes/${mode}`, { body: settings, headers, repeatable });
  }

  /** Only a season that has no scores can be removed. */
  removeSeason(mode: string, key: string): Promise<void> {
    return this.#transport.json("DELETE", route`/v1/modes/${mode}/seasons/${key}`, { repeatable: false });
  }

  deleteMode(mode: string): Promise<api.StartedJob> {
    return this.#start("DELETE", route`/v1/modes/${mode}`);
  }

  /** Every board of the mode, or of one of its windows. */
  async boards(mode: string, { window }: { window?: string } = {}): Promise<api.BoardName[]> {
    const boards: api.BoardName[] = [];
    for await (const page of pages((cursor) => this.boardPage(mode, { window, cursor }))) boards.push(...page.boards);
    return boards;
  }

  /** The first page has every window's own board, and later ones only segments. */
  boardPage(mode: string, query: { window?: string; cursor?: string } = {}): Promise<api.BoardPage> {
    return this.#transport.json("GET", route`/v1/modes/${mode}/boards`, { query });
  }

  async keys(): Promise<api.KeySummary[]> {
    return (await this.#transport.json<{ keys: api.KeySummary[] }>("GET", "/v1/keys")).keys;
  }

  createKey(settings: api.KeySettings): Promise<api.ServerKey> {
    return this.#transport.json("POST", "/v1/keys", { body: settings, repeatable: false });
  }

  deleteKey(keyId: string): Promise<void> {
    return this.#transport.json("DELETE", route`/v1/keys/${keyId}`, { repeatable: false });
  }

  async webhooks(): Promise<api.Webhook[]> {
    return (await this.#transport.json<{ webhooks: api.Webhook[] }>("GET", "/v1/webhooks")).webhooks;
  }

  createWebhook(settings: api.WebhookSettings): Promise<api.Webhook & { secret: string }> {
    return this.#transport.json("POST", "/v1/webhooks", { body: settings, repeatable: false });
  }

  deleteWebhook(webhookId: string): Promise<void> {
    return this.#transport.json("DELETE", route`/v1/webhooks/${webhookId}`, { repeatable: false });
  }

  /** Null if the id has no score, ban, name or friend list. */
  async player(playerId: string): Promise<api.KnownPlayer | null> {
    try {
      return await this.#transport.json("GET", route`/v1/players/${playerId}`);
    } catch (error) {
      if (error instanceof RostrumError && error.code === "unknown_player") return null;
      throw error;
    }
  }

  async ban(mode: string, playerId: string, reason?: string): Promise<void> {
    await this.#transport.json("DELETE", route`/v1/boards/${mode}/players/${playerId}`, { query: { reason } });
  }

  async unban(mode: string, playerId: string): Promise<void> {
    await this.#transport.json("POST", route`/v1/boards/${mode}/players/${playerId}/restore`);
  }

  bans(mode: string): AsyncGenerator<api.Ban> {
    return this.#list(route`/v1/modes/${mode}/bans`, "bans");
  }

  scores(mode: string, playerId: string): AsyncGenerator<api.RememberedScore> {
    return this.#list(route`/v1/modes/${mode}/players/${playerId}/scores`, "scores");
  }

  async voidScore(mode: string, playerId: string, matchId: string): Promise<void> {
    await this.#transport.json("DELETE", route`/v1/modes/${mode}/players/${playerId}/scores/${matchId}`);
  }

  /** Loads history in as many requests as it takes. One result for each score, in order. */
  async import(
    mode: string,
    scores: Iterable<api.ImportedScore> | AsyncIterable<api.ImportedScore>,
    { windows }: { windows?: string[] } = {},
  ): Promise<api.BatchResult[]> {
    const path = route`/v1/modes/${mode}/import`;
    const results: api.BatchResult[] = [];
    for await (const batch of inBatches(scores)) {
      const body = { scores: batch, windows };
      results.push(...(await this.#transport.json<{ results: api.BatchResult[] }>("POST", path, { body })).results);
    }
    return results;
  }

  erasePlayer(playerId: string): Promise<api.StartedJob> {
    return this.#start("DELETE", route`/v1/players/${playerId}`);
  }

  rebuild(mode: string, window: string, segment?: string): Promise<api.StartedJob> {
    return this.#start("POST", route`/v1/boards/${mode}/${window}/rebuild`, { query: { segment } });
  }

  verify(mode: string, window: string, segment?: string): Promise<api.StartedJob> {
    return this.#start("POST", route`/v1/boards/${mode}/${window}/verify`, { query: { segment } });
  }

  close(mode: string, window: string): Promise<api.StartedJob> {
    return this.#start("POST", route`/v1/boards/${mode}/${window}/close`);
  }

  replay(mode: string, settings: api.ReplaySettings): Promise<api.StartedJob> {
    return this.#start("POST", route`/v1/modes/${mode}/replay`, { body: settings });
  }

  /** Fills an empty deployment, or one that has lost storage, from the archive in its bucket. */
  restore(): Promise<api.StartedJob> {
    return this.#start("POST", "/v1/restore");
  }

  /** The latest 100, newest first. */
  async jobs({ mode }: { mode?: string } = {}): Promise<api.Job[]> {
    return (await this.jobPage({ mode })).jobs;
  }

  jobPage(query: { mode?: string; limit?: number; cursor?: string } = {}): Promise<api.JobPage> {
    return this.#transport.json("GET", "/v1/jobs", { query });
  }

  job(jobId: string): Promise<api.Job> {
    return this.#transport.json("GET", route`/v1/jobs/${jobId}`);
  }

  /** Resolves once the job is done, and throws `job_failed` if it fails. */
  async waitForJob({ job_id }: api.StartedJob, onProgress?: (job: api.Job) => void): Promise<api.Job> {
    for (let waitMs = FIRST_POLL_MS; ; waitMs = Math.min(MAX_POLL_MS, waitMs * 2)) {
      const job = await this.job(job_id);
      onProgress?.(job);
      if (job.state === "done") return job;
      if (job.state === "failed") {
        throw new RostrumError(`Job ${job_id} failed: ${job.error}`, { status: 200, code: "job_failed" });
      }
      await pause(waitMs, this.#transport.options.signal);
    }
  }

  #start(method: string, path: string, call?: Call): Promise<api.StartedJob> {
    return this.#transport.json(method, path, { ...call, repeatable: false });
  }

  async *#list<Field extends string, Item>(path: string, field: Field): AsyncGenerator<Item> {
    type Page = Record<Field, Item[]> & { next_cursor: string | null };
    for await (const page of pages((cursor) => this.#transport.json<Page>("GET", path, { query: { cursor } }))) {
      yield* page[field];
    }
  }
}
