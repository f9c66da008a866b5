import { type Batch, MESSAGE_FORMAT } from "../../shared/messages.ts";
import type { Services } from "../services.ts";

/** The dead-letter queue's name must end in this. */
const DEAD_LETTERS = "dead-letters";

export async function handleQueue(
  { queue, messages }: MessageBatch<Batch>,
  { platform, consumer }: Services,
): Promise<void> {
  if (queue.endsWith(DEAD_LETTERS)) {
    // Nothing is lost with a dead letter: its ledger sends the changes again until they are confirmed.
    for (const { body } of messages)
      platform.log("dead_letter", { format: body.format, ledger: body.ledger, first: body.first, last: body.last });
    return;
  }
  // A newer format, during a deploy, is left for a consumer that knows it.
  const readable = messages.filter(({ body }) => body.format === MESSAGE_FORMAT).map(({ body }) => body);
  const unconfirmed = await consumer.deliver(readable);
  for (const message of messages) {
    if (message.body.format !== MESSAGE_FORMAT || unconfirmed.has(message.body)) message.retry({ delaySeconds: 1 });
  }
}
