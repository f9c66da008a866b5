import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { type BoardId, parseBoardId } from "../../shared/board-id.ts";
import { ACCESS, LEDGER, MODE, SECOND, WEBHOOK } from "../../shared/limits.ts";
import type { Mode } from "../../shared/mode.ts";
import { assert, attempt, attemptAsync, type Outcome, Problem } from "../../shared/problem.ts";
import type { ModeChanges, ReplayBody } from "../../shared/schemas/mode.ts";
import { closesAt, isLive, windowState } from "../../shared/window-state.ts";
import { FinalFiles } from "../archive/final-files.ts";
import { DEPLOYMENT_PATH, openMaster, type SavedDeployment } from "../archive/settings-files.ts";
import { Alarm } from "../runtime/alarm.ts";
import { type Env, platformOf } from "../runtime/cloudflare.ts";
import type { Platform } from "../runtime/platform.ts";
import { backUp, needsResealing } from "./backup.ts";
import { type BoardRow, type DeploymentRecord, type Key, RegistryStore, type Webhook } from "./store.ts";
import * as transitions from "./transitions.ts";

export function checkPartitions(recorded: number | undefined, configured: number): void {
  if (!Number.isInteger(configured) || configured < 1 || configured > LEDGER.partitions) {
    throw new Problem(
      503,
      "misconfigured",
      `LEDGER_PARTITIONS must be a whole number from 1 to ${LEDGER.partitions}`,
      60,
    );
  }
  if (recorded === undefined || recorded === configured) return;
  const detail = `LEDGER_PARTITIONS is ${configured}, but this deployment's players are in ${recorded}: set it back, or restore into a new one`;
  throw new Problem(503, "misconfigured", detail, 60);
}

export function notEmpty(): Problem {
  return new Problem(409, "not_empty", "only an empty deployment can be restored");
}

export function restoring(): Problem {
  return new Problem(503, "restoring", "a restore is rebuilding this deployment", 10);
}

