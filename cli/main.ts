import { Command } from "commander";
import { addDev } from "./commands/dev.ts";
import { CliError } from "./errors.ts";

const program = new Command("rostrum");
addDev(program);
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CliError)) throw error;
  console.error(error.message);
  process.exitCode = error.exitCode;
}
