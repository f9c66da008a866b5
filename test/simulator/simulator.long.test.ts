import { beforeAll, expect, test } from "vitest";
import { buildProduct } from "./build.ts";
import { FAULT_RATES } from "./plan.ts";
import { describeFailure, simulate } from "./simulate.ts";

/** Enough to reach the rarest things that are wanted below, which one seed in 50 or 100 does. */
const SEEDS = 400;

let product;
beforeAll(async () => {
  product = await buildProduct();
});

async function traceOf(seed) {
  const lines = [];
  await simulate(product, seed, (line) => lines.push(line));
  return lines;
}

test("every board equals the model, through every fault and operation", async () => {
  const failures = [];
  const reached = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { error, counts } = await simulate(product, seed);
    if (error) failures.push(describeFailure(seed, error));
    for (const what in counts) reached.add(what);
  }
  expect(failures).toEqual([]);
  const wanted = [
    ...Object.keys(FAULT_RATES),
    ..."split merge ban ban_lifted void rebuild_done shard_lost coordinator_lost window_closed".split(" "),
    ..."board_revised replay_swapped erase outage restore jobs_destroyed all_destroyed registry_destroyed ledger_destroyed".split(
      " ",
    ),
    ..."abort several_modes requests_overlapped segment_open segment_closed segment_across_shards".split(" "),
    ..."rank_exact_under_faults rank_degraded_under_faults export_under_writes ledger_split".split(" "),
    ..."level_open level_closed level_emptied followed_closed attempts_exhausted".split(" "),
    ..."group_open group_closed groups_filled_in_turn seat_waiting division_set division_above_lowest".split(" "),
    ..."teams_open teams_closed teams_revised team_across_shards".split(" "),
    ..."claim_paid claim_repeated claim_refused reward_changed attachment_open attachment_gone".split(" "),
    ..."lift approve score_held flags_listed name_locked name_unlocked locked_on_closed_board".split(" "),
    ..."found_open found_closed reopen restore_mode job_cancelled cancel_refused".split(" "),
  ];
  expect(wanted.filter((what) => !reached.has(what))).toEqual([]);
}, 600_000);

test("a seed replays event for event, whatever ran before it", async () => {
  const first = await traceOf(1);
  expect(await traceOf(2)).not.toEqual(first);
  expect(await traceOf(1)).toEqual(first);
});
