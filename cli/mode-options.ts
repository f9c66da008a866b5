// A mode's settings as flags, for `modes set` and `replay`. The server checks the values.
import { readFileSync } from "node:fs";
import { Option, type Command } from "commander";
import { decodeBuffer } from "encoding-sniffer";
import type { ModeSettings } from "../client/index.ts";
import { json, list, number } from "./arguments.ts";
import { CliError } from "./errors.ts";

function bound(text: string): number | "none" {
  return text === "none" ? text : number(text);
}

function tiebreakers(text: string): unknown {
  return list(text).map((item) => {
    const [name, order] = item.split(/[:=]/);
    return { name, order };
  });
}

function truth(text: string): unknown {
  return ["true", "false"].includes(text) ? text === "true" : text;
}

type Flag = [value: string, help: string, parse?: (text: string) => unknown];

const FLAGS: Record<keyof ModeSettings, Flag> = {
  order: ["desc|asc", "desc: higher is better; asc: lower is better"],
  levels: ["true|false", "give each level boards of its own", truth],
  segment_rules: ["json", "each segment's values, or that it follows the player", JSON.parse],
  schedules: ["json", "windows that recur", JSON.parse],
  league: ["json", "rounds, group size and divisions", JSON.parse],
  teams: ["json", "how many members count for a team", JSON.parse],
  rewards: ["json", "what each place earns", JSON.parse],
  display: ["json", "how pages show the mode", JSON.parse],
  operator: ["best|latest|sum", "how a player's scores become one standing"],
  decimals: ["places", "0 to 6", number],
  tiebreakers: ["list", "such as kills:desc,deaths:asc", tiebreakers],
  time_zone: ["zone", "where days and weeks start, such as Europe/Paris"],
  ties: ["earliest|shared", "earliest ranks 1, 2, 3, 4; shared ranks 1, 2, 2, 4"],
  windows: ["list", "any of daily,weekly,monthly,all-time", list],
  seasons: ["json", "seasons to add or change; `modes season` sets one", json],
  segments: ["list", "such as region,platform", list],
  visibility: ["private|public", "public lets anyone read"],
  client_scores: ["true|false", "let players' tokens submit their own scores", truth],
  guests: ["true|false|none", "let anyone become a guest; none means while the mode is public", truth],
  min_score: ["score|none", "refuse lower scores", bound],
  max_score: ["score|none", "refuse higher scores", bound],
  max_scores_per_minute: ["count", "for each player", number],
  max_player_scores_per_minute: ["count", "for each player, of those that they submit themselves", number],
  late_hours: ["hours", "how long an ended window takes late scores", number],
  history_days: ["days", "how long scores are remembered", number],
  tiers: ["json", 'best first, such as [{"name":"Gold","top":10}]', json],
  max_shard_entries: ["count", "the size at which a shard splits", number],
};

const OPTIONS = Object.entries(FLAGS).map(([field, [value, help, parse]]) => {
  const option = new Option(`--${field.replaceAll("_", "-")} <${value}>`, help);
  return { field, option: parse ? option.argParser(parse) : option };
});

export function withModeOptions(command: Command): Command {
  for (const { option } of OPTIONS) command.addOption(option);
  return command.option("--file <path>", "read the settings from a JSON file; flags override it");
}

/** Only what was given, so that every other setting keeps its value. */
export function modeChanges(options: { file?: string }): Partial<ModeSettings> {
  const changes = options.file === undefined ? {} : readSettings(options.file);
  for (const { field, option } of OPTIONS) {
    const value = (options as Record<string, unknown>)[option.attributeName()];
    if (value !== undefined)
      changes[field] = value === "none" && FLAGS[field as keyof ModeSettings][0].endsWith("|none") ? null : value;
  }
  return changes;
}

function readSettings(path: string): Record<string, unknown> {
  const text = decodeBuffer(readFileSync(path), { transportLayerEncodingLabel: "utf-8" });
  try {
    // Dropping the two fields that are not settings lets the output of `modes show --json` be read back.
    const { name: _name, current: _current, ...settings } = JSON.parse(text) as Record<string, unknown>;
    return settings;
  } catch (error) {
    throw new CliError(`${path} must hold a JSON object: ${(error as Error).message}`);
  }
}
