// Plain node:http, because fetch would take several times the CPU from the server beside it.
import { createHmac } from "node:crypto";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { ServerKey } from "../../client/types.ts";
import { MINUTE, SECOND } from "../../shared/limits.ts";
import { failure } from "../support.ts";
import { BATCH_SCORES, type Workload } from "../workload.ts";

export const SCORE_PATH = "/v1/scores";
export const BATCH_PATH = "/v1/scores/batch";
const LOAD_CONNECTIONS = 8;
const OVERLOAD_RETRIES = 300;

export interface Target {
  url: string;
  key: ServerKey;
}

export interface Reply {
  status: number;
  body: Buffer;
}

// Idle sockets go before either server would close them, so that no request meets a closing one.
const agent = new Agent({ keepAlive: true, maxSockets: 512, timeout: 3 * SECOND });

export function sign({ key_id, secret }: ServerKey, path: string, body: string): string {
  const time = Math.floor(Date.now() / SECOND);
  return `key=${key_id},t=${time},v1=${createHmac("sha256", secret).update(`${time}.POST.${path}.${body}`).digest("hex")}`;
}

/** An anonymous GET, or with a body a signed POST. */
export function send({ url, key }: Target, path: string, body?: string): Promise<Reply> {
  const signed =
    body === undefined
      ? {}
      : { method: "POST", headers: { "content-type": "application/json", "rostrum-signature": sign(key, path, body) } };
  return new Promise((resolve, reject) => {
    const outgoing = request(url + path, { agent, timeout: MINUTE, ...signed }, (response) => {
      const chunks: Buffer[] = [];
      response.on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("end", () => resolve({ status: response.statusCode!, body: Buffer.concat(chunks) }));
      response.on("error", reject);
    });
    outgoing.on("timeout", () => outgoing.destroy(new Error(`no reply to ${path}`)));
    outgoing.on("error", reject).end(body);
  });
}

export async function getJson<T>(target: Target, path: string): Promise<T> {
  const { status, body } = await send(target, path);
  if (status !== 200) throw failure(`GET ${path} answered ${status}: ${body.toString()}`);
  return JSON.parse(body.toString()) as T;
}

async function storeBatch(target: Target, batch: string): Promise<void> {
  for (let tries = 0; ; tries++) {
    const { status, body } = await send(target, BATCH_PATH, batch);
    if (status === 202 && !body.includes('"accepted":false')) return;
    if (status !== 503 || tries === OVERLOAD_RETRIES)
      throw failure(`A batch answered ${status}: ${body.toString().slice(0, 400)}`);
    await sleep(SECOND);
  }
}

/** Stores scores [from, to), some of which may be there already. Signs as it goes, since a load outlasts a signature. */
export async function storeScores(target: Target, workload: Workload, from: number, to: number): Promise<void> {
  let next = from;
  const connection = async (): Promise<void> => {
    while (next < to) {
      const first = next;
      next = Math.min(to, first + BATCH_SCORES);
      await storeBatch(target, JSON.stringify({ scores: workload.scores(first, next) }));
    }
  };
  await Promise.all(Array.from({ length: LOAD_CONNECTIONS }, connection));
}
