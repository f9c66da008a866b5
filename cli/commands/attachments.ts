import { readFile, stat, writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { COMPETITION } from "../../shared/limits.ts";
import { findBoard, LEVEL_OPTION, withBoardOptions, type BoardOptions } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { CliError, EXIT } from "../errors.ts";
import { count, show } from "../output.ts";

type Options = ConnectionOptions & BoardOptions;

export function addAttachments(program: Command): void {
  serverCommand(program, "attach <mode> <player_id> <match_id> <file>", "store a ghost or a replay with a score")
    .option(...LEVEL_OPTION)
    .action(attach);
  // Never to standard output: these are a player's bytes, and could drive a terminal.
  withBoardOptions(serverCommand(program, "attachment <mode> <player_id>", "save the file of a player's entry"))
    .requiredOption("-o, --output <file>", "where to save it")
    .action(save);
}

async function attach(mode: string, playerId: string, matchId: string, file: string, options: Options): Promise<void> {
  const found = await stat(file);
  if (!found.isFile() || found.size > COMPETITION.attachmentBytes) {
    throw new CliError(`${file} must be a regular file of at most ${count(COMPETITION.attachmentBytes, "byte")}.`);
  }
  const score = { mode, level: options.level, player_id: playerId, match_id: matchId };
  const bytes = await readFile(file);
  await connect(options).attach(score, bytes);
  show(options, { ...score, bytes: bytes.length }, () => [`Attached ${count(bytes.length, "byte")}.`]);
}

async function save(mode: string, playerId: string, options: Options & { output: string }): Promise<void> {
  const client = connect(options);
  const { board, title } = await findBoard(client, mode, options);
  const entry = await board.player(playerId, { around: 0 });
  if (!entry) throw new CliError(`${playerId} is not ranked on ${title}.`, EXIT.notFound);
  const bytes = entry.attachment && (await client.attachment(entry.attachment));
  if (!bytes) throw new CliError(`The entry of ${playerId} on ${title} has no attachment.`, EXIT.notFound);
  const { output } = options;
  await writeFile(output, bytes);
  show(options, { output, bytes: bytes.length }, () => [`Wrote ${count(bytes.length, "byte")} to ${output}.`]);
}
