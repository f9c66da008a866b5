// An export under faults and writes may be refused. If not, it lists once everyone who was on the board throughout.
import assert from "node:assert/strict";
import { pathOf } from "./api.ts";

export async function exportUnderWrites({ api, model, players, random, clock, faults }) {
  const window = random.pick(model.windowsAt(clock.now));
  if (!window) return;
  const segment = random.pick([undefined, random.pick(window.mode.segments)]);
  const before = players.unmoderated();
  const standing = new Set(model.board(window, segment).map(({ entry }) => entry.player_id));
  const input = { ...pathOf(window), query: { segment, format: "ndjson" } };
  const { status, body } = await api.request("GET /v1/boards/:mode/:window/export", input);
  if (status === 503) return;
  const name = `the export of ${window.mode.name} ${window.key} ${segment ?? ""}`;
  assert.equal(status, 200, `${name}: ${body.detail}`);

  const ids = body.entries.flatMap(({ player_id }) => player_id ?? []);
  assert.equal(new Set(ids).size, ids.length, `${name} lists a player twice: ${ids.join()}`);
  for (const [i, { rank }] of body.entries.entries()) {
    const isTie = window.mode.settings.ties === "shared" && rank === body.entries[i - 1]?.rank;
    assert(rank === i + 1 || isTie, `${name} has rank ${rank} in place ${i + 1}`);
  }
  // A closed board hears of a lifted ban only later, by a job.
  if (Math.min(window.dueAt, window.askedAt) <= clock.now) return;
  for (const [player, requests] of players.unmoderated())
    if (before.get(player) === requests && standing.has(player.id))
      assert(ids.includes(player.id), `${name} misses ${player.id}`);
  if (ids.length > 0) faults.count("export_under_writes");
}
