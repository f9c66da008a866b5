// The production bundle behind counters, for the benchmark only. Locally the Worker and all of its objects share
// one isolate, so one tally sees everything:
//   rows_written.KIND  each SQL cursor's rowsWritten, plus one for each setAlarm and deleteAlarm
//   rows_read.KIND     each SQL cursor's rowsRead
//   calls.KIND.METHOD  calls through a stub, and alarms that ring
//   queue.*            messages, their bytes of changes, and consumer invocations
//   r2.METHOD          operations on the bucket
// It can also move the isolate's clock, so that scores expire and windows close, and have the ledgers write
// the rows that they hold back, as they do once their players go quiet.
import type { Env } from "../../durable-objects/cloudflare.ts";
import { LEDGER } from "../../shared/limits.ts";
import type { Batch } from "../../shared/protocol/messages.ts";
import type { Notice } from "../../shared/protocol/notices.ts";
import * as production from "../../workers/index.ts";

export * from "../../workers/index.ts";

type Method = (...args: unknown[]) => unknown;
type ObjectClass = new (ctx: DurableObjectState, env: Env) => object;

/** Hubs play no part in a score or a read. */
const METERED = ["COORDINATOR", "JOBS", "LEDGER", "REGISTRY", "SHARD"];
const tally: Record<string, number> = {};
/** The objects that a move of the clock must wake, as their stored alarms are in real time. */
const alarmed = new Map<string, { binding: string; id: DurableObjectId }>();
const realNow = Date.now;
let clockShift = 0;
Date.now = (): number => realNow() + clockShift;

function add(counter: string, amount = 1): void {
  tally[counter] = (tally[counter] ?? 0) + amount;
}

function watched<T extends object>(target: T, onCall: (method: string, args: unknown[]) => void): T {
  return new Proxy(target, {
    get:
      (_target, method: string) =>
      (...args: unknown[]): unknown => {
        onCall(method, args);
        return (target as Record<string, Method>)[method]!(...args);
      },
  });
}

function meteredNamespace(namespace: DurableObjectNamespace, kind: string): unknown {
  return {
    idFromName: (name: string) => namespace.idFromName(name),
    get: (...args: Parameters<DurableObjectNamespace["get"]>) =>
      watched(namespace.get(...args), (method) => add(`calls.${kind}.${method}`)),
  };
}

function countMessage(_method: string, [batch]: unknown[]): void {
  add("queue.messages");
  for (const [address, changes] of (batch as Batch).changes) add("queue.bytes", address.length + changes.length);
}

let sharedEnv: Env | undefined;

function meteredEnv(env: Env): Env {
  if (sharedEnv) return sharedEnv;
  const namespaces = Object.entries(env)
    .filter(([name]) => METERED.includes(name))
    .map(([name, namespace]) => [name, meteredNamespace(namespace, name.toLowerCase())]);
  return (sharedEnv = {
    ...env,
    ...(Object.fromEntries(namespaces) as Partial<Env>),
    ARCHIVE: watched(env.ARCHIVE, (method) => add(`r2.${method}`)),
    CHANGES: watched(env.CHANGES, countMessage),
  });
}

/** Returns the uncounted setAlarm. */
function meterStorage({ storage, id }: DurableObjectState, binding: string): (time: number) => Promise<void> {
  const kind = binding.toLowerCase();
  const { sql } = storage;
  const [exec, setAlarm, deleteAlarm] = [
    sql.exec.bind(sql),
    storage.setAlarm.bind(storage),
    storage.deleteAlarm.bind(storage),
  ];
  sql.exec = <Row extends Record<string, SqlStorageValue>>(
    query: string,
    ...values: unknown[]
  ): SqlStorageCursor<Row> => {
    const cursor = exec<Row>(query, ...values);
    // A cursor's counts grow as it is read, which is over by the next await.
    queueMicrotask(() => {
      add(`rows_written.${kind}`, cursor.rowsWritten);
      add(`rows_read.${kind}`, cursor.rowsRead);
    });
    return cursor;
  };
  storage.setAlarm = (time): Promise<void> => {
    add(`rows_written.${kind}`);
    alarmed.set(id.toString(), { binding, id });
    return setAlarm(Number(time) - clockShift);
  };
  storage.deleteAlarm = (): Promise<void> => {
    add(`rows_written.${kind}`);
    return deleteAlarm();
  };
  return setAlarm;
}

function metered(Base: ObjectClass, binding: string): ObjectClass {
  return class extends Base {
    readonly #setAlarm: (time: number) => Promise<void>;

    constructor(ctx: DurableObjectState, env: Env) {
      const setAlarm = meterStorage(ctx, binding);
      super(ctx, meteredEnv(env));
      this.#setAlarm = setAlarm;
    }

    alarm(...args: unknown[]): unknown {
      add(`calls.${binding.toLowerCase()}.alarm`);
      return (Base.prototype as { alarm: Method }).alarm.apply(this, args);
    }

    ringNow(): Promise<void> {
      return this.#setAlarm(realNow());
    }

    /** Each ring of the alarm writes a bounded number of rows. */
    async flushNow(): Promise<void> {
      for (let before = -Infinity; (tally["rows_written.ledger"] ?? 0) - before >= LEDGER.scanRows;) {
        before = tally["rows_written.ledger"] ?? 0;
        await (Base.prototype as { alarm: Method }).alarm.call(this);
      }
    }
  };
}

export const Coordinator = metered(production.Coordinator, "COORDINATOR");
export const Jobs = metered(production.Jobs, "JOBS");
export const Ledger = metered(production.Ledger, "LEDGER");
export const Registry = metered(production.Registry, "REGISTRY");
export const Shard = metered(production.Shard, "SHARD");

async function moveClock(env: Env, ms: number): Promise<void> {
  clockShift += ms;
  const namespaces = env as unknown as Record<string, { get(id: DurableObjectId): { ringNow(): Promise<void> } }>;
  for (const { binding, id } of alarmed.values()) await namespaces[binding]!.get(id).ringNow();
}

/** The ledgers must be idle: one that sent anything while the clock is ahead would then wait for that time to come. */
async function flushLedgers(env: Env): Promise<void> {
  const ledgers = env.LEDGER as unknown as { get(id: DurableObjectId): { flushNow(): Promise<void> } };
  clockShift += LEDGER.quietMs;
  for (const { binding, id } of alarmed.values()) if (binding === "LEDGER") await ledgers.get(id).flushNow();
  clockShift -= LEDGER.quietMs;
}

const handler: ExportedHandler<Env, Batch | Notice> = production.default;

export default {
  async fetch(request, env, ctx) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/meter/clock") await moveClock(env, Number(searchParams.get("ms")));
    if (pathname === "/meter/flush") await flushLedgers(env);
    return pathname.startsWith("/meter/") ? Response.json(tally) : handler.fetch!(request, meteredEnv(env), ctx);
  },
  queue(batch, env, ctx) {
    add("queue.invocations");
    return handler.queue!(batch, meteredEnv(env), ctx);
  },
} satisfies ExportedHandler<Env, Batch | Notice>;
