import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { ensure } from "../../shared/collections.ts";
import { ARCHIVE, JOB } from "../../shared/limits.ts";
import { deploymentOf } from "../../shared/mode.ts";
import { attemptAsync, type Outcome, Problem } from "../../shared/problem.ts";
import { isoTime } from "../../shared/windows.ts";
import { compactSome } from "../archive/compaction.ts";
import type { Owed } from "../registry/owed.ts";
import { notEmpty } from "../registry/refusals.ts";
import { Alarm } from "../runtime/alarm.ts";
import { type Env, platformOf } from "../runtime/cloudflare.ts";
import { fanOut, impatient } from "../runtime/fan-out.ts";
import type { Platform } from "../runtime/platform.ts";
import type { Runner } from "./job.ts";
import { type JobRequest, lockOf } from "./kinds.ts";
import type { Preview } from "./replay.ts";
import { dropRequest, isSaved, type SavedRequest, savedRequests, saveRequest } from "./saved-requests.ts";
import { stepJob } from "./step.ts";
import { type JobReport, JobStore, type Schedule, type Unfinished } from "./store.ts";

const MODES_PER_TICK = 500;
const PERCENT = 100;

export interface JobsStatus extends ReturnType<JobStore["unfinished"]> {
  isRestoring: boolean;
}

