import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { ARCHIVE, JOB } from "../../shared/limits.ts";
import { deploymentOf } from "../../shared/mode.ts";
import { attempt, type Outcome, Problem } from "../../shared/problem.ts";
import { isoTime } from "../../shared/windows.ts";
import { compactSome } from "../archive/compaction.ts";
import { Alarm } from "../runtime/alarm.ts";
import { type Env, platformOf } from "../runtime/cloudflare.ts";
import { impatient } from "../runtime/fan-out.ts";
import type { Platform } from "../runtime/platform.ts";
import type { Runner } from "./job.ts";
import { type JobRequest, lockOf } from "./kinds.ts";
import type { Preview } from "./replay.ts";
import { stepJob } from "./step.ts";
import { type JobReport, JobStore, type Schedule, type Unfinished } from "./store.ts";

const MODES_PER_TICK = 500;
const PERCENT = 100;

/** Runs long work on its alarm, and starts the work that the clock calls for: closing and compaction. */
export class Jobs extends DurableObject<Env> {
  readonly #platform: Platform;
  readonly #store: JobStore;
  readonly #alarm: Alarm;
  readonly #runner: Runner;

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
      forget: (player) => this.#forget(player),
      waitingErasures: (limit) => this.#store.waitingErasures(limit),
      noteErased: (jobs) => this.#store.noteErased(jobs),
    };
  }

  /** The caller picks the id, so that a call made twice starts one job. */
  start(id: string, request: JobRequest): Outcome<void> {
    return attempt(() => {
      if (this.#store.unfinished().all >= JOB.queued)
        throw new Problem(503, "too_many_jobs", `${JOB.queued} jobs are waiting`, 60);
      this.#add(id, request, null);
      this.wake();
    });
  }

  /** Each subject is "mode id/player". */
  correct(subjects: string[]): void {
    for (const subject of subjects) {
      const cut = subject.indexOf("/");
      const memo = { modeId: subject.slice(0, cut), player: subject.slice(cut + 1) };
      this.#add(this.#platform.random(8), { kind: "correct", memo }, `correct/${subject}`);
    }
    this.wake();
  }

  /** Starts the clock's work if it has not begun, and arms the alarm. */
  wake(): void {
    this.#schedule();
    this.#alarm.by(this.#nextAlarm());
  }

  report(id: string): JobReport | null {
    return this.#store.report(id) ?? null;
  }

  recent(limit: number): JobReport[] {
    return this.#store.recent(limit);
  }

  unfinished(): ReturnType<JobStore["unfinished"]> {
    return this.#store.unfinished();
  }

  override alarm(): Promise<void> {
    return this.#alarm.ring(
      async () => {
        const due = this.#store.runnable(JOB.concurrent).filter((job) => job.due <= this.#platform.now());
        await Promise.all(due.map((job) => this.#step(job)));
        if (this.#schedule().tickAt <= this.#platform.now()) await this.#tick();
      },
      () => this.#nextAlarm(),
    );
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

  #add(id: string, request: JobRequest, subject: string | null): void {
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
      created_at: isoTime(now),
    };
    this.#store.add({ report, work: { memo, cursor: {}, failures: 0 }, due: now }, lockOf(request), subject);
  }

  async #step(job: Unfinished): Promise<void> {
    // A correction that has begun may already have passed the window that a new ban or void changes.
    if (job.report.kind === "correct") this.#store.dropSubject(job.report.job_id);
    const stepped = await stepJob(job, this.#platform, this.#runner);
    if (stepped.work) this.#store.save(stepped);
    else this.#store.end(stepped.report, this.#platform.now());
  }

  /** It asks what is overdue, not what has just come due, so time spent down loses nothing. */
  async #tick(): Promise<void> {
    const { registry } = this.#platform;
    const schedule = this.#schedule();
    const { due, after } = await registry.dueWindows(schedule.after, MODES_PER_TICK);
    const deployment = schedule.compactAt <= this.#platform.now() ? await registry.deployment() : null;
    const now = this.#platform.now();
    for (const window of due) this.#runner.close(window);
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
