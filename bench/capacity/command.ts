import { type Command, InvalidArgumentError, Option } from "commander";
import { number, wholeNumber } from "../../cli/arguments.ts";
import { CliError } from "../../cli/errors.ts";
import { print, table } from "../../cli/output.ts";
import { LEDGER, PLATFORM, REQUEST } from "../../shared/limits.ts";
import { formatNumber } from "../report.ts";
import { loadCounts } from "./counts.ts";
import { type Estimate, estimate, type Load, OBJECT_LIMIT } from "./estimate.ts";
import { ASSUMED, DAILY_PLAYER, fromDailyPlayers, type Game, GAMES, gamesAt } from "./games.ts";

interface Options extends Partial<Game> {
  game?: keyof typeof GAMES;
  dailyPlayers?: number;
  json?: boolean;
}

function between(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    if (number(text) >= min && number(text) <= max) return number(text);
    throw new InvalidArgumentError(`It must be ${max === Infinity ? `at least ${min}` : `from ${min} to ${max}`}.`);
  };
}

function gamesOf({ game, dailyPlayers, json: _json, ...given }: Options): Record<string, Game> {
  const share = given.averageShare ?? ASSUMED.averageShare;
  const presets = gamesAt(share);
  const daily = dailyPlayers === undefined ? {} : fromDailyPlayers(dailyPlayers, share);
  const own: Partial<Game> = { ...daily, ...given };
  if (game) return { [game]: { ...presets[game], ...own } };
  const { players, peakScores, peakReads } = own;
  if (players !== undefined && peakScores !== undefined && peakReads !== undefined)
    return { "your game": { ...ASSUMED, ...own, players, peakScores, peakReads } };
  if ((players ?? peakScores ?? peakReads) !== undefined)
    throw new CliError("Give --daily-players, or --game, or all of --players, --peak-scores and --peak-reads.");
  return Object.fromEntries(Object.entries(presets).map(([name, preset]) => [name, { ...preset, ...own }]));
}

function listed(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} ${formatNumber(value as number)}`)
    .join(", ");
}

function describe(
  name: string,
  game: Game,
  { loads, ledgerGigabytes, peakMessages, bill, dollars }: Estimate,
): string[] {
  const verdict = (load: Load): string => (load.overloaded ? "OVERLOADED" : "ok");
  const tooLarge = ledgerGigabytes * 1e9 > OBJECT_LIMIT.bytes ? ", which is TOO LARGE" : "";
  return [
    `== ${name}`,
    listed(game),
    "",
    ...table(
      loads.filter(({ objects }) => objects > 0),
      [
        { title: "object", value: (load) => load.kind },
        { title: "needed", value: (load) => formatNumber(load.objects), align: "right" },
        { title: "busiest/s", value: (load) => formatNumber(load.requests), align: "right" },
        { title: `of ${OBJECT_LIMIT.requests}`, value: verdict },
        { title: "from", value: (load) => listed(load.busiest) },
      ],
      "",
    ),
    `A ledger holds ${formatNumber(ledgerGigabytes)} GB of ${OBJECT_LIMIT.bytes / 1e9}${tooLarge}.`,
    `The Queue carries ${formatNumber(peakMessages)} messages/s of ${PLATFORM.queueMessagesPerSecond}.`,
    "",
    ...table(
      [...bill, { item: "total", quantity: undefined, dollars }],
      [
        { title: "a month", value: (charge) => charge.item },
        { title: "quantity", value: (charge) => formatNumber(charge.quantity), align: "right" },
        { title: "dollars", value: (charge) => charge.dollars.toFixed(2), align: "right" },
      ],
      "",
    ),
    "",
  ];
}

function capacity(options: Options): void {
  const counts = loadCounts();
  const games = Object.entries(gamesOf(options)).map(([name, game]) => ({ name, game, ...estimate(game, counts) }));
  if (options.json) return console.log(JSON.stringify(games, null, 2));
  print(
    ...games.flatMap((one) => describe(one.name, one.game, one)),
    `Computed from counts measured on the local runtime with ${formatNumber(counts.players)} players, not from a deployment.`,
    "Reads all go to one board and one top page, and viewers follow only the top.",
    "The plan's fee and included use are left out, and so are splits, jobs and the shards' storage.",
  );
}

export function addCapacity(program: Command): void {
  const assumed = (text: string, name: keyof typeof ASSUMED): string =>
    `${text} (default: ${formatNumber(ASSUMED[name])})`;
  program
    .command("capacity")
    .description("compute the objects, their load and the monthly bill for a game; by default, for three")
    .addOption(new Option("--game <name>", "start from one of them").choices(Object.keys(GAMES)))
    .option(
      "--daily-players <n>",
      `each sends ${DAILY_PLAYER.scores} scores and ${DAILY_PLAYER.reads} reads a day`,
      wholeNumber(1),
    )
    .option("--players <n>", "on the all-time board", wholeNumber(1))
    .option("--peak-scores <n>", "a second", between(0))
    .option("--peak-reads <n>", "a second", between(0))
    .option("--viewers <n>", assumed("live viewers at the peak", "viewers"), wholeNumber(0))
    .option("--average-share <share>", assumed("the average rate over the peak", "averageShare"), between(0.001, 1))
    .option("--boards <n>", assumed("boards that a score counts on", "boards"), wholeNumber(1))
    .option("--scores-per-request <n>", assumed("batch size", "scoresPerRequest"), between(1, REQUEST.batchScores))
    .option("--top-share <share>", assumed("reads that ask for the top, not a rank", "topShare"), between(0, 1))
    .option("--data-centres <n>", assumed("that players reach", "dataCentres"), wholeNumber(1))
    .option("--isolates-per-data-centre <n>", assumed("running the Worker", "isolatesPerDataCentre"), wholeNumber(1))
    .option("--race-ms <n>", assumed("until other isolates see that one is refreshing a value", "raceMs"), between(0))
    .option("--consumer-batch <n>", assumed("messages that a consumer gets at once", "consumerBatch"), between(1, 100))
    .option("--worker-cpu-ms <n>", assumed("for a request", "workerCpuMs"), between(0))
    .option("--bytes-per-score <n>", assumed("stored", "bytesPerScore"), wholeNumber(1))
    .option("--ledgers <n>", "LEDGER_PARTITIONS (default: as many as needed)", wholeNumber(1, LEDGER.partitions))
    .option("--json", "print JSON")
    .action(capacity);
}
