import type { Results } from "../report.ts";
import { secondsSince } from "../support.ts";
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
    await rostrum.jobDone("the rebuild", await admin.rebuild(MODE, workload.window));
    return secondsSince(start);
  });
  await rostrum.idle();
  return { rebuild: { rostrum: total / seconds }, entry_ingest: { rostrum: ingest * workload.plan.boards } };
}
