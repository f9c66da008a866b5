// What the operator does. Jobs overtake requests, so the model learns their order from the job list.
import assert from "node:assert/strict";
import { pathOf } from "./api.ts";

const JOBS_LISTED = 1000;

export class Operator {
  /** Each mode's highest `max_shard_entries` so far: a board hears of a change only with its next score. */
  shardLimits = new Map();
  #run;
  /** Replays and erasures, one at a time. A request sent twice starts two jobs, which its time identifies. */
  #requests = [];
  #busy = false;
  #seen = new Set();

  constructor(run) {
    this.#run = run;
  }

  /** Tiny shards are what lets a dozen players cause splits and merges. */
  putMode(mode, { max_shard_entries, ...body }) {
    this.shardLimits.set(mode, Math.max(this.shardLimits.get(mode) ?? 0, max_shard_entries));
    return this.#run.api.must("PUT /v1/modes/:mode", { mode: mode.name, body, unchecked: { max_shard_entries } });
  }

  resize() {
    const { model, random } = this.#run;
    const mode = random.pick(model.modes);
    return this.putMode(mode, { max_shard_entries: mode.settings.max_shard_entries * random.pick([1, 2, 5]) });
  }

  rebuild() {
    return this.#startOnBoard("rebuild");
  }

  verify() {
    return this.#startOnBoard("verify");
  }

  async close() {
    const { api, model, random, clock } = this.#run;
    const window = random.pick(model.windows);
    window.askedAt = Math.min(window.askedAt, clock.now);
    await api.must("POST /v1/boards/:mode/:window/close", pathOf(window));
  }

  compact() {
    return this.#run.api.must("POST /v1/archive/compact");
  }

  replay() {
    const { api, model, plan, random } = this.#run;
    const mode = random.pick(model.modes).name;
    const [from, to] = [-60_000, random.between(1, 20) * 1000].map((ms) => new Date(plan.start + ms).toISOString());
    const body = {
      operator: random.pick(["best", "latest", "sum"]),
      order: random.pick(["desc", "asc"]),
      rescore: random.chance(0.5) ? [{ from, to, multiply: random.between(1, 3), add: random.between(-2, 2) }] : [],
      dry_run: random.chance(0.2),
    };
    return this.#alone(() => this.#follow({ body }, () => api.must("POST /v1/modes/:mode/replay", { mode, body })));
  }

  erase() {
    const { api, players } = this.#run;
    return this.#alone(() =>
      players.replaceOne((player) =>
        this.#follow({ player }, () => api.must("DELETE /v1/players/:player_id", { player_id: player.id })),
      ),
    );
  }

  /** Not where there are replays or erasures: the model learns their order from the job list. */
  async loseJobs() {
    const { world, plan, random, clock, players, faults } = this.#run;
    if (plan.weights.replay || plan.weights.erase) return;
    // By chance alone, the runner would seldom be lost just while it owes a closed board a correction.
    if (random.chance(0.25)) {
      await this.close();
      await clock.sleep(random.between(5000, 15_000));
      await players.toggleBan();
      await clock.sleep(random.between(0, 1000));
    }
    world.network.hosts.get("Jobs jobs").destroy();
    faults.count("jobs_destroyed");
  }

  async restore() {
    const { api, faults } = this.#run;
    await api.insist("POST /v1/restore");
    // If the first reply was lost, asking again is refused or starts a second job, and the first does the work.
    const { jobs } = await api.must("GET /v1/jobs");
    const job = await api.finish(jobs.findLast(({ kind }) => kind === "restore"));
    assert.equal(job.state, "done", `the restore failed: ${job.error}`);
    faults.count("restore");
  }

  /** Brings the model up to the jobs that have ended, and returns those that have not. */
  async readJobs() {
    const { jobs } = await this.#run.api.must("GET /v1/jobs", { query: { limit: String(JOBS_LISTED) } });
    for (const job of jobs.toReversed()) {
      if (job.state === "running" || this.#seen.has(job.job_id)) continue;
      this.#seen.add(job.job_id);
      if (job.state === "done") this.#noteDone(job);
      else assert(this.#mayFail(job), `a job failed: ${JSON.stringify(job)}`);
    }
    return jobs.filter(({ state }) => state === "running");
  }

  #noteDone({ kind, mode: name, window, result, created_at, ended_at }) {
    const { model, faults } = this.#run;
    const request = this.#requests.findLast(({ at }) => at <= Date.parse(created_at));
    const mode = model.mode(name);
    if (kind === "close" && result.closed) model.close(mode.windows.get(window), Date.parse(ended_at));
    if (kind === "replay" && !request.body.dry_run) mode.rules = { ...mode.rules, ...request.body };
    if (kind === "erase") model.erase(request.player);
    if (kind === "verify") assert.equal(result.differences, 0, `verify of ${window} found ${JSON.stringify(result)}`);
    if (["erase", "verify", "compact"].includes(kind)) faults.count(kind);
  }

  #mayFail({ kind, mode, window, error }) {
    if (error.includes("a restore took its place")) return true;
    if (kind === "restore") return error.includes("only an empty deployment");
    return ["rebuild", "verify"].includes(kind) && this.#mayBeClosed(this.#run.model.mode(mode).windows.get(window));
  }

  #mayBeClosed({ dueAt, askedAt }) {
    return Math.min(dueAt, askedAt) <= this.#run.clock.now;
  }

  async #startOnBoard(kind) {
    const { api, model, random } = this.#run;
    const window = random.pick(model.windows);
    const query = { segment: random.pick(window.mode.segments) };
    const { status, body } = await api.insist(`POST /v1/boards/:mode/:window/${kind}`, { ...pathOf(window), query });
    assert(status === 202 || this.#mayBeClosed(window), `${kind} was refused: ${body.detail}`);
  }

  async #alone(act) {
    if (this.#busy) return;
    this.#busy = true;
    await act();
    this.#busy = false;
  }

  async #follow(request, start) {
    this.#requests.push({ ...request, at: this.#run.clock.now });
    await this.#run.api.finish(await start());
    await this.readJobs();
  }
}
