import type { Command } from "commander";
import type { TeamEntry } from "../../client/index.ts";
import { wholeNumber } from "../arguments.ts";
import { findBoard, withLevelOptions, type BoardOptions } from "../board-options.ts";
import { connect, serverCommand, type ConnectionOptions } from "../connection.ts";
import { caveat, scoreText } from "../entry-table.ts";
import { CliError, EXIT } from "../errors.ts";
import { count, show, table } from "../output.ts";

type Options = ConnectionOptions & BoardOptions & { limit: number };

export function addTeams(program: Command): void {
  const teams = program.command("teams").description("read the teams' boards, and name a team");
  withLevelOptions(serverCommand(teams, "top <mode>", "show the best teams", { isDefault: true }))
    .option("-n, --limit <count>", "how many teams", wholeNumber(1), 10)
    .option("--offset <count>", "how many to skip", wholeNumber(0))
    .action(top);
  withLevelOptions(serverCommand(teams, "show <mode> <team_id>", "show a team's rank and its members' contributions"))
    .option("-n, --limit <count>", "how many contributions", wholeNumber(1), 50)
    .option("--around <count>", "neighbours on each side", wholeNumber(0), 1)
    .action(showTeam);
  serverCommand(teams, "name <team_id> <name>", "name a team").action(nameTeam);
}

function teamTable(rows: TeamEntry[], decimals: number, marked?: TeamEntry): string[] {
  return table(
    rows,
    [
      { title: "", value: (team) => (team === marked ? ">" : "") },
      { title: "rank", value: (team) => team.rank, align: "right" },
      { title: "team", value: (team) => team.team_id },
      { title: "name", value: (team) => team.name },
      { title: "score", value: (team) => scoreText(team.score, decimals), align: "right" },
      { title: "members", value: (team) => team.members, align: "right" },
    ],
    "No teams.",
  );
}

async function top(modeName: string, options: Options & { offset?: number }): Promise<void> {
  const { mode, board, title } = await findBoard(connect(options), modeName, options);
  const page = await board.teams({ limit: options.limit, offset: options.offset });
  show(options, page, () => [
    `${title}: ${count(page.total, "team")}${caveat(page)}`,
    ...teamTable(page.entries, mode.decimals),
  ]);
}

async function showTeam(modeName: string, teamId: string, options: Options & { around: number }): Promise<void> {
  const { mode, board, title } = await findBoard(connect(options), modeName, options);
  const team = await board.team(teamId, { around: options.around, limit: options.limit });
  if (!team) throw new CliError(`Team ${teamId} is not ranked on ${title}.`, EXIT.notFound);
  const unlisted = team.members - team.contributions.length;
  show(options, team, () => [
    `${title}: ${teamId} ranks ${team.rank} of ${count(team.total, "team")}${caveat(team)}`,
    ...teamTable([...team.above, team, ...team.below], mode.decimals, team),
    "",
    ...table(
      team.contributions,
      [
        { title: "player", value: (member) => member.player_id },
        { title: "name", value: (member) => member.name },
        { title: "score", value: (member) => scoreText(member.score, mode.decimals), align: "right" },
        { title: "", value: (member) => (member.counted ? "" : "not counted") },
      ],
      "No contributions.",
    ),
    ...(unlisted > 0 ? [`And ${count(unlisted, "more member")}.`] : []),
  ]);
}

async function nameTeam(teamId: string, name: string, options: ConnectionOptions): Promise<void> {
  await connect(options).renameTeam(teamId, name);
  show(options, { team_id: teamId, name }, () => [`Named team ${teamId}.`]);
}
