import type { Command } from "commander";
import type { WebhookEvent } from "../../client/index.ts";
import { addToList } from "../arguments.ts";
import { confirm, YES_OPTION } from "../confirm.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { fields, show, table, warn } from "../output.ts";

export function addWebhooks(program: Command): void {
  const webhooks = program.command("webhooks").description("list, create and delete webhooks");
  serverCommand(webhooks, "list", "list the webhooks", { isDefault: true }).action(listWebhooks);
  serverCommand(webhooks, "create <endpoint>", "create a webhook and print its secret, once")
    .option("--events <list>", "any of window.closed,window.revised,leader.changed (default: all)", addToList)
    .option("--modes <list>", "the modes that it covers (default: all)", addToList)
    .action(createWebhook);
  serverCommand(webhooks, "delete <webhook_id>", "delete a webhook")
    .option(...YES_OPTION)
    .action(deleteWebhook);
}

async function listWebhooks(options: ConnectionOptions): Promise<void> {
  const webhooks = await connect(options).admin.webhooks();
  show(options, webhooks, () =>
    table(
      webhooks,
      [
        { title: "webhook", value: (webhook) => webhook.webhook_id },
        { title: "url", value: (webhook) => webhook.url },
        { title: "modes", value: (webhook) => webhook.modes ?? "(all)" },
        { title: "events", value: (webhook) => webhook.events },
      ],
      "No webhooks yet. Create one with: rostrum webhooks create ENDPOINT",
    ),
  );
}

async function createWebhook(
  endpoint: string,
  options: ConnectionOptions & { events?: WebhookEvent[]; modes?: string[] },
): Promise<void> {
  const { events, modes } = options;
  const webhook = await connect(options).admin.createWebhook({ url: endpoint, events, modes });
  show(options, webhook, () => fields({ webhook_id: webhook.webhook_id, secret: webhook.secret }));
  if (!options.json) warn("The secret is shown only now.");
}

async function deleteWebhook(webhookId: string, options: ConnectionOptions & { yes?: boolean }): Promise<void> {
  await confirm(`delete webhook ${webhookId}`, options);
  await connect(options).admin.deleteWebhook(webhookId);
  show(options, { webhook_id: webhookId, deleted: true }, () => [`Deleted ${webhookId}.`]);
}
