import type { Command } from "commander";
import { boardOf, roundKind } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { caveat, entryTable } from "../entry-table.ts";
import { CliError, EXIT } from "../errors.ts";
import { show } from "../output.ts";

export function addLeague(program: Command): void {
  serverCommand(program, "league <mode> <player_id>", "show a player's group in a league")
    .option("-w, --window <window>", "a round's key (default: the current round)")
    .action(group);
  serverCommand(
    program,
    "division <mode> <player_id> [division]",
    "show a player's division, or set their next one",
  ).action(division);
}

async function group(
  modeName: string,
  playerId: string,
  options: ConnectionOptions & { window?: string },
): Promise<void> {
  const client = connect(options);
  const mode = await client.mode(modeName);
  const rounds = roundKind(mode);
  const { board, title } = boardOf(client, mode, { window: options.window ?? rounds });
  const seat = await board.league(playerId);
  if (!seat) throw new CliError(`${playerId} has no seat in ${title}.`, EXIT.notFound);
  const own = seat.entries.find((entry) => entry.player_id === playerId);
  show(options, seat, () => [
    `${title}: ${seat.division}, group ${seat.group}${caveat(seat)}`,
    ...entryTable(seat.entries, mode.decimals, own),
  ]);
}

async function division(
  mode: string,
  playerId: string,
  next: string | undefined,
  options: ConnectionOptions,
): Promise<void> {
  const client = connect(options);
  if (next !== undefined) await client.setDivision(mode, playerId, next);
  const division = next ?? (await client.division(mode, playerId));
  show(options, { division }, () => [next === undefined ? division : `${playerId} will next be seated in ${next}.`]);
}
