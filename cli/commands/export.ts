import { createWriteStream, rmSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Option, type Command } from "commander";
import { RostrumError } from "../../client/index.ts";
import { wholeNumber } from "../arguments.ts";
import { boardOf, checkLevelOption, roundKind, withBoardOptions, type BoardOptions } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { CliError, EXIT, isClosedPipe } from "../errors.ts";
import { print, warn } from "../output.ts";
import { withProgress } from "../progress.ts";

interface ExportOptions extends ConnectionOptions, BoardOptions {
  format?: "csv" | "ndjson";
  revision?: number;
  output?: string;
  all?: boolean;
  teams?: boolean;
  league?: boolean;
}

export function addExport(program: Command): void {
  withBoardOptions(serverCommand(program, "export <mode>", "write a whole board as CSV or NDJSON"))
    .addOption(new Option("--format <format>", "default: by the file's name, else csv").choices(["csv", "ndjson"]))
    .addOption(new Option("--all", "every level and segment of the window").conflicts(["level", "segment"]))
    .addOption(new Option("--teams", "the teams, in place of the players").conflicts("segment"))
    .addOption(new Option("--league", "every group of a league's round").conflicts(["all", "teams", "segment"]))
    .option("--revision <number>", "an earlier revision of a closed board", wholeNumber(1))
    .option("-o, --output <file>", "default: standard output")
    .action(exportBoard);
}

async function exportBoard(modeName: string, options: ExportOptions): Promise<void> {
  const { output, revision, all, teams, league } = options;
  const format = options.format ?? (options.json || /\.(ndjson|jsonl)$/i.test(output ?? "") ? "ndjson" : "csv");
  const client = connect(options);
  const mode = await client.mode(modeName);
  checkLevelOption(mode, options.level, all ? "optional" : "required");
  const window = options.window ?? (league ? roundKind(mode) : undefined);
  const { board, title } = boardOf(client, mode, { ...options, window });
  const bytes = await board.export({ format, revision, all, teams, league });

  try {
    await (output === undefined ? writeOut(bytes) : save(bytes, output));
  } catch (error) {
    if (isClosedPipe(error)) return;
    if (!(error instanceof RostrumError)) throw error;
    const outcome = output === undefined ? "What was written is not the whole board." : `${output} was not written.`;
    throw new CliError(`The export was cut off. ${error.message}`, EXIT.unavailable, [`${outcome} Run it again.`]);
  }
  if (output !== undefined) warn(`Wrote ${title} to ${output}.`);
}

async function writeOut(bytes: ReadableStream<Uint8Array>): Promise<void> {
  if (process.stdout.isTTY) {
    for await (const line of createInterface(Readable.fromWeb(bytes))) print(line);
    return;
  }
  // A pipeline would pass a failed download on to standard output, as if writing had failed.
  for await (const chunk of bytes) {
    await new Promise<void>((done, fail) => process.stdout.write(chunk, (error) => (error ? fail(error) : done())));
  }
}

/** The file appears only when it is whole, so a broken download cannot pass for a board or replace an earlier one. */
async function save(bytes: ReadableStream<Uint8Array>, path: string): Promise<void> {
  const partial = `${path}.${process.pid}.part`;
  const interrupt = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    // The handler has been used up, so the signal now ends the process as it usually does.
    process.kill(process.pid, signal);
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    await withProgress("Bytes written", (report) => {
      const file = createWriteStream(partial);
      file.on("drain", () => report(file.bytesWritten));
      return pipeline(bytes, file);
    });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
