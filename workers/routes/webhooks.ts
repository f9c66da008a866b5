import * as replies from "../../shared/api/replies.ts";
import { WebhookBody } from "../../shared/api/access.ts";
import { Problem, quote, unwrap } from "../../shared/problem.ts";
import type { Webhook } from "../../shared/protocol/registry.ts";
import { isoTime } from "../../shared/rules/windows.ts";
import { OPERATOR } from "../auth/caller.ts";
import { route } from "./route.ts";
import { webhookSecret } from "../queue/webhooks.ts";

function describeWebhook({ id, url, events, modes, createdAt }: Webhook): replies.Webhook {
  return { webhook_id: id, url, events, modes, created_at: isoTime(createdAt) };
}

export const webhookRoutes = [
  route({
    method: "POST",
    path: "/v1/webhooks",
    summary: "Create a webhook",
    who: OPERATOR,
    body: WebhookBody,
    reply: [201, replies.NewWebhook],
    async handle({ services: { platform, directory }, body: { url, events, modes = null } }) {
      const { master } = await directory.ensureDeployment();
      const webhook: Webhook = { id: platform.random(8), url, events, modes, createdAt: platform.now() };
      unwrap(await platform.registry.createWebhook(webhook));
      return { ...describeWebhook(webhook), secret: webhookSecret(master, webhook.id) };
    },
  }),
  route({
    method: "GET",
    path: "/v1/webhooks",
    summary: "List the webhooks",
    who: OPERATOR,
    reply: [200, replies.Webhooks],
    handle: async ({ services }) => ({ webhooks: (await services.platform.registry.webhooks()).map(describeWebhook) }),
  }),
  route({
    method: "DELETE",
    path: "/v1/webhooks/:webhook_id",
    summary: "Delete a webhook",
    who: OPERATOR,
    reply: [204],
    async handle({ services, params }) {
      const { registry } = services.platform;
      if (!(await registry.webhooks()).some(({ id }) => id === params.webhook_id))
        throw new Problem(
          404,
          "unknown_webhook",
          `webhook_id is ${quote(params.webhook_id)}: there is no such webhook`,
        );
      await registry.deleteWebhook(params.webhook_id);
    },
  }),
];
