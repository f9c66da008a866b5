// Wrappers that count the rows which the production bundle writes: each SQL cursor's rowsWritten, plus one for each
// setAlarm and deleteAlarm. Locally the Worker and all of its objects share one isolate, so one count sees everything.
// They count calls to objects, and the shards' reads, too.
// They can also move the isolate's clock, so that scores expire and windows close, and have the ledgers write
// the rows that they hold back, as they do once their players go quiet.
import type { Env } from "../../durable-objects/cloudflare.ts";
import { LEDGER } from "../../shared/limits.ts";

type ObjectClass = new (ctx: DurableObjectState, env: Env) => { alarm?(): unknown };

let rowsWritten = 0;
/** Since /meter/work last answered: the rows that shards read and wrote, and the calls to each object. */
let work = { rows: 0, calls: {} as Record<string, number> };
/** The objects that a move of the clock must wake, as their stored alarms are in real time. */
const alarmed = new Map<string, { binding: string; id: DurableObjectId }>();
const realNow = Date.now;
let clockShift = 0;
Date.now = (): number => realNow() + clockShift;

/** Returns the uncounted setAlarm. */
function meterStorage({ storage, id }: DurableObjectState, binding: string): (time: number) => Promise<void> {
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
      rowsWritten += cursor.rowsWritten;
      if (binding === "SHARD") work.rows += cursor.rowsRead + cursor.rowsWritten;
    });
    return cursor;
  };
  storage.setAlarm = (time): Promise<void> => {
    rowsWritten++;
    alarmed.set(id.toString(), { binding, id });
    return setAlarm(Number(time) - clockShift);
  };
  storage.deleteAlarm = (): Promise<void> => {
    rowsWritten++;
    return deleteAlarm();
  };
  return setAlarm;
}

type Method = (this: { ctx: DurableObjectState }, ...args: unknown[]) => unknown;

/** A method that an object calls on itself is counted too, so no call is missed. */
function meterCalls(methods: Record<string, Method>, binding: string): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
    if (typeof value !== "function" || name === "constructor" || name === "alarm") continue;
    methods[name] = function (...args): unknown {
      const object = `${binding} ${this.ctx.id.toString()}`;
      work.calls[object] = (work.calls[object] ?? 0) + 1;
      return value.apply(this, args);
    };
  }
}

export function meteredClass(Base: ObjectClass, binding: string): ObjectClass {
  meterCalls(Base.prototype as Record<string, Method>, binding);
  return class extends Base {
    readonly #setAlarm: (time: number) => Promise<void>;

    constructor(ctx: DurableObjectState, env: Env) {
      const setAlarm = meterStorage(ctx, binding);
      super(ctx, env);
      this.#setAlarm = setAlarm;
    }

    ringNow(): Promise<void> {
      return this.#setAlarm(realNow());
    }

    /** Each ring of the alarm writes a bounded number of rows. */
    async flushNow(): Promise<void> {
      for (let before = -Infinity; rowsWritten - before >= LEDGER.scanRows;) {
        before = rowsWritten;
        await this.alarm?.();
      }
    }
  };
}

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

/** Every other path under /meter/ than /meter/work answers with the rows written so far. */
export function meteredHandler(handler: ExportedHandler<Env>): ExportedHandler<Env> {
  return {
    ...handler,
    async fetch(request, env, ctx) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/meter/work") {
        const done = work;
        work = { rows: 0, calls: {} };
        return Response.json(done);
      }
      if (pathname === "/meter/clock") await moveClock(env, Number(searchParams.get("ms")));
      if (pathname === "/meter/flush") await flushLedgers(env);
      return pathname.startsWith("/meter/") ? Response.json(rowsWritten) : handler.fetch!(request, env, ctx);
    },
  };
}
