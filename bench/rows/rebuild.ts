import type { Results } from "../report.ts";
import { failure, secondsSince, until } from "../support.ts";
import { MODE } from "../workload.ts";
import { type Context, profiled } from "./context.ts";

/**
 * Entries a second, from asking for one board's rebuild until its job is done.
 * `entry_ingest` is `ingest` in the same unit, since a score has an entry on every board.
 */
export async function measureRebuild(context: Context, ingest: number): Promise<Results> {
  const { workload, rostrum } = context;
  const { admin } = rostrum.client;
  const { total } = await rostrum.client.board(MODE, workload.window).summary();
  const seconds = await profiled(context, "rebuild", async () => {
    const start = performance.now();
    const { job_id } = await admin.rebuild(MODE, workload.window);
    await until("the rebuild", async () => {
      const { state, error } = await admin.job(job_id);
      if (state === "failed") throw failure(`The rebuild failed: ${error}`);
      return state === "done";
    });
    return secondsSince(start);
  });
  await rostrum.idle();
  return { rebuild: { rostrum: total / seconds }, entry_ingest: { rostrum: ingest * workload.plan.boards } };
}
