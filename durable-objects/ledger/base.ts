import { DurableObject } from "cloudflare:workers";
import create from "../../migrations/ledger/0001-create.sql";
import nameScopes from "../../migrations/ledger/0002-name-scopes.sql";
import { parseLedgerName } from "../../shared/rules/board-id.ts";
import type { Receipt } from "../../shared/protocol/messages.ts";
import type { Mode, ModeRef } from "../../shared/rules/mode.ts";
import { ledgerLost, replaced } from "../../shared/protocol/refusals.ts";
import { Alarm } from "../storage/alarm.ts";
import { type Env, platformOf } from "../cloudflare.ts";
import { Database } from "../storage/database.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { Engine, type Enrolment, type LedgerStatus } from "./engine.ts";

/** A ledger's life: coming into being, learning modes, and delivery. Its subclasses add the calls. */
export class LedgerBase extends DurableObject<Env> {
  protected readonly platform: Platform;
  protected readonly db: Database;
  /** Absent until the first write. */
  protected engine: Engine | undefined;
  readonly #alarm: Alarm;
  readonly #fetching = new Map<string, Promise<Mode | null>>();
  /** Why it has no engine, once the registry has said. */
  #emptiness: "new" | "lost" | undefined;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.platform = platform;
    this.db = new Database(ctx, [create, nameScopes]);
    this.#alarm = new Alarm(ctx.storage, platform, `ledger ${ctx.id.name}`);
    const identity = this.db.get<Enrolment>("identity");
    if (identity) this.engine = new Engine(identity, this.db, this.#alarm, platform);
  }

  confirm(receipts: Receipt[]): void {
    for (const receipt of receipts) this.engine?.confirm(receipt);
  }

  /** Null if it has never been written to. */
  async status(): Promise<LedgerStatus | null | "lost"> {
    if (!this.engine && (await this.#whyEmpty()) === "lost") return "lost";
    return this.engine?.status() ?? null;
  }

  /** For a ledger from before a restore: stops it, and returns whether all that it ever accepted is in R2. */
  async retire(): Promise<boolean> {
    return (await this.engine?.retire()) ?? true;
  }

  /** Deletes all that a retired ledger holds. */
  async discard(): Promise<void> {
    if (this.engine?.isRetired === false || !this.db.exists) return;
    this.engine = undefined;
    this.#alarm.forget();
    await this.db.wipe();
  }

  override async alarm(): Promise<void> {
    const { engine } = this;
    if (!engine || engine.isRetired) return;
    await this.#alarm.ring(
      async () => {
        await engine.tend();
        if (engine.sweeper.due <= this.platform.now()) await this.#sweep(engine);
      },
      () => engine.nextAlarm(),
    );
  }

  /** The engine for a read, or undefined if nothing has been written. A lost ledger must not pass for an empty one. */
  protected async readable(): Promise<Engine | undefined> {
    const emptiness = this.engine ? undefined : await this.#whyEmpty();
    if (emptiness === "lost") throw ledgerLost(parseLedgerName(this.ctx.id.name!).index);
    if (emptiness === "replaced" || this.engine?.isRetired) throw replaced();
    return this.engine;
  }

  /** The engine, with storage made for it if this is the ledger's first write. */
  protected async open(): Promise<Engine> {
    if (this.engine) return this.engine;
    const { epoch, index } = parseLedgerName(this.ctx.id.name!);
    // The token is stored before it is shown, so only a ledger that has lost its storage shows another.
    this.db.create();
    if (!this.db.get("token")) this.db.set("token", this.platform.random(8));
    const deployment = await this.platform.registry.enrolLedger(epoch, index, this.db.get("token")!);
    if (deployment === "replaced") throw replaced();
    // Numbering its commits from 1 again would have the shards and the archive drop them as repeats.
    if (deployment === "lost") {
      this.#noteLost(index);
      throw ledgerLost(index);
    }
    if (this.engine) return this.engine;
    const identity = { epoch, index, ...deployment };
    this.db.set("identity", identity);
    return (this.engine = new Engine(identity, this.db, this.#alarm, this.platform));
  }

  /**
   * Runs `work` with the modes at their named versions or newer. Nothing is awaited between
   * reading them and the work, so a fence that a job has put up is always seen.
   */
  protected async withModes<T>(refs: ModeRef[], work: (engine: Engine, modes: Mode[]) => T): Promise<T> {
    const engine = await this.openWith(refs);
    return work(
      engine,
      refs.map((ref) => engine.stores.modes.atLeast(ref)),
    );
  }

  /** The engine, once it has tried to learn the modes at their named versions. */
  protected async openWith(refs: ModeRef[]): Promise<Engine> {
    const engine = this.engine ?? (await this.open());
    const { modes } = engine.stores;
    for (const { id, version } of refs) {
      // A second fetch, because the first may have been shared with one that began earlier.
      for (let tries = 0; tries < 2 && (modes.get(id)?.version ?? 0) < version; tries++) await this.#fetch(engine, id);
    }
    return engine;
  }

  protected withMode<T>(ref: ModeRef, work: (engine: Engine, mode: Mode) => T): Promise<T> {
    return this.withModes([ref], (engine, [mode]) => work(engine, mode!));
  }

  async #whyEmpty(): Promise<"new" | "lost" | "replaced"> {
    if (this.#emptiness) return this.#emptiness;
    const { epoch, index } = parseLedgerName(this.ctx.id.name!);
    const enrolled = await this.platform.registry.ledgerToken(epoch, index);
    if (enrolled === "replaced") return enrolled;
    const isOwn = enrolled.token === null || enrolled.token === this.db.get("token");
    return isOwn ? (this.#emptiness = "new") : this.#noteLost(index);
  }

  #noteLost(index: number): "lost" {
    if (this.#emptiness !== "lost") this.platform.log("ledger_lost", { ledger: index });
    return (this.#emptiness = "lost");
  }

  async #fetch(engine: Engine, id: string): Promise<void> {
    if (!this.#fetching.has(id))
      this.#fetching.set(
        id,
        this.platform.registry.modeById(id).finally(() => this.#fetching.delete(id)),
      );
    const mode = await this.#fetching.get(id)!;
    if (mode && !mode.deleted) engine.stores.modes.learn(mode);
  }

  async #sweep(engine: Engine): Promise<void> {
    const now = this.platform.now();
    const due = engine.stores.players
      .dueTimes(engine.sweeper.after)
      .filter(([, , time]) => time !== null && time <= now);
    // A quiet mode's copy can be old, and its history_days may have been raised since.
    for (const id of new Set(due.map(([mode]) => mode))) await this.#fetch(engine, id);
    engine.write((books) => engine.sweeper.step(books));
  }
}
