// One Durable Object: storage and an alarm that last, and an instance that can be reset between any two events.
//
// As in workerd, the writes of one turn commit together as it ends, and whatever the instance sends after the first
// of them waits until then. So an abort takes back the turn's writes, and nobody has heard of them.
import { Fault } from "./faults.ts";
import { Storage } from "./storage.ts";

const ALARM_RETRY_MS = 2000;
const WRITE_FAILED = "the disk refused a write";
const READ = /^\s*SELECT/i;

/** Whether the running code has undertaken to abort its object if a write fails. */
function isInsideAllOrReset() {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const { stack } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack.includes("allOrReset");
}

/** Sends for an object or a Worker. A Worker has no storage to wait for. */
export function output(owner, send) {
  if (owner.host) owner.host.output(owner, send);
  else send();
}

export class Host {
  kind;
  name;
  storage;
  /** Calls fail until then. */
  downUntil = 0;
  /** Whether its storage has ever been taken from it. */
  wasDestroyed = false;
  /** The stored alarm. It stays until a handler has run to its end. */
  alarm;
  #world;
  /** The instance in memory. Its timers and the replies to its calls are dropped once it is not `alive`. */
  #life;
  /** Once this turn has written: the outputs that wait for its commit. */
  #held;
  #transactions = 0;

  constructor(world, kind, name) {
    this.#world = world;
    this.kind = kind;
    this.name = name;
    this.storage = new Storage(kind);
  }

  /** Calls `done` with `{ value }` or `{ error }`, which a reset brings early. */
  invoke(method, args, done) {
    const life = this.#wake();
    life.calls.add(done);
    const finish = (outcome) => this.output(life, () => life.calls.delete(done) && done(outcome));
    new Promise((resolve) => resolve(life.object[method](...args))).then(
      (value) => finish({ value }),
      (error) => finish({ error }),
    );
  }

  /** Runs `send` once the instance's writes so far have committed, and never if they are taken back. */
  output(life, send) {
    if (!life.alive) return;
    if (this.#held) this.#held.push(send);
    else send();
  }

  reset() {
    const life = this.#life;
    if (!life) return;
    this.#world.trace?.(`reset ${this.kind} ${this.name}`);
    this.#life = undefined;
    life.alive = false;
    for (const done of life.calls) done({ error: new Fault("the object was reset") });
    life.calls.clear();
  }

  destroy() {
    this.#world.trace?.(`destroy ${this.kind} ${this.name}`);
    this.wasDestroyed = true;
    this.storage.wipe();
    this.#clearAlarm();
    this.reset();
  }

  #beginTurn() {
    if (this.#held) return;
    const held = (this.#held = []);
    this.storage.begin();
    this.#world.clock.afterTurn(() => {
      if (this.#held !== held) return;
      this.#held = undefined;
      this.storage.commit();
      for (const send of held) send();
    });
  }

  /** The runtime would stop the instance's code here. In Node it runs on, but can reach nothing. */
  #abort(life, why) {
    if (life.aborted) throw new Fault(why);
    life.aborted = true;
    this.#world.trace?.(`abort ${this.kind} ${this.name}: ${why}`);
    const held = this.#held;
    this.#held = undefined;
    // Inside a transaction, the error must first unwind that.
    if (held) queueMicrotask(() => this.storage.rollback());
    this.reset();
    throw new Fault(why);
  }

  /** The product must cope with a failed write where it says that it can. Elsewhere the runtime resets the object. */
  #failWrite(life) {
    if (this.#transactions === 0 && !isInsideAllOrReset()) this.#abort(life, "storage is broken");
    throw new Fault(WRITE_FAILED);
  }

  #wake() {
    if (this.#life) return this.#life;
    const world = this.#world;
    const life = { alive: true, host: this, calls: new Set(), ringing: false, aborted: false, object: undefined };
    const ctx = {
      id: { name: this.name },
      storage: this.#storageFor(life),
      abort: (why) => {
        if (!why.includes(WRITE_FAILED)) world.clock.fail(new Error(why));
        world.faults.count("abort");
        this.#abort(life, why);
      },
    };
    life.object = new world.product[this.kind](ctx, {}, world.platformFor(life));
    return (this.#life = life);
  }

  #storageFor(life) {
    const { storage } = this;
    const { clock, faults } = this.#world;
    const guarded =
      (work) =>
      (...args) => {
        if (life.aborted) throw new Fault("the object has aborted");
        try {
          if (!life.alive) throw new Error("an instance used its storage after a reset");
          return work(...args);
        } catch (error) {
          // The product would log this and try again for ever.
          if (!(error instanceof Fault)) clock.fail(error);
          throw error;
        }
      };
    return {
      sql: {
        exec: guarded((text, ...values) => {
          if (!READ.test(text)) {
            this.#beginTurn();
            // Not while it is being made: a constructor that throws has no instance to reset.
            if (life.object && faults.strikes("write_failed")) this.#failWrite(life);
          }
          const rows = storage.exec(text, values);
          return { raw: () => rows.values(), close() {} };
        }),
        get databaseSize() {
          return storage.bytes;
        },
      },
      transactionSync: (work) => {
        if (life.aborted) throw new Fault("the object has aborted");
        this.#beginTurn();
        this.#transactions++;
        try {
          return storage.transaction(work);
        } finally {
          this.#transactions--;
        }
      },
      setAlarm: guarded((time) => {
        if (!Number.isFinite(time)) throw new RangeError(`an alarm was set for ${time}`);
        this.#beginTurn();
        return Promise.resolve(this.output(life, () => this.#setAlarm(time)));
      }),
      deleteAll: guarded(() => {
        storage.wipe();
        return Promise.resolve(this.output(life, () => this.#clearAlarm()));
      }),
    };
  }

  #clearAlarm() {
    if (this.alarm) this.alarm.alive = false;
    this.alarm = undefined;
  }

  #setAlarm(time) {
    const { clock, faults } = this.#world;
    this.#clearAlarm();
    const alarm = (this.alarm = { alive: true, time, waiting: false });
    clock.after(Math.max(0, time - clock.now) + faults.latency("alarm_late"), () => this.#ring(alarm), alarm);
  }

  #ring(alarm) {
    const { clock, faults, trace } = this.#world;
    if (clock.now < this.downUntil) return this.#setAlarm(this.downUntil);
    if (faults.strikes("object_reset")) this.reset();
    const life = this.#wake();
    // Handlers never overlap.
    if (life.ringing) return void (alarm.waiting = true);
    life.ringing = true;
    trace?.(`alarm ${this.kind} ${this.name}`);
    this.invoke("alarm", [], ({ error }) => {
      life.ringing = false;
      if (error && !(error instanceof Fault)) clock.fail(error);
      if (this.alarm !== alarm) return this.alarm?.waiting && this.#setAlarm(clock.now);
      if (error || faults.strikes("alarm_repeated")) this.#setAlarm(clock.now + ALARM_RETRY_MS);
      else this.#clearAlarm();
    });
  }
}
