// What game servers and moderators do. A player has one request under way at a time, and each is
// sent until it is answered, so the model always knows what has been promised.
import assert from "node:assert/strict";
import { DAY } from "../../shared/limits.ts";
import { MODE } from "./api.ts";
import { Player } from "./model.ts";

/** The last two sort one way in UTF-8 and the other in UTF-16. */
const ID_STARTS = ["p", "P", "é", "\uff5e", "\u{1f3c6}"];

export class Players {
  /** Those with no request under way. */
  #free = [];
  #run;
  #serial = 0;

  constructor(run) {
    this.#run = run;
    for (let i = 0; i < run.plan.players; i++) this.#free.push(this.#add(`${run.random.pick(ID_STARTS)}layer-${i}-id`));
  }

  submit() {
    return this.#withOne(async (player) => {
      const score = this.#newScore(player);
      const query = this.#run.random.chance(0.05) ? { wait: "true" } : {};
      const { body } = await this.#run.api.insist("POST /v1/scores", { body: score.body, query });
      this.#accept(player, score, body);
    });
  }

  async submitBatch() {
    const { api, plan, random } = this.#run;
    const players = this.#take(random.between(2, plan.large ? plan.players : 6));
    if (players.length === 0) return;
    const senders = [...players, random.pick(players)];
    const scores = senders.map((player, i) => this.#newScore(player, i < players.length));
    const { body } = await api.insist("POST /v1/scores/batch", { body: { scores: scores.map(({ body }) => body) } });
    senders.forEach((player, i) => this.#accept(player, scores[i], body.results[i]));
    this.#free.push(...players);
  }

  resubmit() {
    return this.#withScore(async (_player, score) => {
      const { body } = await this.#run.api.insist("POST /v1/scores", { body: score.body });
      if (body.code === "too_old" && this.#mayHaveExpired(score)) return;
      assert(body.duplicate, `${score.body.match_id} was sent again, and answered ${JSON.stringify(body)}`);
    });
  }

  rename() {
    const { api, clock } = this.#run;
    return this.#withOne(async (player) => {
      const [name, from] = [this.#newName(), clock.now];
      await api.must("PUT /v1/players/:player_id", { player_id: player.id, body: { name } });
      player.names.push({ name, from, by: clock.now });
    });
  }

  toggleBan() {
    const { api, random, faults } = this.#run;
    // Without a lean towards the banned, few bans would ever be lifted.
    const among = random.chance(0.4) ? ({ banned }) => banned : undefined;
    return this.#withOne(async (player) => {
      const path = "/v1/boards/:mode/players/:player_id";
      await api.must(player.banned ? `POST ${path}/restore` : `DELETE ${path}`, { player_id: player.id });
      player.banned = !player.banned;
      faults.count(player.banned ? "ban" : "ban_lifted");
    }, among);
  }

  voidScore() {
    const { api, faults } = this.#run;
    return this.#withScore(async (player, score) => {
      const { status, body } = await api.insist("DELETE /v1/modes/:mode/players/:player_id/scores/:match_id", {
        player_id: player.id,
        match_id: score.body.match_id,
      });
      if (body.code === "unknown_score" && !score.voided && this.#mayHaveExpired(score))
        return faults.count("score_expired");
      assert.equal(status, 200, `voiding ${score.body.match_id}: ${body.detail}`);
      score.voided = true;
      faults.count("void");
    });
  }

  /** Under faults a read may fail or trail, but lists nobody twice, and shows a player their own score at once. */
  read() {
    const { api, model, plan, random, clock } = this.#run;
    return this.#withOne(async (player) => {
      const window = random.pick(model.windowsAt(clock.now));
      if (!window) return;
      const board = { window: window.key, player_id: player.id };
      const top = await api.request("GET /v1/boards/:mode/:window/top", board);
      const own = await api.request("GET /v1/boards/:mode/:window/players/:player_id", board);
      for (const entries of [
        top.body.entries ?? [],
        own.status === 200 ? [...own.body.above, own.body, ...own.body.below] : [],
      ]) {
        const ids = entries.flatMap(({ player_id }) => player_id ?? []);
        assert.equal(new Set(ids).size, ids.length, `${window.key} lists a player twice: ${ids.join()}`);
      }
      // The model hears of a replay only afterwards, and a closed board is corrected by a job.
      if (own.status === 503 || plan.weights.replay || Math.min(window.dueAt, window.askedAt) <= clock.now) return;
      const expected = model.board(window).find(({ entry }) => entry.player_id === player.id)?.entry.score;
      assert.equal(own.body.score, expected, `${player.id} sees ${own.body.score} on ${window.key}, not ${expected}`);
    });
  }

  /** `erase` resolves once the player is gone. Their id then plays on as someone new, who keeps only a ban. */
  async replaceOne(erase) {
    const [player] = this.#take(1);
    if (!player) return;
    await erase(player);
    const successor = this.#add(player.id, player.banned);
    successor.names[0].by = this.#run.clock.now;
    this.#free.push(successor);
  }

  #add(id, banned?) {
    const player = new Player(id, banned);
    this.#run.model.players.push(player);
    return player;
  }

  #take(count, among?) {
    const taken = [];
    for (let free; taken.length < count && (free = among ? this.#free.filter(among) : this.#free).length > 0;) {
      // A player who has just acted often acts again, so that changes to one key race each other.
      const player = this.#run.random.chance(0.3) ? free.at(-1) : this.#run.random.pick(free);
      taken.push(...this.#free.splice(this.#free.indexOf(player), 1));
    }
    return taken;
  }

  async #withOne(act, among?) {
    const [player] = this.#take(1, among);
    if (!player) return;
    await act(player);
    this.#free.push(player);
  }

  #withScore(act) {
    return this.#withOne(
      (player) => act(player, this.#run.random.pick(player.scores)),
      ({ scores }) => scores.length > 0,
    );
  }

  #newName() {
    return `Näme-${this.#serial++}-given`;
  }

  #newScore(player, mayName = true) {
    const { random, clock, plan } = this.#run;
    const named = mayName && random.chance(0.2);
    // Whole seconds, so that times tie. A score from before an erasure would be refused.
    const late = clock.now - (clock.now % 1000) - random.pick([0, 0, 1000, 20_000]);
    const endedAt = named ? clock.now : Math.max(late, player.names[0].by);
    const body: any = {
      mode: MODE,
      player_id: player.id,
      match_id: `${random.hex(1)}-${this.#serial++}`,
      score: random.between(-2, random.pick([3, 40])),
      ended_at: new Date(endedAt).toISOString(),
    };
    if (named) body.name = this.#newName();
    if (plan.mode.tiebreakers.length > 0) body.tiebreakers = { deaths: random.between(0, 2) };
    if (plan.mode.segments.length > 0 && random.chance(0.8))
      body.segments = { region: random.pick(["eu", "eu", "us"]) };
    if (plan.large || random.chance(0.3)) body.metadata = { note: body.match_id.padEnd(plan.large ? 1000 : 0, ".") };
    return { body, endedAt, sentAt: clock.now, windows: [], voided: false };
  }

  /** Around a window's closing either answer is right, and the board must then keep to the one given. */
  #accept(player, score, reply) {
    const { model, clock, faults } = this.#run;
    const { match_id, name } = score.body;
    assert(reply.accepted, `${match_id} was refused: ${reply.detail}`);
    for (const window of model.windowsAt(score.endedAt)) {
      if (reply.closed?.includes(window.key)) {
        assert(Math.min(window.dueAt, window.askedAt) <= clock.now, `${window.key} is open, and skipped ${match_id}`);
      } else {
        const closedBy = Math.min(window.dueAt, window.closed?.by ?? Infinity);
        assert(score.sentAt < closedBy, `${window.key} is closed, and took ${match_id}`);
        score.windows.push(window);
      }
    }
    player.scores.push(score);
    if (name) player.names.push({ name, from: score.sentAt, by: clock.now });
    faults.count("score");
  }

  #mayHaveExpired(score) {
    return score.endedAt + this.#run.plan.mode.history_days * DAY <= this.#run.clock.now;
  }
}
