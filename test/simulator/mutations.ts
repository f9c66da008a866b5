// Deliberate bugs, made in the bundle and never in the source, which the simulator must catch.

export const MUTATIONS = {
  /** A ledger takes a score that it already has. */
  duplicate: {
    file: "durable-objects/ledger/scoring.ts",
    from: "const first = account.score(submission.match);",
    to: "const first = undefined;",
  },
  /** A shard applies a batch that is older than its ledger's watermark. */
  watermark: {
    file: "shared/delivery.ts",
    from: 'if (version <= stream.watermark) return "";',
    to: "",
  },
  /** A shard takes writes while it is being copied. */
  seal: {
    file: "durable-objects/shard/shard.ts",
    from: 'if (this.#phase === "sealed") return "sealed";',
    to: 'if (this.#phase === "sealed") return (this.#write("sealed", () => this.#wake().apply(deliveries)), this.#summary());',
  },
  /** A shard lets an older batch overwrite a key that a newer one has touched. */
  order: {
    file: "shared/delivery.ts",
    from: "if (newer.length === 0) return changes;",
    to: "return changes;",
  },
};
