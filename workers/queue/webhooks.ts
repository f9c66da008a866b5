// A notice comes off the Queue twice: once to be copied for each webhook that wants it, and then as
// each copy, so that one endpoint's retries repeat nothing at another.
import { createHmac, hash } from "node:crypto";
import { Webhook as Signer } from "standardwebhooks";
import { SECOND, WEBHOOK } from "../../shared/limits.ts";
import { assert } from "../../shared/problem.ts";
import { type Notice, NOTICE_FORMAT } from "../../shared/protocol/notices.ts";
import { reason } from "../../shared/protocol/platform.ts";
import type { Webhook } from "../../shared/protocol/registry.ts";
import { wants } from "../../shared/reading/directory.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { isoTime } from "../../shared/rules/windows.ts";
import type { Services } from "../services.ts";
import { dataOf } from "./webhook-data.ts";

export function webhookSecret(master: string, id: string): string {
  return `whsec_${createHmac("sha256", master).update(`webhook:${id}`).digest("base64")}`;
}

async function post(services: Services, webhook: Webhook, mode: Mode, notice: Notice): Promise<void> {
  const data = await dataOf(services.platform, mode, notice);
  if (!data) return;
  const deployment = await services.directory.deployment();
  assert(deployment, "a webhook belongs to a deployment");
  const body = JSON.stringify({ type: notice.type, timestamp: isoTime(notice.at), data });
  const [id, now] = [`msg_${hash("sha256", notice.id).slice(0, 32)}`, services.platform.now()];
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now / SECOND)),
    "webhook-signature": new Signer(webhookSecret(deployment.master, webhook.id)).sign(id, new Date(now), body),
  };
  const response = await fetch(webhook.url, {
    method: "POST",
    headers,
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(WEBHOOK.timeoutMs),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`the endpoint answered ${response.status}`);
}

async function handle(services: Services, notice: Notice): Promise<void> {
  const { platform } = services;
  if (notice.format !== NOTICE_FORMAT) throw new Error(`the notice has format ${String(notice.format)}`);
  const [mode, webhooks] = await Promise.all([platform.registry.modeById(notice.modeId), platform.registry.webhooks()]);
  if (!mode || mode.deleted) return;
  for (const webhook of webhooks.filter((one) => wants(one, notice.type, mode.name))) {
    if (notice.webhook === undefined) await platform.notify({ ...notice, webhook: webhook.id });
    else if (notice.webhook === webhook.id) await post(services, webhook, mode, notice);
  }
}

export async function handleNotices(messages: readonly Message<Notice>[], services: Services): Promise<void> {
  const deliver = async (message: Message<Notice>): Promise<void> => {
    const { body, attempts } = message;
    try {
      await handle(services, body);
      message.ack();
    } catch (error) {
      // An error's text can quote the URL, which may hold a secret.
      const cause = reason(error).replace(/https?:\/\/\S+/g, "the URL");
      services.platform.log("webhook_failed", { webhook: body.webhook, type: body.type, attempts, error: cause });
      message.retry({
        delaySeconds: Math.min(WEBHOOK.maxDelayMs, WEBHOOK.firstDelayMs * 3 ** (attempts - 1)) / SECOND,
      });
    }
  };
  await Promise.all(messages.map(deliver));
}
