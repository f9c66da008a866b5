import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { finishSharedRound } from "../../shared/archive/compaction.ts";
import { ensure } from "../../shared/collections.ts";
import { ARCHIVE, JOB } from "../../shared/limits.ts";
import { assert, attempt, attemptAsync, type Outcome, Problem, type Refusal } from "../../shared/problem.ts";
import { fanOut, withDeadline } from "../../shared/protocol/fan-out.ts";
import type {
  JobFilter,
  JobReport,
  JobRequest,
  JobsApi,
  JobsStatus,
  Kind,
  ListedJob,
} from "../../shared/protocol/jobs.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import { notEmpty } from "../../shared/protocol/refusals.ts";
import type { Owed, SplitRequest } from "../../shared/protocol/registry.ts";
import { deploymentOf } from "../../shared/rules/mode.ts";
import { type Env, platformOf } from "../cloudflare.ts";
import { Alarm } from "../storage/alarm.ts";
import { newEntrantLists } from "./entrants.ts";
import { Intake } from "./intake.ts";
import type { Runner } from "./job.ts";
import type { Preview } from "./replay.ts";
import { dropRequest, isSaved, replaceRequest, saveRequest } from "./saved-requests.ts";
import { endedEarly, kindOfJob, needsCleanUp, stepJob } from "./step.ts";
import { JobStore, type Schedule, type Unfinished } from "./store.ts";
import type { Waiting } from "./waiting-line.ts";
import { CANCELLED, obstacleTo, tooLate } from "./cancelling.ts";
import { modeDeleted } from "./phases.ts";
import { type Asker, countOwnErasure } from "../../shared/rules/own-erasures.ts";
import { playersOf } from "./subjects.ts";

const LONG_KINDS: Kind[] = [
  "replay",
  "refill",
  "reopen",
  "clear_level",
  "recover",
  "delete_mode",
  "purge_mode",
  "restore",
];

/** Runs long work on its alarm, and starts the work that the clock and the registry call for. */
export class Jobs extends DurableObject<Env> implements JobsApi {
  readonly #platform: Platform;
  readonly #store: JobStore;
  readonly #intake: Intake;
  readonly #alarm: Alarm;
  readonly #runner: Runner;
  /** By job: its request, on its way to R2. */
  readonly #saving = new Map<string, Promise<void>>();
  /** The jobs that have been stopped since their last step began. */
  readonly #stopped = new Set<string>();
  #recovering: Promise<boolean> | undefined;

