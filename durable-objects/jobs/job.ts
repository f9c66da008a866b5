// A job is a list of phases, and a phase is run a bounded step at a time. What a step leaves in
// `memo` and its cursor is stored only if it returns, so after a failure or a reset the same step
// runs again from the same place: every step must be safe to repeat.
import type { LRUCache } from "lru-cache";
import type { JobReport, JobRequest } from "../../shared/protocol/jobs.ts";
import type { Platform } from "../../shared/protocol/platform.ts";
import type { Owed } from "../../shared/protocol/registry.ts";

/**
 * A step's answer: the phase is over, or the milliseconds to wait before its next step. A job whose lock
 * has grown must "requeue", which sends it behind the jobs that may have begun under its old one.
 * One whose work has been spoilt goes back to an earlier phase.
 */
export type Next = "done" | "requeue" | number | { backTo: string };

export const AGAIN = 0;
/** For a step that is waiting on deliveries or on another object. */
export const SOON = 100;

/** One player to take out of the archive. What is logged of the id after these times is a new player's. */
export interface Erasure {
  job: string;
  player: string;
  erasedAt: number;
  unfriendedAt: number;
}

/** A job as it is asked for. */
export interface AskedJob {
  id: string;
  request: JobRequest;
  at: number;
}

/** How one job queues others. */
export interface JobIntake {
  close(mode: Pick<Owed["mode"], "id" | "name">, window: string): void;
  refill(mode: Owed["mode"]): void;
  addOwed(owed: Owed[]): void;
  /** Queues a saved request again, unless its job is under way or done. */
  resume(saved: AskedJob): void;
  /** For a restore: ends every other job. The restore itself finds what is owed. */
  makeWayFor(restore: string): void;
}

/** By job, and then by ledger: the players whom it has read off the boards. See entrants.ts. */
export type EntrantLists = LRUCache<string, Map<number, string[]>>;

/** What jobs need from the object that runs them. */
export interface Runner {
  /** Finishes a round of compaction that 0.1.0 began, in turn with any other job. */
  finishSharedRound(): Promise<void>;
  readonly intake: JobIntake;
  readonly entrants: EntrantLists;
  /** Whether it is still going over what an upgrade or a loss of storage may have left undone. */
  isRecovering(): boolean;
  /** Writes a job's saved request again, with something that it must keep to if it is resumed. */
  saveAgain(id: string, request: JobRequest): Promise<void>;
  /** Takes a player out of other jobs' records. */
  forget(player: string): void;
  /** The erasures that have only the archive left, oldest first. */
  waitingErasures(limit: number): Erasure[];
  /** These jobs' players are out of the archive. */
  noteErased(jobs: string[]): void;
}

export interface Job<Memo> {
  readonly id: string;
  readonly platform: Platform;
  readonly runner: Runner;
  /** What the job was asked, and what its phases hand on. */
  readonly memo: Memo;
  /** The current phase's place, which starts as `initial`. */
  cursor<T extends object>(initial: T): T;
  /** How much of the current phase is done, from 0 to 1. */
  progress(share: number): void;
}

export type Phase<Memo> = (job: Job<Memo>) => Promise<Next>;

export interface JobKind<Memo> {
  /** By name, in order. A stored job names its phase, so a name must keep its meaning. */
  phases: Record<string, Phase<Memo>>;
  /** Run in place of the remaining phases if one throws a Problem, or the job is stopped. Any other error is retried. */
  cleanUp?: Record<string, Phase<Memo>>;
  /** For a job whose change another object makes: has that give it up, or returns false if it is too late. */
  takeBack?(job: Pick<Job<Memo>, "platform" | "memo">): Promise<boolean>;
  /** Lifts what a cancelled job forbids to callers, before the cancel is answered. A step may still be running. */
  release?(job: Pick<Job<Memo>, "platform" | "memo">): Promise<void>;
  /** The lock that the job holds in a phase. With undefined it keeps the one that it has. */
  lockIn?(phase: string, memo: Memo): string | undefined;
  /** Phases that an earlier release had, each with the one from which a job that was in it starts over. */
  formerPhases?: Record<string, string>;
  /** Phases that this job has no need of. */
  skips?(memo: Memo, phase: string): boolean;
  /** What its steps have learnt about its subject, which is added to its report. */
  subject?(memo: Memo): Partial<JobReport>;
  result(memo: Memo): Record<string, unknown>;
}
