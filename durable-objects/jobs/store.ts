import create from "../../migrations/jobs/0001-create.sql";
import recovery from "../../migrations/jobs/0002-recovery.sql";
import type { Refusal } from "../../shared/problem.ts";
import type { JobCounts, JobReport, ListedJob } from "../../shared/protocol/jobs.ts";
import { Database, type Owner } from "../storage/database.ts";
import type { Erasure } from "./erase-archive.ts";
import { type EraseMemo, ERASING_ARCHIVE } from "./erase.ts";
import { EVERYTHING, UNHINDERED } from "./job.ts";
import { KINDS } from "./kinds.ts";

export interface Work {
  memo: object;
  /** Absent before the first step. */
  phase?: string;
  cursor: object;
  failures: number;
  /** Set while the job cleans up after failing. */
  failure?: Refusal;
}

export interface Unfinished {
  report: JobReport;
  work: Work;
  due: number;
}

export interface Schedule {
  /** When to look for windows to close, and the mode to go on after. */
  tickAt: number;
  after: string;
  compactAt: number;
}

/** The first unfinished job of each lock, with none ahead of it that runs alone; or that one, if it is first of all. */
const RUNNABLE = `
  WITH heads AS (SELECT lock, min(position) AS position FROM jobs WHERE ended_at IS NULL GROUP BY lock)
  SELECT position FROM heads WHERE CASE
    WHEN lock LIKE '${UNHINDERED}%' THEN true
    WHEN lock = '${EVERYTHING}' THEN position = (
      SELECT min(position) FROM heads WHERE lock NOT LIKE '${UNHINDERED}%' AND lock != '${ERASING_ARCHIVE}')
    ELSE position < coalesce((SELECT position FROM heads WHERE lock = '${EVERYTHING}'), position + 1) END`;

export class JobStore {
  readonly #db: Database;

  constructor(owner: Owner) {
    this.#db = new Database(owner, [create, recovery]);
  }

  get exists(): boolean {
    return this.#db.exists;
  }

  schedule(): Schedule | undefined {
    return this.#db.get("schedule");
  }

  saveSchedule(schedule: Schedule): void {
    this.#db.create();
    this.#db.set("schedule", schedule);
  }

  get isRecovered(): boolean {
    return this.#db.get("recovered") === true;
  }

  noteRecovered(): void {
    this.#db.create();
    this.#db.set("recovered", true);
  }

  add({ report, work, due }: Unfinished, lock: string, subject: string | null): void {
    this.#db.create();
    if (subject !== null && this.#db.first("SELECT 1 FROM jobs WHERE subject = ?", subject)) return;
    this.#db.run(
      "INSERT OR IGNORE INTO jobs (id, kind, lock, subject, due, report, work) VALUES (?, ?, ?, ?, ?, ?, ?)",
      report.job_id,
      report.kind,
      lock,
      subject,
      due,
      JSON.stringify(report),
      JSON.stringify(work),
    );
  }

  /** Soonest due first. */
  runnable(limit: number): Unfinished[] {
    const query = `SELECT report, work, due FROM jobs WHERE position IN (${RUNNABLE}) ORDER BY due, position LIMIT ?`;
    return this.#db
      .all<[string, string, number]>(query, limit)
      .map(([report, work, due]) => ({ report: JSON.parse(report) as JobReport, work: JSON.parse(work) as Work, due }));
  }

  save({ report, work, due }: Unfinished): void {
    const lock = KINDS[report.kind].relock?.[work.phase!] ?? null;
    const statement =
      "UPDATE jobs SET report = ?, work = ?, due = ?, lock = coalesce(?, lock) WHERE id = ? AND ended_at IS NULL";
    this.#db.run(statement, JSON.stringify(report), JSON.stringify(work), due, lock, report.job_id);
  }

  waitingErasures(limit: number): Erasure[] {
    const query = `SELECT id, json_extract(work, '$.memo') FROM jobs
      WHERE ended_at IS NULL AND lock = ? AND json_extract(work, '$.memo.outOfArchive') IS NULL ORDER BY position LIMIT ?`;
    return this.#db.all<[string, string]>(query, ERASING_ARCHIVE, limit).map(([job, memo]) => {
      const { player, erasedAt, unfriendedAt } = JSON.parse(memo) as Required<EraseMemo>;
      return { job, player, erasedAt, unfriendedAt };
    });
  }

  noteErased(jobs: string[]): void {
    const statement = `UPDATE jobs SET work = json_set(work, '$.memo.outOfArchive', json('true'))
      WHERE id IN (SELECT value FROM json_each(?))`;
    this.#db.run(statement, JSON.stringify(jobs));
  }

  /** From here on, another job for the same subject is not a repeat of this one. */
  dropSubject(id: string): void {
    this.#db.run("UPDATE jobs SET subject = NULL WHERE id = ? AND subject IS NOT NULL", id);
  }

  end(report: JobReport, now: number): void {
    this.#db.run(
      "UPDATE jobs SET report = ?, work = NULL, subject = NULL, ended_at = ? WHERE id = ?",
      JSON.stringify(report),
      now,
      report.job_id,
    );
  }

  /** The reports of the unfinished jobs but one. */
  othersUnfinished(id: string): JobReport[] {
    return this.#reports("SELECT report FROM jobs WHERE ended_at IS NULL AND id != ?", id);
  }

  hasUnfinished(column: "lock" | "kind", value: string): boolean {
    return this.#reports(`SELECT report FROM jobs WHERE ended_at IS NULL AND ${column} = ? LIMIT 1`, value).length > 0;
  }

  delete(id: string): void {
    this.#db.run("DELETE FROM jobs WHERE id = ?", id);
  }

  saveReport(report: JobReport): void {
    this.#db.run("UPDATE jobs SET report = ? WHERE id = ?", JSON.stringify(report), report.job_id);
  }

  report(id: string): JobReport | undefined {
    return this.#reports("SELECT report FROM jobs WHERE id = ?", id)[0];
  }

  /** Newest first, from before a position on. */
  recent(mode: string | undefined, before: number, limit: number): ListedJob[] {
    if (!this.exists) return [];
    const query = `SELECT position, report FROM jobs
      WHERE position < ?1 AND (?2 IS NULL OR json_extract(report, '$.mode') = ?2) ORDER BY position DESC LIMIT ?3`;
    return this.#db
      .all<[number, string]>(query, before, mode ?? null, limit)
      .map(([position, report]) => ({ position, report: JSON.parse(report) as JobReport }));
  }

  reportsNaming(player: string): JobReport[] {
    return this.#reports("SELECT report FROM jobs WHERE kind = 'replay' AND instr(report, ?)", JSON.stringify(player));
  }

  deleteCorrections(player: string): void {
    this.#db.run("DELETE FROM jobs WHERE kind = 'correct' AND json_extract(work, '$.memo.player') = ?", player);
  }

  deleteEndedBefore(time: number): void {
    this.#db.run("DELETE FROM jobs WHERE ended_at < ?", time);
  }

  unfinished(): JobCounts {
    if (!this.exists) return { all: 0, pending: 0, failing: 0 };
    const query = `SELECT count(*), total(kind IN ('correct', 'refill', 'recover')), total(json_extract(work, '$.failures') > 0)
      FROM jobs WHERE ended_at IS NULL`;
    const [all, pending, failing] = this.#db.first<[number, number, number]>(query)!;
    return { all, pending, failing };
  }

  #reports(query: string, value: string | number): JobReport[] {
    return this.exists ? this.#db.all<[string]>(query, value).map(([report]) => JSON.parse(report) as JobReport) : [];
  }
}
