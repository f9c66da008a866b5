import { type Env, platformOf } from "../durable-objects/cloudflare.ts";
import { sweepScratch } from "../shared/export/scratch.ts";
import type { Batch } from "../shared/protocol/messages.ts";
import type { Notice } from "../shared/protocol/notices.ts";
import { app } from "./app.ts";
import { handleQueue } from "./queue/handler.ts";
import { Services } from "./services.ts";

export { Coordinator } from "../durable-objects/coordinator/coordinator.ts";
export { Hub } from "../durable-objects/hub/hub.ts";
export { Jobs } from "../durable-objects/jobs/jobs.ts";
export { Ledger } from "../durable-objects/ledger/ledger.ts";
export { Registry } from "../durable-objects/registry/registry.ts";
export { Shard } from "../durable-objects/shard/shard.ts";

const services = new WeakMap<Env, Services>();

function servicesOf(env: Env): Services {
  const known = services.get(env) ?? new Services(platformOf(env));
  services.set(env, known);
  return known;
}

export default {
  fetch: (request, env) => app.fetch(request, servicesOf(env)),
  queue: (batch, env) => handleQueue(batch, servicesOf(env)),
  async scheduled(_controller, env) {
    const platform = platformOf(env);
    if (!(await platform.registry.status()).deployment) return;
    await platform.jobs.wake();
    await sweepScratch(platform);
  },
} satisfies ExportedHandler<Env, Batch | Notice>;
