// Announces each board's new first place. A shard that has changed names the first entries of the boards that
// changed, and they are compared with a stored hash for each board. This runs with the sampler, so a leader
// who lasts only a moment goes unannounced.
//
// All of that stops while no webhook wants it. When one is added, the registry says so, and every board's
// leader is first noted without being announced.
import { hash } from "node:crypto";
import type { Bytes } from "../../shared/bytes.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import { notice } from "../../shared/protocol/notices.ts";
import { prefixOf } from "../../shared/ranking/prefix.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { boardAt } from "../../shared/ranking/spans.ts";
import { directoryOf, wants } from "../../shared/reading/directory.ts";
import { parseBoardId, parseBoardKey } from "../../shared/rules/board-id.ts";
import { findRules, type Mode } from "../../shared/rules/mode.ts";
import { boardOfKey, placesOf } from "../../shared/rules/places.ts";
import type { Context } from "./context.ts";
import type { KnownShard } from "./layout.ts";

/** Each new leader may cost a Queue send, so together these stay inside an alarm's subrequests. */
const SHARDS_PER_STEP = 6;
const BOARDS_PER_CALL = 500;

interface Unchecked {
  shard: KnownShard;
  /** Whether it holds the leader of the board that its edge falls inside. */
  leads: boolean;
}

/** How far a shard's check has come. A reset only makes it start again. */
interface Reading {
  /** As the shard was when the check began. */
  version: number;
  saves: number;
  leads: boolean;
  /** Null once it is done. */
  next: Bytes | null;
}

export class LeaderWatch {
  readonly #context: Context;
  readonly #readings = new WeakMap<KnownShard, Reading>();
  /** The shard checked last. The next step goes on after it, so that busy shards cannot keep the others waiting. */
  #after: Bytes | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  get isDue(): boolean {
    return this.#context.layout.leaders === "noting" || this.#unchecked().length > 0;
  }

  /** Not while a step runs. */
  resume(): void {
    const { layout, store } = this.#context;
    if (layout.leaders !== "ignored") return;
    layout.leaders = "noting";
    for (const shard of layout.live?.shards ?? []) {
      shard.checked = undefined;
      this.#readings.delete(shard);
    }
    store.save();
  }

  /** Returns whether it has left some for another step. */
  async step(): Promise<boolean> {
    const { layout, store } = this.#context;
    const mode = await this.#mode();
    // The registry answers for no webhook during a restore.
    if (mode && !mode.restoring && !(await this.#isWanted(mode))) {
      layout.leaders = "ignored";
      store.save();
    }
    const unchecked = this.#unchecked();
    const start = unchecked.findIndex(({ shard }) => this.#after === undefined || shard.low > this.#after);
    const due = [...unchecked.slice(start), ...unchecked.slice(0, start)].slice(0, SHARDS_PER_STEP);
    this.#after = due.at(-1)?.shard.low;
    const done = await fanOut(due, (one) => this.#check(mode, one));
    if (layout.leaders === "noting" && (layout.live?.shards ?? []).every(({ checked }) => checked)) {
      layout.leaders = undefined;
      store.save();
    }
    return unchecked.length > due.length || done.includes(false);
  }

  #unchecked(): Unchecked[] {
    const unchecked: Unchecked[] = [];
    const { live, leaders } = this.#context.layout;
    const shards = leaders === "ignored" ? [] : (live?.shards ?? []);
    /** The entries that the board at this shard's edge has in the shards before it. */
    let above = 0;
    for (const [i, shard] of shards.entries()) {
      const { low, count, first, last, version, saves, checked = { version: -1, leads: false } } = shard;
      const leads = first > 0 && above === 0;
      const reading = this.#readings.get(shard);
      // A check makes the shard save. So after one, the next waits until the shard has saved by itself.
      const hasChanged = version > checked.version && (reading?.next !== null || saves > reading.saves);
      const isUnnoted = leaders === "noting" && !shard.checked;
      if (isUnnoted || leads !== checked.leads || (hasChanged && (leads || count > first)))
        unchecked.push({ shard, leads });
      above = last + (boardAt(low) === boardAt(shards[i + 1]?.low) ? above : 0);
    }
    return unchecked;
  }

  async #mode(): Promise<Mode | undefined> {
    const { id, platform } = this.#context;
    const { modeId } = parseBoardId(id);
    const mode = await directoryOf(platform).modeById(modeId);
    // During the upgrade two coordinators hold a segment's board, and only the newest mode says which announces.
    return mode?.separateSegments ? ((await platform.registry.modeById(modeId)) ?? undefined) : mode;
  }

  /** A cached "no" may be from before the registry last said that a webhook was added. */
  async #isWanted({ name }: Mode): Promise<boolean> {
    const { platform } = this.#context;
    if ((await directoryOf(platform).webhooksFor("leader.changed", name)).length > 0) return true;
    return (await platform.registry.webhooks()).some((webhook) => wants(webhook, "leader.changed", name));
  }

  /** Returns whether the shard is now checked. */
  async #check(mode: Mode | undefined, { shard, leads }: Unchecked): Promise<boolean> {
    const context = this.#context;
    const earlier = this.#readings.get(shard);
    const from = earlier?.next ?? "";
    const answer = await context.shard(shard.id).leaders(shard.checked?.version ?? -1, from, BOARDS_PER_CALL);
    if (answer === "moved") {
      context.noteMoved(shard.id);
      return true;
    }
    const { summary, keys, next } = answer;
    const firsts = keys.filter((key) => leads || prefixOf(key) !== boardAt(shard.low));
    // After a replay, a restore or the upgrade, another coordinator numbers its shards and their saves afresh.
    const occurrence = `${context.id}#${shard.id}:${summary.saves}`;
    const isNoting = context.layout.leaders === "noting" && !shard.checked;
    if (mode) await this.#compare(mode, firsts, occurrence, isNoting);
    const began = earlier && from !== "" ? earlier : { version: summary.version, saves: summary.saves, leads };
    this.#readings.set(shard, { ...began, next });
    if (next !== null) return false;
    // `checked` is stored with the next report, and losing it only repeats a check. A long check is worth a row now.
    const isFirst = !shard.checked;
    shard.checked = { version: began.version, leads: began.leads };
    if (isFirst || from !== "") context.store.save();
    return true;
  }

  async #compare(mode: Mode, keys: Bytes[], occurrence: string, isNoting: boolean): Promise<void> {
    const { id, platform, store } = this.#context;
    const { key: host, rules: rulesId, window } = parseBoardId(id);
    const rules = findRules(mode, rulesId);
    if (!rules) return;
    const changed = keys.flatMap((stored) => {
      const { board, key } = boardOfKey(host, stored);
      const prefix = prefixOf(stored);
      // A hash, so that the coordinator holds no player's id.
      const leader = hash("sha256", `${id}/${prefix}${playerOf(rules, key)}`).slice(0, 16);
      return leader === store.leader(prefix) ? [] : { board, prefix, leader };
    });
    if (changed.length === 0) return;
    // The boards of a replay or a restore fill in no order of merit.
    const isAnnounced = !isNoting && rulesId === mode.activeRules && !mode.restoring;
    for (const { board, prefix, leader } of changed) {
      if (isAnnounced && placesOf(mode, board)[0].host === host) {
        const { segment } = parseBoardKey(board);
        const fields = { type: "leader.changed", at: platform.now(), modeId: mode.id, window, segment } as const;
        await platform.notify(notice(fields, occurrence));
      }
      store.saveLeader(prefix, leader);
    }
  }
}
