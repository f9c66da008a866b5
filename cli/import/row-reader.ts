// Turns one row into a score that the server will take, or throws a Problem that says why not.
import type { ImportedScore, Mode } from "../../client/index.ts";
import { parseScore } from "../../shared/decimal.ts";
import { invalid, Problem } from "../../shared/problem.ts";
import { readNumber, readScore, type NumberStyle } from "./numbers.ts";
import type { ImportOptions } from "./options.ts";
import { serverRules } from "./rules.ts";
import type { Survey } from "./survey.ts";
import type { Row, Table } from "./table.ts";
import { readTime } from "./times.ts";

/** How a spreadsheet saves a long id once it has dropped its last digits. */
const ROUNDED_ID = /^\d[.,]\d+E\+\d+$/i;
/** Stands in until the row is given an id of its own. */
const NO_MATCH = "-";

export interface Context {
  mode: Mode;
  options: ImportOptions;
  table: Table;
  survey: Survey;
}

export function rowProblem(detail: string): Problem {
  return new Problem(400, "bad_row", detail);
}

export function rowReader({ mode, options, table, survey }: Context): (row: Row) => ImportedScore {
  const check = serverRules(mode);
  const { decimalMark: givenMark, durationUnit, timeZone, dateOrder = survey.dateOrder } = options;
  const { delimiter } = table;
  const { mark: seenMark, hasUnmarked } = survey;
  const style: NumberStyle = { givenMark, seenMark, hasUnmarked, delimiter, decimals: mode.decimals, durationUnit };

  return ({ values, problem }) => {
    if (problem) throw rowProblem(problem);
    if (!options.encoding) checkDecoded(values);
    const text = (field: string): string | undefined => textOf(field, values[field]);
    const required = (field: string): string => text(field) ?? fail(`${field} is empty`);
    // A JSON number has one reading, whatever the style of the file's text.
    const jsonNumber = (field: string): number | undefined =>
      typeof values[field] === "number" ? values[field] : undefined;

    if ((text("mode") ?? mode.name) !== mode.name) throw invalid("mode", values.mode, `--mode is ${mode.name}`);
    const playerId = wholeId("player_id", required("player_id"));
    const score = jsonNumber("score") ?? readScore(required("score"), style);
    const endedAt = text("ended_at");
    if (endedAt === undefined && !options.window)
      fail("it has no ended_at; give one, or name the windows with --window");

    const tiebreakers = mode.tiebreakers.map(({ name }): [string, number] => {
      const field = `tiebreakers.${name}`;
      const value = jsonNumber(field) ?? readNumber(field, required(field), { ...style, decimals: 0 });
      return [name, parseScore(value, 0, field)];
    });
    const segments = mode.segments.flatMap((name): [string, string][] => {
      const value = text(`segments.${name}`);
      return value === undefined ? [] : [[name, value]];
    });
    return check({
      player_id: playerId,
      match_id: wholeId("match_id", text("match_id") ?? NO_MATCH),
      score,
      ended_at: endedAt === undefined ? undefined : readTime(endedAt, { dateOrder, timeZone }),
      name: text("name"),
      tiebreakers: tiebreakers.length > 0 ? Object.fromEntries(tiebreakers) : undefined,
      segments: segments.length > 0 ? Object.fromEntries(segments) : undefined,
      metadata: metadataOf(values),
    });
  };
}

function fail(detail: string): never {
  throw rowProblem(detail);
}

function textOf(field: string, value: unknown): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  if (typeof value === "number") return String(value);
  throw invalid(field, value, "it must be text or a number");
}

/** Bytes that are not UTF-8 decode to U+FFFD, which would garble names and merge different ids. */
function checkDecoded(values: Row["values"]): void {
  for (const [field, value] of Object.entries(values)) {
    if ((typeof value === "string" ? value : JSON.stringify(value)).includes("\ufffd")) {
      throw invalid(field, value, "the file is not UTF-8; name its encoding, such as --encoding windows-1252");
    }
  }
}

function wholeId(field: string, id: string): string {
  if (ROUNDED_ID.test(id)) throw invalid(field, id, "a spreadsheet has rounded this id; save the column as text");
  return id;
}

function metadataOf(values: Row["values"]): Record<string, unknown> | undefined {
  const whole = typeof values.metadata === "string" ? parseJson(values.metadata) : values.metadata;
  if (whole !== undefined && (typeof whole !== "object" || Array.isArray(whole))) {
    throw invalid("metadata", values.metadata, "it must be a JSON object");
  }
  const parts = Object.entries(values).flatMap(([field, value]): [string, unknown][] =>
    field.startsWith("metadata.") ? [[field.slice("metadata.".length), value]] : [],
  );
  return whole || parts.length > 0 ? { ...whole, ...Object.fromEntries(parts) } : undefined;
}

/** Text that is not JSON stays text, which the caller then refuses. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
