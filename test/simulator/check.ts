// After the faults stop: everything must come to rest by itself, and every board must equal the model.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "../../shared/limits.ts";
import { checkErased } from "./erasure.ts";

const PATIENCE_MS = 10 * MINUTE;
/** Reads are promised to be exact once nothing has been pending for this long. */
const QUIET_MS = 2 * SECOND;
/** Own ranks checked on each board. Only the large runs have more players. */
const OWN_RANKS = 16;

/** An answer that admits to being behind. It is a failure only if it lasts. */
class NotYet extends Error {}

function same(what, actual, expected) {
  if (isDeepStrictEqual(actual, expected)) return;
  const show = (value) => (Array.isArray(value) ? value : [value]).map((one) => `\n  ${JSON.stringify(one)}`).join("");
  throw new Error(`${what} differs from the model\nexpected:${show(expected)}\nfound:${show(actual)}`);
}

/** The model's entries, each with the name found if that is one that it allows. */
function withNames(rows, found) {
  return rows.map(({ entry, names }, i) => ({
    ...entry,
    name: names.includes(found[i]?.name) ? found[i].name : names.at(-1),
  }));
}

async function read({ api, faults }, path, input) {
  const { status, body } = await api.request(`GET /v1/boards/:mode/:window${path}`, input);
  if (status !== 503 && !body.stale && !body.approximate) return body;
  // Lost storage may go unnoticed until this read, which then starts its rebuild.
  const message = `${input.window}${path} answers ${JSON.stringify(body)}`;
  throw faults.counts.storage_destroyed ? new NotYet(message) : new Error(message);
}

async function checkListing(run, window, segment, rows) {
  const limit = String(run.random.pick([Math.ceil(rows.length / 3) + 1, 1000]));
  const found = [];
  for (let cursor; cursor !== null;) {
    const page = await read(run, "/top", { window, query: { segment, limit, cursor } });
    found.push(...page.entries);
    cursor = page.next_cursor;
  }
  same(`the listing of ${window} ${segment ?? ""}`, found, withNames(rows, found));
  return found;
}

async function checkOwnRanks(run, window, segment, entries) {
  const ids = [...new Set<string>(run.model.players.map(({ id }) => id))];
  const around = run.random.between(0, 2);
  for (const player_id of ids.slice(0, OWN_RANKS)) {
    const page = await read(run, "/players/:player_id", {
      window,
      player_id,
      query: { segment, around: String(around) },
    });
    const what = `${player_id}'s rank on ${window} ${segment ?? ""}`;
    const at = entries.findIndex((entry) => entry.player_id === player_id);
    if (at < 0) {
      same(what, page.code ?? page, "not_ranked");
      continue;
    }
    const { above = [], below = [], total, as_of: _asOf, percentile: _percentile, ...own } = page;
    same(what, [...above, own, ...below], entries.slice(Math.max(0, at - around), at + around + 1));
    same(`the total beside ${what}`, total, entries.length);
  }
}

async function checkBoard(run, window, segment) {
  const { key } = window;
  const { state, total, shards } = await read(run, "", { window: key, query: { segment } });
  if (window.closed) same(`the state of ${key}`, state, "closed");
  else if (run.clock.now < Math.min(window.dueAt, window.askedAt)) same(`the state of ${key}`, state, "open");
  else if (window.dueAt <= run.clock.now && state === "open") throw new NotYet(`${key} is overdue and open`);

  // A restore loses the record of a closing that was nearly done.
  if (state === "closed" && total > 0) run.model.close(key, run.clock.now);

  const rows = run.model.board(window, segment);
  const entries = await checkListing(run, key, segment, rows);
  same(`the total of ${key} ${segment ?? ""}`, total, rows.length);
  await checkOwnRanks(run, key, segment, entries);
  const largest = Math.max(0, ...shards.map((shard) => shard.entries));
  if (largest > run.operator.shardLimit)
    throw new NotYet(`${key} has a shard of ${largest} entries that does not split`);
}

/** Waits without asking for the status, since that wakes the ledgers and would hide a lost alarm. */
async function rest({ world, clock, operator, api }, deadline) {
  for (;;) {
    await clock.sleep(SECOND);
    if (!world.idle && clock.now < deadline) continue;
    const running = await operator.readJobs();
    if (running.length === 0 && world.idle) break;
    assert(clock.now < deadline, `stuck: still busy, with these jobs: ${JSON.stringify(running)}`);
  }
  const status = await api.must("GET /v1/status");
  // A job runner that has lost its storage has lost its alarm too, until something calls it.
  if (status.jobs_running > 0) throw new NotYet("a job has begun");
  assert(status.pending === 0 && status.unarchived === 0, `stuck: nothing is moving, at ${JSON.stringify(status)}`);
  assert.deepEqual(status.problems, []);
  await clock.sleep(QUIET_MS);
}

export async function settleAndCheck(run) {
  const { world, clock, model, random, faults } = run;
  faults.on = false;
  // What is checked must often come from storage alone.
  if (random.chance(0.5)) for (const host of world.network.hosts.values()) host.reset();
  for (const host of world.network.hosts.values()) host.downUntil = 0;
  const deadline = clock.now + PATIENCE_MS;
  for (;;) {
    try {
      await rest(run, deadline);
      for (const window of model.windows.values())
        for (const segment of model.segments) await checkBoard(run, window, segment);
      return await checkErased(run);
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      assert(clock.now < deadline, `stuck: ${error.message}`);
      await clock.sleep(world.product.limits.JOB.tickMs / 2);
    }
  }
}