/** Runs long work on its alarm, and starts the work that the clock and the registry call for. */
export class Jobs extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #store: JobStore;
  readonly #alarm: Alarm;
  readonly #runner: Runner;
  /** By job: its request, on its way to R2. */
  readonly #saving = new Map<string, Promise<void>>();
  #recovering: Promise<void> | undefined;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = {
      ...platform,
      ledger: (name) => impatient(platform, platform.ledger(name), JOB.callMs),
      coordinator: (board) => impatient(platform, platform.coordinator(board), JOB.callMs),
      shard: (name) => impatient(platform, platform.shard(name), JOB.callMs),
    };
    this.#store = new JobStore(ctx);
    this.#alarm = new Alarm(ctx.storage, platform, "jobs");
    const oneRound = pLimit(1);
    this.#runner = {
      compact: (after) => oneRound(() => compactSome(platform, after)),
      close: ({ mode, modeId, window }) =>
        this.#add(
          platform.random(8),
          { kind: "close", mode, memo: { modeId, window, automatic: true } },
          `close/${modeId}/${window}`,
        ),
      queueOwed: (owed) => this.#addOwed(owed),
      resume: (saved) => this.#resume(saved),
      makeWayFor: (job) => this.#makeWayFor(job),
      forget: (player) => this.#forget(player),
      waitingErasures: (limit) => this.#store.waitingErasures(limit),
      noteErased: (jobs) => this.#store.noteErased(jobs),
    };
  }

  /** The caller picks the id, so that a call made twice starts one job. */
  start(id: string, request: JobRequest): Promise<Outcome<void>> {
    return attemptAsync(async () => {
      await this.#recover();
      if (!this.#store.report(id)) {
        this.#checkRoomFor(request);
        this.#add(id, request, null);
        this.#arm();
      }
      if (isSaved(request.kind, request.memo) && this.#store.report(id)?.state === "running")
        await this.#save(id, request);
    });
  }

  /** Each subject is "mode id/player". */
  async correct(subjects: string[]): Promise<void> {
    await this.#recover();
    for (const subject of subjects) {
      const cut = subject.indexOf("/");
      const memo = { modeId: subject.slice(0, cut), player: subject.slice(cut + 1) };
      this.#add(this.#platform.random(8), { kind: "correct", memo }, `correct/${subject}`);
    }
    this.#arm();
  }

  /** For a mode that has windows to refill. */
  async refill(mode: Owed["mode"]): Promise<void> {
    await this.#recover();
    this.#repair(mode, "refill");
    this.#arm();
  }

  /** Starts the clock's work if it has not begun, and arms the alarm. */
  async wake(): Promise<void> {
    this.#arm();
    await this.#recover();
  }

  report(id: string): JobReport | null {
    return this.#store.report(id) ?? null;
  }

  recent(mode: string | undefined, before: number, limit: number): ReturnType<JobStore["recent"]> {
    return this.#store.recent(mode, before, limit);
  }

  async status(): Promise<JobsStatus> {
    await this.#recover();
    return { ...this.#store.unfinished(), isRestoring: this.#store.hasUnfinished("kind", "restore") };
  }

  override alarm(): Promise<void> {
    return this.#alarm.ring(
      async () => {
        const due = this.#store.runnable(JOB.concurrent).filter((job) => job.due <= this.#platform.now());
        await fanOut(due, (job) => this.#step(job));
        if (this.#schedule().tickAt <= this.#platform.now()) await this.#tick();
      },
      () => this.#nextAlarm(),
    );
  }

  #arm(): void {
    this.#alarm.by(this.#nextAlarm());
  }

  #checkRoomFor({ kind }: JobRequest): void {
    if (kind === "restore") {
      if (this.#store.hasUnfinished("kind", kind)) throw notEmpty();
    } else if (this.#store.unfinished().all >= JOB.queued) {
      throw new Problem(503, "too_many_jobs", `${JOB.queued} jobs are waiting`, 60);
    }
  }

  #save(id: string, request: JobRequest): Promise<void> {
    const save = (): Promise<void> =>
      saveRequest(this.#platform.bucket, { id, request, at: this.#platform.now() }).finally(() =>
        this.#saving.delete(id),
      );
    return ensure(this.#saving, id, save);
  }

  /**
   * Empty storage may be new or lost, so the runner looks once for work that is owed. It does so before it
   * takes any job: a replay that went ahead of a half-done closing would leave that window's scores behind.
   */
  async #recover(): Promise<void> {
    if (this.#store.isRecovered) return;
    await (this.#recovering ??= this.#findOwed().finally(() => (this.#recovering = undefined)));
  }

  async #findOwed(): Promise<void> {
    const { registry, bucket } = this.#platform;
    const { deployment } = await registry.status();
    if (!deployment || deployment.restoring) return;
    let hasPast = (await savedRequests(bucket, 1)).requests.length > 0;
    for (let after: string | null = ""; after !== null;) {
      const page = await registry.owed(after, MODES_PER_TICK);
      this.#addOwed(page.owed);
      hasPast ||= page.hasScores;
      after = page.after;
    }
    if (hasPast) this.#add(this.#platform.random(8), { kind: "recover", memo: {} }, "recover");
    this.#arm();
    this.#store.noteRecovered();
  }

  #addOwed(owed: Owed[]): void {
    for (const { mode, closings, repair, needsRefill } of owed) {
      // A job that is under way leaves the record looking just as a lost one does.
      const isBusy = this.#store.hasUnfinished("lock", mode.id);
      for (const window of closings) this.#runner.close({ mode: mode.name, modeId: mode.id, window });
      if (repair && !isBusy) this.#repair(mode, repair);
      if (needsRefill) this.#repair(mode, "refill");
    }
  }

  #repair(mode: Owed["mode"], kind: NonNullable<Owed["repair"]> | "refill"): void {
    const modeId = mode.id;
    const requests = {
      delete_mode: { kind: "delete_mode", memo: { modeId, deployment: deploymentOf(mode) } },
      abandon_replay: { kind: "abandon_replay", memo: { modeId } },
      refill: { kind: "refill", memo: { modeId, body: {}, refill: true } },
    } satisfies Record<string, JobRequest>;
    this.#add(this.#platform.random(8), { ...requests[kind], mode: mode.name }, `${kind}/${modeId}`);
  }

  #resume({ id, request, at }: SavedRequest): void {
    if (this.#store.report(id)?.state === "failed") this.#store.delete(id);
    this.#add(id, request, null, at);
  }

  #makeWayFor(restore: string): void {
    const now = this.#platform.now();
    const error = "a restore took its place, and starts it again if it is an erasure, a closing or a deletion";
    for (const report of this.#store.othersUnfinished(restore))
      this.#store.end({ ...report, state: "failed", step: undefined, error, ended_at: isoTime(now) }, now);
    this.#store.noteRecovered();
  }

  #schedule(): Schedule {
    const stored = this.#store.schedule();
    if (stored) return stored;
    const now = this.#platform.now();
    const schedule = { tickAt: now + JOB.tickMs, after: "", compactAt: now + ARCHIVE.compactMs };
    this.#store.saveSchedule(schedule);
    return schedule;
  }

  #nextAlarm(): number {
    return Math.min(this.#schedule().tickAt, this.#store.runnable(1)[0]?.due ?? Infinity);
  }

  #add(id: string, request: JobRequest, subject: string | null, createdAt = this.#platform.now()): void {
    this.#schedule();
    const { kind, memo, mode } = request;
    const now = this.#platform.now();
    const window = "window" in memo ? memo.window : undefined;
    const report: JobReport = {
      job_id: id,
      kind,
      mode,
      window,
      state: "running",
      step: "queued",
      done: 0,
      total: PERCENT,
      created_at: isoTime(createdAt),
    };
    this.#store.add({ report, work: { memo, cursor: {}, failures: 0 }, due: now }, lockOf(request), subject);
  }

  async #step(job: Unfinished): Promise<void> {
    const { job_id: id, kind } = job.report;
    // One that has begun may already have passed what a new ban, void or change of windows needs done.
    if (kind === "correct" || kind === "refill") this.#store.dropSubject(id);
    const stepped = await stepJob(job, this.#platform, this.#runner);
    if (stepped.work) return this.#store.save(stepped);
    if (this.#store.report(id)?.state !== "running") return;
    if (isSaved(kind, job.work.memo)) {
      await Promise.allSettled([this.#saving.get(id)]);
      await dropRequest(this.#platform.bucket, id);
    }
    this.#store.end(stepped.report, this.#platform.now());
  }

  /** It asks what is overdue, not what has just come due, so time spent down loses nothing. */
  async #tick(): Promise<void> {
    const { registry } = this.#platform;
    const schedule = this.#schedule();
    await this.#recover();
    const { owed, after } = await registry.owed(schedule.after, MODES_PER_TICK);
    this.#addOwed(owed);
    const deployment = schedule.compactAt <= this.#platform.now() ? (await registry.status()).deployment : null;
    const now = this.#platform.now();
    if (deployment) {
      this.#add(
        this.#platform.random(8),
        { kind: "compact", memo: { deployment: deploymentOf(deployment) } },
        "compact",
      );
      this.#store.deleteEndedBefore(now - JOB.keepMs);
      schedule.compactAt = now + ARCHIVE.compactMs;
    }
    this.#store.saveSchedule({ ...schedule, after: after ?? "", tickAt: after === null ? now + JOB.tickMs : now });
  }

  #forget(player: string): void {
    this.#store.deleteCorrections(player);
    for (const report of this.#store.reportsNaming(player)) {
      for (const entry of (report.result as Partial<Preview> | undefined)?.top ?? []) {
        if (entry.player_id === player) Object.assign(entry, { player_id: null, name: null, metadata: undefined });
      }
      this.#store.saveReport(report);
    }
  }
}
