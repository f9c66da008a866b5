import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

// Generous: a timeout here only ends a hang, and no test measures time.
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

const WORKERD = "{shared,workers,durable-objects,test/workerd}";
const NODE = "test/{node,simulator}";
// `npm test` leaves these to `npm run test:long`: folders of long scenarios, and any file that takes ten seconds or so.
const LONG_IN_WORKERD = ["test/workerd/{operations,product,reopening}/*.test.ts", `${WORKERD}/**/*.long.test.ts`];
const LONG_IN_NODE = ["test/browser/*.test.ts", `${NODE}/*.long.test.ts`];
// Every test file loads these again, which is quicker as one module each. The runtime cannot load obscenity unbundled at all.
const BUNDLED = ["obscenity", "zod", "jose", "hyparquet", "hyparquet-writer", "@msgpack/msgpack"];

function inWorkerd(name: string, files: { include: string[]; exclude?: string[] }): TestProjectInlineConfiguration {
  const plugin = cloudflareTest({
    wrangler: { configPath: "./wrangler.toml" },
    remoteBindings: false,
    // Several ledgers from the start, so that every test also has its players spread over them.
    miniflare: {
      bindings: { ROSTRUM_ADMIN_KEY: "test-admin-key-0123456789", LEDGER_PARTITIONS: "16" },
      // The tests move the platform's clock, but the Queue's timeout runs on the real one.
      queueConsumers: {
        "rostrum-changes": {
          maxBatchSize: 100,
          maxBatchTimeout: 0.01,
          maxRetries: 3,
          deadLetterQueue: "rostrum-dead-letters",
        },
      },
    },
  });
  return {
    plugins: [plugin],
    test: {
      name,
      deps: { optimizer: { ssr: { enabled: true, include: BUNDLED } } },
      setupFiles: ["test/workerd/setup.ts"],
      ...files,
      ...timeouts,
    },
  };
}

export default defineConfig({
  test: {
    // The default leaves a core free, which on two halves the speed.
    maxWorkers: "100%",
    projects: [
      inWorkerd("workerd", { include: [`${WORKERD}/**/*.test.ts`], exclude: LONG_IN_WORKERD }),
      inWorkerd("workerd-long", { include: LONG_IN_WORKERD }),
      { test: { name: "node", include: [`${NODE}/*.test.ts`], exclude: LONG_IN_NODE, ...timeouts } },
      { test: { name: "node-long", include: LONG_IN_NODE, ...timeouts } },
    ],
  },
});
