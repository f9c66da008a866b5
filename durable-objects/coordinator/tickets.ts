// Tickets order the consumers' readings of team totals: see shared/teams/totals.ts.
import type { Ticket } from "../../shared/protocol/coordinator.ts";
import type { Context } from "./context.ts";

const DIGITS = 14;

/** Counts in memory, within a series that is stored once each time the object wakes. */
export class Tickets {
  readonly #context: Context;
  #series = 0;
  #given = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** `addressed` is the generation that the caller's changes were for. */
  take(addressed: number): Ticket | "needless" | "lost" {
    const { layout, platform, store } = this.#context;
    const { live, next } = layout;
    const isSound = live !== undefined && !live.abandoned;
    // The live generation is sent every change too, and has the whole of each team.
    if (isSound && addressed > live.id) return "needless";
    // With storage lost, the generation being built has the only totals. No reader sees them before it is whole.
    const generation = isSound ? live : next;
    if (!generation?.seeded || generation.abandoned) return "lost";
    if (this.#series !== layout.ticketSeries) {
      // The time keeps it rising even for a window that is destroyed and made again.
      this.#series = layout.ticketSeries = Math.max((layout.ticketSeries ?? 0) + 1, Math.floor(platform.now()));
      store.save();
    }
    // The generation comes first, since a coordinator that has lost its storage has lost its series.
    const stamp = [generation.id, this.#series, ++this.#given].map((part) => String(part).padStart(DIGITS, "0"));
    return { shards: generation.shards, stamp: stamp.join(".") };
  }
}
