// Every limit, with its unit and its reason. docs/api.md lists the ones that callers meet.
export * from "./limits/api.ts";
export * from "./limits/boards.ts";
export * from "./limits/competitions.ts";
export * from "./limits/jobs.ts";
export * from "./limits/ledgers.ts";
export * from "./limits/platform.ts";
export * from "./limits/shards.ts";
