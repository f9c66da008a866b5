import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Rostrum, type LiveView, type RostrumError } from "../../client/index.ts";
import { EVENTUALLY, useServer } from "./support.ts";

const context = useServer();

/** A relay to the server whose connections the test can cut, or silence without closing. */
async function relay() {
  const sockets = new Set<Socket>();
  const server = createServer((near) => {
    const far = connect(Number(new URL(context.server.url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    server.close();
    cut();
  });
  const mute = () => sockets.forEach((socket) => socket.unpipe());
  return { mute, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, cut };
}

test("a subscription follows the board across a cut connection, with a fresh token", async () => {
  const { operator } = context;
  await operator.admin.putMode("arena");
  const submit = (player_id: string, score: number) =>
    operator.submit({ mode: "arena", player_id, match_id: "m", score });
  const { url, cut } = await relay();

  let view: LiveView | undefined;
  let tokens = 0;
  const connections: boolean[] = [];
  const live = new Rostrum({ url }).board("arena", "all-time").subscribe({
    limit: 1,
    playerId: "ana",
    token: async () => {
      tokens++;
      return (await operator.playerToken("ana")).token;
    },
    onView: (latest) => (view = latest),
    onConnection: (isConnected) => connections.push(isConnected),
  });
  onTestFinished(live.close);
  const seen = () => [view?.top.map((entry) => entry.player_id), view?.player?.rank];

  await expect.poll(() => view, EVENTUALLY).toEqual({ top: [], player: null });
  await submit("ana", 10);
  await expect.poll(seen, EVENTUALLY).toEqual([["ana"], 1]);

  cut();
  await submit("ben", 30);
  await expect.poll(seen, EVENTUALLY).toEqual([["ben"], 2]);
  // This changes the player's part alone, and the top must stay.
  await submit("cho", 20);
  await expect.poll(seen, EVENTUALLY).toEqual([["ben"], 3]);
  expect(connections).toEqual([true, false, true]);
  expect(tokens).toBe(2);
});

test("a socket that goes silent is replaced", async () => {
  await context.operator.admin.putMode("quiet", { visibility: "public" });
  const { url, mute } = await relay();
  let view: LiveView | undefined;
  const board = new Rostrum({ url, timeoutMs: 1000 }).board("quiet", "all-time");
  onTestFinished(board.subscribe({ onView: (latest) => (view = latest) }).close);
  await expect.poll(() => view?.top, EVENTUALLY).toEqual([]);

  mute();
  await context.operator.submit({ mode: "quiet", player_id: "ana", match_id: "m", score: 1 });
  await expect.poll(() => view?.top, EVENTUALLY).toMatchObject([{ player_id: "ana" }]);
});

test("a refused subscription ends with the server's reason", async () => {
  await context.operator.admin.putMode("private");
  const error = await new Promise<RostrumError>((onError, onView) => {
    new Rostrum({ url: context.server.url }).board("private", "all-time").subscribe({ onView, onError });
  });
  expect(error.status).toBe(401);
});