/** The deployment's settings: modes, keys, and which boards have objects. It calls no other object. */
export class Registry extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #store: RegistryStore;
  readonly #alarm: Alarm;
  readonly #oneBackup = pLimit(1);

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = platform;
    this.#store = new RegistryStore(ctx);
    this.#alarm = new Alarm(ctx.storage, platform, "registry");
    if (needsResealing(this.#store, platform)) {
      this.#store.markUnsaved(DEPLOYMENT_PATH);
      this.#changed();
    }
  }

  /** Null until the first write. */
  deployment(): DeploymentRecord | null {
    return this.#store.deployment() ?? null;
  }

  ensureDeployment(): Promise<Outcome<DeploymentRecord>> {
    return attemptAsync(() => this.#ensure());
  }

  /** A ledger's first write. One that enrols twice with different tokens has lost what it held. */
  enrolLedger(
    epoch: string,
    index: number,
    token: string,
  ): Pick<DeploymentRecord, "partitions" | "salt"> | "replaced" | "lost" {
    const deployment = this.#store.deployment();
    if (deployment?.epoch !== epoch) return "replaced";
    return this.#store.enrol(index, token) ? { partitions: deployment.partitions, salt: deployment.salt } : "lost";
  }

  mode(name: string): Mode | null {
    return this.#store.modeByName(name) ?? null;
  }

  modeById(id: string): Mode | null {
    return this.#store.modeById(id) ?? null;
  }

  /** By name. */
  modes(after: string, limit: number): Mode[] {
    return this.#store.modes(after, limit);
  }

  /** Whether any of the modes, or with null any mode at all, has `client_scores`. */
  allowsClients(names: string[] | null): boolean {
    return this.#store.allowsClients(names);
  }

  putMode(name: string, changes: ModeChanges): Promise<Outcome<Mode>> {
    return attemptAsync(async () => {
      const deployment = await this.#ensure();
      const existing = this.#store.modeByName(name);
      if (existing) return this.#change(existing.id, (mode, now) => transitions.changeSettings(mode, changes, now));
      if (this.#store.count("modes") >= MODE.count)
        throw new Problem(409, "too_many_modes", `a deployment may have ${MODE.count} modes`);
      return this.#save(transitions.newMode(deployment, this.#platform.random(6), name, changes, this.#platform.now()));
    });
  }

  /** Frees the name at once. The record stays until `dropMode`, for the job that clears up. */
  deleteMode(id: string): Mode | null {
    return this.#store.modeById(id) ? this.#change(id, () => ({ deleted: true })) : null;
  }

  dropMode(id: string): void {
    this.#store.deleteMode(id);
    this.#changed();
  }

  key(id: string): Key | null {
    return this.#store.key(id) ?? null;
  }

  keys(): Key[] {
    return this.#store.keys();
  }

  createKey(key: Key): Promise<Outcome<void>> {
    return attemptAsync(async () => {
      await this.#ensure();
      if (this.#store.count("keys") >= ACCESS.keys)
        throw new Problem(409, "too_many_keys", `a deployment may have ${ACCESS.keys} keys`);
      this.#store.saveKey(key);
      this.#changed();
    });
  }

  /** Returns whether there was such a key. */
  deleteKey(id: string): boolean {
    if (!this.#store.key(id)) return false;
    this.#store.deleteKey(id);
    this.#changed();
    return true;
  }

  webhooks(): Webhook[] {
    return this.#store.webhooks();
  }

  createWebhook(webhook: Webhook): Outcome<void> {
    return attempt(() => {
      const others = this.#store.webhooks().filter(({ id }) => id !== webhook.id);
      if (others.length >= WEBHOOK.count)
        throw new Problem(409, "too_many_webhooks", `a deployment may have ${WEBHOOK.count} webhooks`);
      this.#store.saveWebhooks([...others, webhook]);
      this.#changed();
    });
  }

  /** Returns whether there was such a webhook. */
  deleteWebhook(id: string): boolean {
    const webhooks = this.#store.webhooks();
    if (!webhooks.some((webhook) => webhook.id === id)) return false;
    this.#store.saveWebhooks(webhooks.filter((webhook) => webhook.id !== id));
    this.#changed();
    return true;
  }

  /** Reserves the number 0, or null if the board is not live. One that had numbers before has lost its coordinator. */
  registerBoard(board: BoardId): { mode: Mode; numbersBefore: number } | null {
    const parts = parseBoardId(board);
    const mode = this.#store.modeById(parts.modeId);
    if (mode?.epoch !== parts.epoch || !isLive(mode, parts.key)) return null;
    return { mode, numbersBefore: this.#store.reserveNumbers(parts, 1) };
  }

  reserveNumbers(board: BoardId, count: number): number {
    assert(this.numbersUsed(board) > 0, "only a registered board takes numbers");
    return this.#store.reserveNumbers(parseBoardId(board), count);
  }

  numbersUsed(board: BoardId): number {
    const parts = parseBoardId(board);
    return parts.epoch === this.#store.deployment()?.epoch ? this.#store.numbersUsed(parts) : 0;
  }

  dropBoard(board: BoardRow): void {
    this.#store.deleteBoard(board);
  }

  boards(filter: Partial<BoardRow>, after: BoardRow | undefined, limit: number): BoardRow[] {
    return this.#store.boards(filter, after, limit);
  }

  /** The windows due to close among some modes, and the name to go on after, or null at the end. */
  dueWindows(
    after: string,
    limit: number,
  ): { due: { mode: string; modeId: string; window: string }[]; after: string | null } {
    const now = this.#platform.now();
    const modes = this.#store.modes(after, limit);
    const due = modes.flatMap((mode) => {
      const windows = new Set([
        ...mode.closing,
        ...mode.held.map(([key]) => key),
        ...this.#store.windowsWithBoards(mode.id),
      ]);
      const isDue = (window: string): boolean => windowState(mode, window) !== "open" || closesAt(mode, window) <= now;
      return mode.restoring
        ? []
        : [...windows].filter(isDue).map((window) => ({ mode: mode.name, modeId: mode.id, window }));
    });
    return { due, after: modes.length === limit ? modes.at(-1)!.name : null };
  }

  fence(id: string, window: string, onlyIfDue: boolean): Mode {
    return this.#change(id, (mode, now) => transitions.fence(mode, window, onlyIfDue, now));
  }

  finishClosing(id: string, window: string): Mode {
    return this.#change(id, (mode, now) =>
      transitions.finishClosing(mode, window, this.#store.windowsWithBoards(id), now),
    );
  }

  /** Opens past windows for an import, or answers 409 for one that has final standings. */
  holdWindows(id: string, windows: string[]): Promise<Outcome<Mode>> {
    return attemptAsync(async () => {
      const before = this.#existing(id);
      const closed = (window: string): Problem =>
        new Problem(409, "window_closed", `window ${window} has final standings`);
      for (const window of windows.filter((key) => windowState(before, key) === "closed")) {
        if (await new FinalFiles(this.#platform.bucket, id, window).window()) throw closed(window);
      }
      return this.#change(id, (mode, now) => {
        const shut = windows.find(
          (key) => ![windowState(before, key), "open"].includes(windowState(mode, key)) || mode.closing.includes(key),
        );
        if (shut) throw closed(shut);
        return transitions.hold(mode, windows, now);
      });
    });
  }

  beginReplay(id: string, body: ReplayBody): Outcome<Mode> {
    return attempt(() => this.#change(id, (mode, now) => transitions.beginReplay(mode, body, now)));
  }

  /** Without a body, the replay's rules are dropped instead of swapped in. */
  endReplay(id: string, body?: ReplayBody): Mode {
    return this.#change(id, (mode) => (body ? transitions.swapRules(mode, body) : transitions.abandonReplay(mode)));
  }

  /** Starts a new epoch. `keysUsable` says whether the operator's key opened the saved master secret. */
  beginRestore(saved: SavedDeployment): Outcome<{ deployment: DeploymentRecord; keysUsable: boolean }> {
    return attempt(() => {
      const master = openMaster(saved, this.#platform.adminKey ?? "");
      const existing = this.#store.deployment();
      if (existing && !existing.restoring) throw notEmpty();
      const deployment =
        existing ?? this.#create({ salt: saved.salt, master: master ?? this.#platform.random(32), restoring: true });
      return { deployment, keysUsable: master !== undefined };
    });
  }

  install(modes: Mode[], keys: Key[]): void {
    const deployment = this.#store.deployment()!;
    for (const mode of modes)
      if (!this.#store.modeById(mode.id)) this.#save(transitions.restoredMode(mode, deployment));
    for (const key of keys) this.#store.saveKey(key);
    this.#changed();
  }

  finishRestoring(id: string): Mode {
    return this.#change(id, () => ({ restoring: undefined }));
  }

  finishRestore(): void {
    this.#store.saveDeployment({ ...this.#store.deployment()!, restoring: undefined });
    this.#changed();
  }

  /** Settings that R2 does not have yet. */
  unsaved(): number {
    return this.#store.count("unsaved");
  }

  /** Copies changed settings to R2 now. Returns whether none is left. */
  async backUp(): Promise<boolean> {
    await this.#oneBackup(() => backUp(this.#store, this.#platform));
    return this.unsaved() === 0;
  }

  override alarm(): Promise<void> {
    return this.#alarm.ring(
      () => this.backUp(),
      // R2 takes one write a second to a key.
      () => (this.unsaved() > 0 ? this.#platform.now() + SECOND : Infinity),
    );
  }

  async #ensure(): Promise<DeploymentRecord> {
    // Starting afresh would mix this deployment's log with the one that the bucket holds.
    const occupied = !this.#store.deployment() && (await this.#platform.bucket.head(DEPLOYMENT_PATH)) !== null;
    const existing = this.#store.deployment();
    checkPartitions(existing?.partitions, this.#platform.partitions);
    if (existing?.restoring) throw restoring();
    if (existing) return existing;
    if (occupied) {
      throw new Problem(
        409,
        "restore_needed",
        "the bucket holds an earlier deployment's archive: POST /v1/restore, or bind an empty bucket",
      );
    }
    return this.#create({ salt: this.#platform.random(16), master: this.#platform.random(32) });
  }

  #create(secrets: Omit<DeploymentRecord, "epoch" | "partitions">): DeploymentRecord {
    checkPartitions(undefined, this.#platform.partitions);
    const deployment = { epoch: this.#platform.random(4), partitions: this.#platform.partitions, ...secrets };
    this.#store.saveDeployment(deployment);
    this.#changed();
    return deployment;
  }

  #existing(id: string): Mode {
    const mode = this.#store.modeById(id);
    if (!mode) throw new Problem(404, "unknown_mode", "the mode has been deleted");
    return mode;
  }

  #change(id: string, transition: (mode: Mode, now: number) => transitions.Transition): Mode {
    const mode = this.#existing(id);
    const changed = { ...mode, ...transition(mode, this.#platform.now()) };
    return JSON.stringify(changed) === JSON.stringify(mode)
      ? mode
      : this.#save({ ...changed, version: mode.version + 1 });
  }

  #save(mode: Mode): Mode {
    this.#store.saveMode(mode);
    this.#changed();
    return mode;
  }

  #changed(): void {
    this.#alarm.by(this.#platform.now());
  }
}
