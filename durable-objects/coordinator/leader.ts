import { hash } from "node:crypto";
import { parseBoardId } from "../../shared/rules/board-id.ts";
import { findRules } from "../../shared/rules/mode.ts";
import { notice } from "../../shared/protocol/notices.ts";
import { unpackEntries } from "../../shared/ranking/records.ts";
import { playerOf } from "../../shared/ranking/sort-key.ts";
import { directoryOf } from "../../shared/reading/directory.ts";
import type { Board } from "./board.ts";
import type { ShardRecord } from "./layout.ts";

/** Announces a new first place. It runs with the sampler, so leaders who last only a moment go unannounced. */
export class LeaderWatch {
  readonly #board: Board;
  /** The first shard as it was last read. */
  #seen: Pick<ShardRecord, "id" | "saves"> | undefined;

  constructor(board: Board) {
    this.#board = board;
  }

  get due(): boolean {
    return this.#unseen() !== undefined;
  }

  async check(): Promise<void> {
    const { id, layout, platform, store } = this.#board;
    const first = this.#unseen();
    if (!first) return;
    const { modeId, rules: rulesId, window, segment } = parseBoardId(id);
    const mode = await directoryOf(platform).modeById(modeId);
    const rules = mode && findRules(mode, rulesId);
    const answer = await this.#board.shard(first.id).first();
    const { saves, packed } = answer === "moved" ? { saves: first.saves, packed: "" } : answer;
    const [entry] = unpackEntries(packed);
    // A hash, so that the coordinator holds no player's id.
    const leader = rules && entry && hash("sha256", `${id}/${playerOf(rules, entry.key)}`).slice(0, 16);
    if (mode && leader && leader !== layout.leader) {
      // The boards of a replay or a restore fill in no order of merit.
      const announced = rulesId === mode.activeRules && !mode.restoring;
      if (announced && (await directoryOf(platform).webhooksFor("leader.changed", mode.name)).length > 0) {
        // A replay's board numbers its shards and their saves afresh.
        const occurrence = `${rulesId}:${first.id}:${saves}`;
        await platform.notify(
          notice({ type: "leader.changed", at: platform.now(), modeId, window, segment }, occurrence),
        );
      }
      layout.leader = leader;
      store.save();
    }
    this.#seen = { id: first.id, saves };
  }

  #unseen(): ShardRecord | undefined {
    const first = this.#board.layout.live?.shards.find(({ count }) => count > 0);
    return first && (first.id !== this.#seen?.id || first.saves > this.#seen.saves) ? first : undefined;
  }
}
