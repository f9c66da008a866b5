// How commands name a board.
import type { Command } from "commander";
import type { Board, ModeWithWindows, Rostrum } from "../client/index.ts";
import { CliError, EXIT } from "./errors.ts";

export interface BoardOptions {
  window?: string;
  segment?: string;
}

export const WINDOW_HELP = "a window's key, or daily, weekly or monthly for the current one";

export function withBoardOptions(command: Command): Command {
  return command
    .option("-w, --window <window>", `${WINDOW_HELP} (default: all-time, if the mode has it)`)
    .option("-s, --segment <name=value>", "a segment's board, such as region=eu", (text) => text.replace("=", ":"));
}

export function windowKey({ name, current }: ModeWithWindows, window: string | undefined): string {
  const keys = current.map(({ key }) => key);
  const running = keys.length > 0 ? `Running now: ${keys.join(", ")}.` : "None is running now.";
  if (window === undefined) {
    const key = keys.length === 1 ? keys[0] : keys.find((key) => key === "all-time");
    if (key) return key;
    throw new CliError(`Mode ${name} has no all-time window, so name one with --window. ${running}`);
  }
  if (!["daily", "weekly", "monthly"].includes(window)) return window;
  const key = keys.find((key) => key.startsWith(`${window}-`));
  if (key) return key;
  throw new CliError(`Mode ${name} has no ${window} window. ${running}`, EXIT.notFound);
}

export async function findBoard(
  client: Rostrum,
  modeName: string,
  options: BoardOptions,
): Promise<{ mode: ModeWithWindows; board: Board; title: string }> {
  const mode = await client.mode(modeName);
  const window = windowKey(mode, options.window);
  const title = [modeName, window, options.segment].filter(Boolean).join(" ");
  return { mode, board: client.board(modeName, window, options.segment), title };
}
