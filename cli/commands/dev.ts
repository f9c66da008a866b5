import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";

interface DevOptions {
  port: number;
  data: string;
  demo: boolean;
  inspectorPort?: number;
}

export function addDev(program: Command): void {
  program
    .command("dev")
    .description("run Rostrum on this machine")
    .option("--port <port>", "port on 127.0.0.1; 0 takes any free one", wholeNumber(0, 65_535), 8787)
    .option("--data <folder>", "where all state is kept", ".rostrum")
    .option("--no-demo", "do not play simulated matches into a public demo mode")
    .option("--inspector-port <port>", "open the V8 inspector, for profiling", wholeNumber(0, 65_535))
    .action(dev);
}

async function dev(options: DevOptions): Promise<void> {
  // Loaded late: wrangler and Miniflare take a second that no other command needs.
  const { startServer } = await import("../dev/server.ts");
  const givenKey = process.env.ROSTRUM_ADMIN_KEY || undefined;
  const partitions = process.env.LEDGER_PARTITIONS;
  const server = await startServer({
    ...options,
    adminKey: givenKey,
    vars: partitions ? { LEDGER_PARTITIONS: partitions } : {},
  });
  console.log(`Rostrum is running at ${server.url}`);
}
