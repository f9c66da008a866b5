import type { Command } from "commander";
import { confirm, YES_OPTION } from "../confirm.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { DETACH_OPTION, followJob, type JobOptions } from "../jobs.ts";
import { modeChanges, withModeOptions } from "../mode-options.ts";
import { fields, show, table } from "../output.ts";

export function addModes(program: Command): void {
  const modes = program.command("modes").description("list, create, change and delete modes and their seasons");
  serverCommand(modes, "list", "list the modes", { isDefault: true }).action(listModes);
  serverCommand(modes, "show <mode>", "show a mode's settings and current windows").action(showMode);
  withModeOptions(serverCommand(modes, "set <mode>", "create a mode, or change the settings given")).action(setMode);
  serverCommand(modes, "season <mode> <key>", "add a season, or move one")
    .requiredOption("--starts-at <time>", "such as 2027-01-01T00:00:00Z")
    .requiredOption("--ends-at <time>", "the first instant after the season")
    .action(setSeason);
  serverCommand(modes, "remove-season <mode> <key>", "remove a season that has no scores").action(removeSeason);
  serverCommand(modes, "boards <mode>", "list a mode's boards").action(listBoards);
  serverCommand(modes, "delete <mode>", "delete a mode and all its boards")
    .option(...YES_OPTION)
    .option(...DETACH_OPTION)
    .action(deleteMode);
}

async function listModes(options: ConnectionOptions): Promise<void> {
  const modes = await connect(options).admin.modes();
  show(options, modes, () =>
    table(
      modes,
      [
        { title: "mode", value: (mode) => mode.name },
        { title: "operator", value: (mode) => mode.operator },
        { title: "order", value: (mode) => mode.order },
        { title: "visibility", value: (mode) => mode.visibility },
        { title: "windows", value: (mode) => [...mode.windows, ...mode.seasons.map(({ key }) => key)] },
        { title: "segments", value: (mode) => mode.segments },
      ],
      "No modes yet. Create one with: rostrum modes set NAME",
    ),
  );
}

async function showMode(name: string, options: ConnectionOptions): Promise<void> {
  const mode = await connect(options).mode(name);
  show(options, mode, () => fields({ ...mode, current: mode.current.map(({ key }) => key) }));
}

async function setMode(name: string, options: ConnectionOptions & { file?: string }): Promise<void> {
  const mode = await connect(options).admin.putMode(name, modeChanges(options));
  show(options, mode, () => fields(mode));
}

async function setSeason(
  name: string,
  key: string,
  options: ConnectionOptions & { startsAt: string; endsAt: string },
): Promise<void> {
  const seasons = [{ key, starts_at: options.startsAt, ends_at: options.endsAt }];
  const client = connect(options);
  await client.mode(name);
  // Without the condition, a mode that has just been deleted would be made again.
  const mode = await client.admin.putMode(name, { seasons }, { ifMatch: "*" });
  show(options, mode, () =>
    table(
      mode.seasons,
      [
        { title: "season", value: (season) => season.key },
        { title: "starts", value: (season) => season.starts_at },
        { title: "ends", value: (season) => season.ends_at },
      ],
      "No seasons.",
    ),
  );
}

async function removeSeason(name: string, key: string, options: ConnectionOptions): Promise<void> {
  await connect(options).admin.removeSeason(name, key);
  show(options, { mode: name, season: key, removed: true }, () => [`Removed season ${key} from ${name}.`]);
}

async function listBoards(name: string, options: ConnectionOptions): Promise<void> {
  const boards = await connect(options).admin.boards(name);
  show(options, boards, () =>
    table(
      boards,
      [
        { title: "window", value: (board) => board.window },
        { title: "segment", value: (board) => board.segment },
        { title: "state", value: (board) => board.state },
      ],
      "No boards yet: the first score makes them.",
    ),
  );
}

async function deleteMode(name: string, options: ConnectionOptions & JobOptions & { yes?: boolean }): Promise<void> {
  const client = connect(options);
  await client.mode(name);
  await confirm(`delete mode ${name} and all its boards`, options);
  await followJob(client, await client.admin.deleteMode(name), options);
}
