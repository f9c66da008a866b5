import type { Command } from "commander";
import type { Exactness } from "../../client/index.ts";
import { wholeNumber } from "../arguments.ts";
import { findBoard, withBoardOptions, type BoardOptions } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { entryTable } from "../entry-table.ts";
import { CliError, EXIT } from "../errors.ts";
import { count, show } from "../output.ts";

type Options = ConnectionOptions & BoardOptions;

export function addBoards(program: Command): void {
  withBoardOptions(serverCommand(program, "top <mode>", "show the top of a board"))
    .option("-n, --limit <count>", "how many entries", wholeNumber(1), 10)
    .option("--offset <count>", "how many to skip", wholeNumber(0))
    .action(top);
  withBoardOptions(serverCommand(program, "rank <mode> [player_id]", "show a player's rank and neighbours"))
    .option("--around <count>", "neighbours on each side", wholeNumber(0), 3)
    .option("--score <score>", "instead of a player: the rank that this score would have")
    .action(rank);
}

async function top(modeName: string, options: Options & { limit: number; offset?: number }): Promise<void> {
  const { mode, board, title } = await findBoard(connect(options), modeName, options);
  const page = await board.top({ limit: options.limit, offset: options.offset });
  show(options, page, () => [
    `${title}: ${count(page.total, "player")}${caveat(page)}`,
    ...entryTable(page.entries, mode.decimals),
  ]);
}

async function rank(
  modeName: string,
  playerId: string | undefined,
  options: Options & { around: number; score?: string },
): Promise<void> {
  if ((playerId === undefined) === (options.score === undefined)) {
    throw new CliError("Give either a player_id or --score.");
  }
  const { mode, board, title } = await findBoard(connect(options), modeName, options);
  if (playerId === undefined) {
    const place = await board.rank(options.score!);
    const line = `${title}: ${options.score} would rank ${place.rank} among ${count(place.total, "player")}`;
    return show(options, place, () => [line + caveat(place)]);
  }
  const view = await board.player(playerId, { around: options.around });
  if (!view) throw new CliError(`${playerId} is not ranked on ${title}.`, EXIT.notFound);
  show(options, view, () => [
    `${title}: ${playerId} ranks ${view.rank} of ${count(view.total, "player")}${caveat(view)}`,
    ...entryTable([...view.above, view, ...view.below], mode.decimals, view),
  ]);
}

function caveat({ stale, approximate }: Exactness): string {
  if (stale) return " (stale)";
  return approximate ? " (approximate)" : "";
}
