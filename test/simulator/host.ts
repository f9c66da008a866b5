// One Durable Object: storage and an alarm that last, and an instance that can be reset between any two events.
import { Fault } from "./faults.ts";
import { Storage } from "./storage.ts";

const ALARM_RETRY_MS = 2000;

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
    const finish = (outcome) => life.calls.delete(done) && done(outcome);
    new Promise((resolve) => resolve(life.object[method](...args))).then(
      (value) => finish({ value }),
      (error) => finish({ error }),
    );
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
    this.#deleteAll();
    this.reset();
  }

  #deleteAll() {
    this.storage.wipe();
    this.#clearAlarm();
  }

  #wake() {
    if (this.#life) return this.#life;
    const world = this.#world;
    const life = { alive: true, host: this, calls: new Set(), ringing: false, object: undefined };
    const ctx = {
      id: { name: this.name },
      storage: this.#storageFor(life),
      abort: (why) => world.clock.fail(new Error(why)),
    };
    life.object = new world.product[this.kind](ctx, {}, world.platformFor(life));
    return (this.#life = life);
  }

  #storageFor(life) {
    const { storage } = this;
    const { clock } = this.#world;
    const guarded =
      (work) =>
      (...args) => {
        try {
          if (!life.alive) throw new Error("an instance used its storage after a reset");
          return work(...args);
        } catch (error) {
          // The product would log this and try again for ever.
          clock.fail(error);
          throw error;
        }
      };
    return {
      sql: {
        exec: guarded((text, ...values) => {
          const rows = storage.exec(text, values);
          return { raw: () => rows.values(), close() {} };
        }),
        get databaseSize() {
          return storage.bytes;
        },
      },
      transactionSync: (work) => storage.transaction(work),
      setAlarm: guarded((time) => Promise.resolve(this.#setAlarm(time))),
      deleteAll: guarded(() => Promise.resolve(this.#deleteAll())),
    };
  }

  #clearAlarm() {
    if (this.alarm) this.alarm.alive = false;
    this.alarm = undefined;
  }

  #setAlarm(time) {
    const { clock, faults } = this.#world;
    if (!Number.isFinite(time)) throw new RangeError(`an alarm was set for ${time}`);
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
