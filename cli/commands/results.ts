import type { Command } from "commander";
import type { PlayerResult } from "../../client/index.ts";
import { wholeNumber } from "../arguments.ts";
import { findBoard, LEVEL_OPTION, type BoardOptions } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { CliError } from "../errors.ts";
import { show, table } from "../output.ts";

type Options = ConnectionOptions & BoardOptions;

const CLOSED_WINDOW_OPTION = ["-w, --window <key>", "a closed window, such as weekly-2026-W42"] as const;

export function addResults(program: Command): void {
  serverCommand(program, "results <player_id>", "list a player's places and rewards in closed windows")
    .option("-m, --mode <mode>", "only this mode")
    .option("--unclaimed", "only those with a reward still to claim")
    .action(results);
  serverCommand(
    program,
    "claim <mode> <player_id> <claim_id>",
    "claim a player's reward; safe to repeat with the same id",
  )
    .requiredOption(...CLOSED_WINDOW_OPTION)
    .option(...LEVEL_OPTION)
    .action(claim);
  serverCommand(program, "changes <mode>", "list whose reward differs between two revisions of a closed board")
    .requiredOption(...CLOSED_WINDOW_OPTION)
    .option(...LEVEL_OPTION)
    .option("--from <revision>", "the earlier revision", wholeNumber(1), 1)
    .option("--to <revision>", "the later revision (default: the latest)", wholeNumber(1))
    .action(changes);
}

function seatText({ league }: PlayerResult): string | undefined {
  return league && `${league.division} ${league.group}: place ${league.rank}, ${league.zone}`;
}

async function results(
  playerId: string,
  options: ConnectionOptions & { mode?: string; unclaimed?: boolean },
): Promise<void> {
  const { mode, unclaimed } = options;
  const rows = await Array.fromAsync(connect(options).results(playerId, { mode, unclaimed }));
  show(options, rows, () =>
    table(
      rows,
      [
        { title: "mode", value: (result) => result.mode },
        { title: "window", value: (result) => result.window },
        { title: "level", value: (result) => result.level },
        { title: "rank", value: (result) => result.rank, align: "right" },
        { title: "of", value: (result) => result.total, align: "right" },
        { title: "score", value: (result) => result.score, align: "right" },
        { title: "tier", value: (result) => result.tier },
        { title: "league", value: seatText },
        { title: "reward", value: (result) => result.reward },
        { title: "claim", value: (result) => result.claim_id },
      ],
      unclaimed ? "Nothing to claim." : "No results.",
    ),
  );
}

async function claim(mode: string, playerId: string, claimId: string, options: Options): Promise<void> {
  const { board } = await findBoard(connect(options), mode, options);
  const claimed = await board.claim(playerId, claimId);
  show(options, claimed, () => [`Claim ${claimId} of ${playerId} is for ${JSON.stringify(claimed.reward)}.`]);
}

async function changes(mode: string, options: Options & { from: number; to?: number }): Promise<void> {
  const { board, title } = await findBoard(connect(options), mode, options);
  const { from, to = (await board.summary()).revision } = options;
  if (to === undefined) throw new CliError(`${title} is open, so it has no revisions.`);
  const rows = await Array.fromAsync(board.changes({ from, to }));
  show(options, rows, () =>
    table(
      rows,
      [
        { title: "player", value: (change) => change.player_id },
        { title: "before", value: (change) => change.before ?? "none" },
        { title: "after", value: (change) => change.after ?? "none" },
        { title: "claim", value: (change) => change.claim_id },
      ],
      `No reward differs between revisions ${from} and ${to}.`,
    ),
  );
}
