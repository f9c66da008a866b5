// Cloudflare's deployed limits, which the local runtime ignores. A breach is recorded as well as
// thrown, since the code under test may catch the error and carry on.
import { AsyncLocalStorage } from "node:async_hooks";
import { Buffer } from "node:buffer";
import { PLATFORM } from "../../../shared/limits.ts";

const breaches: string[] = [];
const invocations = new AsyncLocalStorage<{ owner: string; subrequests: number }>();

function check(limit: keyof typeof PLATFORM, value: number) {
  if (value <= PLATFORM[limit]) return;
  const breach = `${limit} is ${value}, over the deployed limit of ${PLATFORM[limit]}`;
  breaches.push(breach);
  throw new Error(breach);
}

/** Throws if any limit was passed since the last call. */
export function assertWithinLimits() {
  if (breaches.length > 0) throw new Error([...new Set(breaches.splice(0))].join("\n"));
}

const total = (values: unknown[], size: (value: any) => number) =>
  values.reduce((bytes: number, value) => bytes + size(value), 0);

/** V8's serialiser is not exposed here, so this follows its format: Latin-1 strings take a byte a character. */
function cloneBytes(value: any): number {
  if (typeof value === "string") return 4 + value.length * (/[\u0100-\uffff]/.test(value) ? 2 : 1);
  if (typeof value !== "object" || value === null) return 9;
  if ("byteLength" in value) return 8 + value.byteLength;
  return 4 + total(Symbol.iterator in value ? [...value] : Object.entries(value).flat(), cloneBytes);
}

const columnBytes = (value: any) => (typeof value === "string" ? Buffer.byteLength(value) : (value?.byteLength ?? 8));

const messageBytes = (body: unknown, contentType = "json") =>
  contentType === "json" ? Buffer.byteLength(JSON.stringify(body)) : cloneBytes(body);

/** Runs `work` with a subrequest budget of its own, unless it is already part of an invocation. */
export function invocation<T>(work: () => T, owner = "worker"): T {
  return invocations.getStore() ? work() : invocations.run({ owner, subrequests: 0 }, work);
}

export const currentOwner = () => invocations.getStore()?.owner ?? "test";

export function noteSubrequest(payload?: unknown) {
  const current = invocations.getStore();
  if (current) check("subrequests", ++current.subrequests);
  checkPayload(payload);
}

export function checkPayload(payload: unknown) {
  check("rpcBytes", cloneBytes(payload));
}

const guarded = new WeakSet<object>();

function before(instance: object, checks: Record<string, (...args: any[]) => void>) {
  const prototype = Object.getPrototypeOf(instance);
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  for (const [method, run] of Object.entries(checks)) {
    const original = prototype[method];
    prototype[method] = function (...args: unknown[]) {
      run(...args);
      return original.apply(this, args);
    };
  }
}

export function guardSql(sql: SqlStorage) {
  before(sql, {
    exec(statement, ...values) {
      check("statementBytes", Buffer.byteLength(statement));
      check("boundParameters", values.length);
      // Values bound for several rows are each still a string or blob, which has the row's limit.
      const manyRows = /json_each|\),\s*\(/i.test(statement);
      check("rowBytes", manyRows ? Math.max(0, ...values.map(columnBytes)) : total(values, columnBytes));
    },
  });
}

export function guardBindings(queue: Queue, bucket: R2Bucket) {
  before(queue, {
    send(body, options) {
      noteSubrequest();
      check("messageBytes", messageBytes(body, options?.contentType));
    },
    sendBatch(messages: MessageSendRequest[]) {
      noteSubrequest();
      const sizes = messages.map(({ body, contentType }) => messageBytes(body, contentType));
      check("sendBatchMessages", sizes.length);
      check("messageBytes", Math.max(...sizes));
      check("sendBatchBytes", total(sizes, Number));
    },
  });
  const count = () => noteSubrequest();
  before(bucket, { get: count, head: count, put: count, delete: count, list: count });
}