  constructor(ctx: DurableObjectState, env: Env, platform: Platform = platformOf(env)) {
    super(ctx, env);
    this.#platform = {
      ...platform,
      ledger: (name) => withDeadline(platform, platform.ledger(name), JOB.callMs),
      coordinator: (board) => withDeadline(platform, platform.coordinator(board), JOB.callMs),
      shard: (name) => withDeadline(platform, platform.shard(name), JOB.callMs),
    };
    this.#store = new JobStore(ctx);
    this.#intake = new Intake(this.#store, platform);
    this.#alarm = new Alarm(ctx.storage, platform, "jobs");
    const oneRound = pLimit(1);
    this.#runner = {
      finishSharedRound: () => oneRound(() => finishSharedRound(platform)),
      intake: this.#intake,
      entrants: newEntrantLists(),
      isRecovering: () => this.#store.hasUnfinished("kind", "recover"),
      saveAgain: (id, request) => this.#saveAgain(id, request),
      forget: (player) => this.#forget(player),
      waitingErasures: (limit) => this.#store.waitingErasures(limit),
      noteErased: (jobs) => this.#store.noteErased(jobs),
    };
  }

  start(id: string, request: JobRequest): Promise<Outcome<void>> {
    return attemptAsync(async () => {
      await this.#recover();
      if (!this.#store.report(id)) {
        this.#checkRoomFor(request);
        if (request.kind === "delete_mode") this.#stopJobsOf(request.memo.modeId);
        this.#intake.add({ id, request, at: this.#platform.now() });
        this.#arm();
      }
      if (isSaved(request.kind, request.memo) && this.#store.report(id)?.state === "running")
        await this.#save(id, request);
    });
  }

  cancel(id: string): Promise<Outcome<JobReport>> {
    return attemptAsync(async () => {
      const store = this.#store;
      const isCancelled = (): boolean => store.report(id)?.state === "cancelled";
      if (!isCancelled()) {
        const job = this.#cancellable(id);
        if ((await kindOfJob(job).takeBack?.({ platform: this.#platform, memo: job.work.memo })) === false)
          throw tooLate("its boards have been replaced already, or have lost a shard and must be");
      }
      // It is judged again, since it may have taken a step meanwhile.
      if (!isCancelled()) {
        const job = this.#cancellable(id);
        this.#stop({ ...job, report: { ...job.report, state: "cancelled", error: undefined } }, CANCELLED);
      }
      if (store.isUnfinished(id)) {
        const job = store.load(id);
        // Before the caller hears, so that no loss of storage can bring the job back.
        await this.#dropRequest(job);
        await kindOfJob(job).release?.({ platform: this.#platform, memo: job.work.memo });
        const now = this.#platform.now();
        if (!needsCleanUp(job)) store.end(endedEarly(job.report, "", now), now);
        // Those that waited for it are due.
        this.#arm();
      }
      const report = store.report(id);
      assert(report, "a cancelled job keeps its report");
      return report;
    });
  }

  async correct(subjects: string[]): Promise<void> {
    await this.#recover();
    for (const subject of subjects) {
      const cut = subject.indexOf("/");
      const memo = { modeId: subject.slice(0, cut), player: subject.slice(cut + 1) };
      this.#intake.addOnce(`correct/${subject}`, { kind: "correct", memo });
    }
    this.#arm();
  }

  async refill(mode: Owed["mode"]): Promise<void> {
    await this.#recover();
    this.#intake.refill(mode);
    this.#arm();
  }

  async split(request: SplitRequest): Promise<void> {
    await this.#recover();
    // Every later job would queue behind the split while it waited for a long or stuck one. The ledger will ask again.
    if (this.#store.unfinished().failing > 0 || LONG_KINDS.some((kind) => this.#store.hasUnfinished("kind", kind)))
      return;
    this.#intake.split(request);
    this.#arm();
  }

  async wake(): Promise<void> {
    this.#arm();
    await this.#recover();
  }

  report(id: string): JobReport | null {
    const report = this.#store.report(id);
    return report ? this.#shown(report) : null;
  }

  recent(
    mode: string | undefined,
    before: number,
    limit: number,
    within?: string[] | null,
    only?: JobFilter,
  ): ListedJob[] {
    const found = this.#store.recent(mode, before, limit, within, only);
    return found.map(({ position, report }) => ({ position, report: this.#shown(report) }));
  }

  async status(): Promise<JobsStatus> {
    await this.#recover();
    return { ...this.#store.unfinished(), isRestoring: this.#store.hasUnfinished("kind", "restore") };
  }

  allowOwnErasure(asker: Asker): Outcome<void> {
    const store = this.#store;
    return attempt(() =>
      store.saveOwnErasures(countOwnErasure(store.ownErasures(), asker, store.unfinishedCount, this.#platform.now())),
    );
  }

  async isErasing(player: string): Promise<boolean> {
    await this.#recover();
    return this.#store.isErasing(player);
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
    } else if (this.#store.unfinishedCount >= JOB.queued) {
      throw new Problem(503, "too_many_jobs", `${JOB.queued} jobs are waiting`, 60);
    }
  }

  /** A stored report, with what holds only while its job runs. */
  #shown(report: JobReport): JobReport {
    if (report.state !== "running") return report;
    const job = this.#store.load(report.job_id);
    return { ...report, ...playersOf(job), cancellable: !obstacleTo(job, this.#store.isWaiting(report.job_id)) };
  }

  #cancellable(id: string): Unfinished {
    if (!this.#store.isUnfinished(id)) throw tooLate("it has ended");
    const job = this.#store.load(id);
    const obstacle = obstacleTo(job, this.#store.isWaiting(id));
    if (obstacle) throw obstacle;
    return job;
  }

  #stop(job: Unfinished, stop: Refusal): void {
    this.#store.save({ ...job, work: { ...job.work, stop }, due: this.#platform.now() });
    this.#stopped.add(job.report.job_id);
    this.#arm();
  }

  /** A deleted mode's jobs fail, but for those that must finish if it is to be restored whole. */
  #stopJobsOf(modeId: string): void {
    for (const job of this.#store.ofMode(modeId)) {
      const { kind, job_id: id } = job.report;
      if (kind !== "restore_mode" && !obstacleTo(job, this.#store.isWaiting(id)))
        this.#stop(job, modeDeleted().refusal);
    }
  }

  /** After the first save, which could otherwise land on top of this one. */
  async #saveAgain(id: string, request: JobRequest): Promise<void> {
    while (this.#saving.has(id)) await Promise.allSettled([this.#saving.get(id)]);
    await this.#save(id, request, replaceRequest);
  }

  #save(id: string, request: JobRequest, write = saveRequest): Promise<void> {
    // The time gives a resumed job its place in line, so a second save keeps it.
    const askedAt = this.#store.report(id)?.created_at;
    const at = askedAt === undefined ? this.#platform.now() : Date.parse(askedAt);
    const save = (): Promise<void> =>
      write(this.#platform.bucket, { id, request, at }).finally(() => this.#saving.delete(id));
    return ensure(this.#saving, id, save);
  }

  /** Before the runner takes any job, it looks once for what it owes, so that the owed work comes first. */
  async #recover(): Promise<void> {
    if (this.#store.isRecovered) return;
    this.#recovering ??= this.#intake.findOwed().finally(() => (this.#recovering = undefined));
    if (await this.#recovering) this.#arm();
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

  async #step({ id }: Waiting): Promise<void> {
    const job = this.#store.begin(id);
    if (!job) return;
    this.#stopped.delete(id);
    const stepped = await stepJob(job, this.#platform, this.#runner);
    if (!stepped.work && !this.#stopped.has(id)) await this.#dropRequest(job);
    // What the step returned is then dropped, as after a reset, and the job cleans up from where it was stored.
    if (this.#stopped.delete(id)) return;
    if (stepped.work) this.#store.save(stepped);
    else this.#store.end(stepped.report, this.#platform.now());
  }

  async #dropRequest({ report: { job_id: id, kind }, work }: Unfinished): Promise<void> {
    if (!this.#store.isUnfinished(id) || !isSaved(kind, work.memo)) return;
    await Promise.allSettled([this.#saving.get(id)]);
    await dropRequest(this.#platform.bucket, id);
  }

  /** It asks what is overdue, not what has just come due, so time spent down loses nothing. */
  async #tick(): Promise<void> {
    const { registry } = this.#platform;
    const schedule = this.#schedule();
    await this.#recover();
    const { owed, after } = await registry.due(schedule.after, JOB.modesPerCall);
    this.#intake.addOwed(owed);
    const deployment = schedule.compactAt <= this.#platform.now() ? (await registry.status()).deployment : null;
    const now = this.#platform.now();
    if (deployment) {
      this.#intake.addOnce("compact", { kind: "compact", memo: { deployment: deploymentOf(deployment) } });
      this.#store.deleteEndedBefore(now - JOB.keepMs);
      schedule.compactAt = now + ARCHIVE.compactMs;
    }
    this.#store.saveSchedule({ ...schedule, after: after ?? "", tickAt: after === null ? now + JOB.tickMs : now });
  }

  #forget(player: string): void {
    this.#store.deleteCorrections(player);
    for (const report of this.#store.reportsNaming(player)) {
      if (report.player_id === player) delete report.player_id;
      for (const entry of (report.result as Partial<Preview> | undefined)?.top ?? []) {
        if (entry.player_id === player)
          Object.assign(entry, { player_id: null, name: null, metadata: undefined, attachment: undefined });
      }
      this.#store.saveReport(report);
    }
  }
}
