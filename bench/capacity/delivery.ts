// What getting scores from the ledgers onto one board asks of the Queue, the shards and the coordinator, a second.
import { LEDGER, PLATFORM, SECOND } from "../../shared/limits.ts";
import { binsHit, coalesced, coalescedOver } from "./chance.ts";

export interface Flow {
  scores: number;
  /** Calls that bring them, over all ledgers. */
  submits: number;
  /** Of their changes to all boards. */
  bytes: number;
  ledgers: number;
  shards: number;
  consumerBatch: number;
}

export interface Delivery {
  messages: number;
  /** Of the consumer. Each reports to the coordinator. */
  invocations: number;
  /** Those whose report is stored. */
  storedReports: number;
  applies: number;
  /** Journal rows. */
  saves: number;
}

const QUEUE_SHARE = PLATFORM.queueMessagesPerSecond / 2;

/** The least time between one ledger's messages: ledgers share half of the Queue's rate, on common ticks. */
function sendIntervalMs(ledgers: number): number {
  const paced = (ledgers * SECOND) / QUEUE_SHARE;
  return Math.ceil(paced / LEDGER.sendIntervalMs) * LEDGER.sendIntervalMs;
}

/** One sending of `scores` in `messages`. A consumer can regroup only the messages of one tick. */
function pass(flow: Flow, scores: number, messages: number, tickMs: number): Delivery {
  const invocations = Math.max(messages / flow.consumerBatch, coalesced(messages, tickMs));
  // A score deletes one key and puts another, at worst in different shards.
  const applies = invocations === 0 ? 0 : invocations * binsHit((2 * scores) / invocations, flow.shards);
  return { messages, invocations, storedReports: invocations, applies, saves: applies };
}

export function deliveryOf(flow: Flow): Delivery {
  const { scores, submits, bytes, ledgers, shards } = flow;
  const interval = sendIntervalMs(ledgers);
  const ticks = coalescedOver(ledgers, submits, interval);
  const first = pass(flow, scores, Math.max(ticks, bytes / LEDGER.batchBytes), interval);
  if (ticks === 0 || bytes / ticks > LEDGER.previewBytes) return first;

  // A ledger's run goes as a preview if it has sent another within the interval.
  const previewed = 1 - Math.exp(((-submits / ledgers) * LEDGER.saveIntervalMs) / SECOND);
  const batches =
    Math.max(coalescedOver(ledgers, submits, LEDGER.saveIntervalMs), bytes / LEDGER.batchBytes) * previewed;
  const second = pass(flow, scores * previewed, batches, LEDGER.saveIntervalMs);
  // A shard saves for the first batch of a round, and again for one whose ledger has since sent it a preview.
  const changes = (2 * scores * previewed) / shards;
  const ledgersInCall = Math.min(flow.consumerBatch, (changes * shards) / second.applies);
  const overtaken = 1 - Math.exp((-ledgersInCall * (changes / ledgers) * interval) / SECOND);
  const saves = Math.min(
    second.applies,
    shards * coalesced(changes, LEDGER.saveIntervalMs) + second.applies * overtaken,
  );
  return {
    // A ledger that sends both at once waits twice as long for its next turn.
    messages: Math.min(first.messages + second.messages, Math.max(first.messages, QUEUE_SHARE)),
    invocations: first.invocations + second.invocations,
    storedReports: first.invocations * (1 - previewed) + second.invocations,
    applies: first.applies + second.applies,
    saves: first.applies * (1 - previewed) + saves,
  };
}
