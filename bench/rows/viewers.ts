// Viewers watch one board's top ten over WebSockets, and one in ten their own rank too, while new leaders arrive.
// A delay runs from sending a leader's score until a viewer has a top that holds it or a later one. Each pair of
// viewer and leader is a sample, and one that never arrives is endless.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Entry } from "../../client/types.ts";
import { range } from "../../shared/collections.ts";
import { MINUTE, SECOND } from "../../shared/limits.ts";
import { SCORE_PATH, send, storeScores } from "../load/http.ts";
import { paced } from "../load/paced.ts";
import type { Results } from "../report.ts";
import { failure, quantile, scratch } from "../support.ts";
import { RostrumSystem } from "../systems/rostrum.ts";
import { MODE, type Plan, playerId, Workload } from "../workload.ts";
import { profiled } from "./context.ts";

const PLAYERS = 20_000;
const OWN_RANK_EVERY = 10;
/** Not a divisor of any of the server's intervals, so that leaders meet every phase of them. */
const LEADERS_PER_SECOND = 3.7;
const FIRST_LEADING_SCORE = 10_000_000;
const CONNECTING_AT_ONCE = 50;
const LAST_UPDATE_MS = 5 * SECOND;

interface Viewer {
  socket: WebSocket;
  /** When each leader was first seen. */
  seenAt: number[];
}

function watch(url: string): Promise<Viewer> {
  const viewer: Viewer = { socket: new WebSocket(url), seenAt: [] };
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(failure(`A viewer got no snapshot from ${url}`));
    setTimeout(refuse, MINUTE).unref();
    viewer.socket.addEventListener("close", refuse);
    viewer.socket.addEventListener("message", ({ data }) => {
      const best = (JSON.parse(String(data)) as { top?: Entry[] }).top?.[0]?.score ?? 0;
      while (FIRST_LEADING_SCORE + viewer.seenAt.length <= best) viewer.seenAt.push(performance.now());
      resolve(viewer);
    });
  });
}

export async function measureViewers(
  plan: Plan,
  options: { viewers: number; seconds: number; profile?: string },
): Promise<Results> {
  const players = Math.min(plan.players, PLAYERS);
  const workload = new Workload({ ...plan, players, boards: 1, scenario: "skewed" });
  await using rostrum = await RostrumSystem.start(scratch(), workload, options.profile ? "inspected" : "served");
  await storeScores(rostrum, workload, 0, players);
  await rostrum.delivered();

  const live = `${rostrum.url.replace("http", "ws")}${workload.boardPath}/live?limit=10`;
  const viewers = await pLimit(CONNECTING_AT_ONCE).map(range(options.viewers), (i) =>
    watch(i % OWN_RANK_EVERY === 0 ? `${live}&player_id=${playerId(i % players)}` : live),
  );
  const sentAt: number[] = [];
  await profiled({ rostrum, profileFolder: options.profile }, "viewers", async () => {
    const posted = await paced(LEADERS_PER_SECOND, Math.ceil(options.seconds * LEADERS_PER_SECOND), async (i) => {
      const leader = { mode: MODE, player_id: `leader-${i}`, match_id: "final", score: FIRST_LEADING_SCORE + i };
      sentAt.push(performance.now());
      return (await send(rostrum, SCORE_PATH, JSON.stringify(leader))).status === 202;
    });
    if (posted.includes(Infinity)) throw failure("A leader's score was refused.");
    await sleep(LAST_UPDATE_MS);
  });
  for (const { socket } of viewers) socket.close();
  const delays = viewers.flatMap(({ seenAt }) => sentAt.map((at, i) => (seenAt[i] ?? Infinity) - at));
  return { viewers_p99_ms: { rostrum: quantile(delays, 0.99) }, viewers_p50_ms: { rostrum: quantile(delays, 0.5) } };
}
