// Text with any usual delimiter.
import { CsvError, parse } from "csv-parse";
import { isExport, type Columns } from "../columns.ts";
import { InputError } from "../input-error.ts";
import type { Source, Table } from "../table.ts";
import { gridTable } from "./grid.ts";
import { fitOf, headerOf, TITLE_ROWS, widthOf, type Header, type TopRow } from "./header.ts";
import { readText } from "./text.ts";

/** Of two that fit as well, the first is taken. A comma is last, as it is also found inside names and numbers. */
const DELIMITERS = ["\t", ";", "|", ","];
/** Far above any real row. It stops an unclosed quote from pulling the whole file into memory. */
const MAX_ROW_CHARACTERS = 1_000_000;
/** A first line that tells Excel the delimiter. */
const DELIMITER_NOTE = /^sep=.?$/;

/** The first rows of a file under one delimiter. */
interface Attempt {
  delimiter: string;
  top: TopRow[];
  failure?: unknown;
}

export async function openCsv(file: Source, columns: Columns): Promise<Table> {
  const { delimiter, top } = await findDelimiter(file, columns);
  const { terms } = file;
  const hint = `If it is JSON or the output of redis-cli, ${terms.add("format", "json")} or ${terms.name("format", "redis")}.`;
  const header = headerOf(file, file.path, top, columns, [hint]);
  const trim = !(await isUntouchedOldExport(file, header, delimiter, columns));
  return gridTable({ header, delimiter, rows: () => records(file, delimiter, { trim }) }, columns);
}

/** An export with no window column puts no quotes around an id that starts or ends with a space, so it is not trimmed. */
async function isUntouchedOldExport(
  file: Source,
  { cells }: Header,
  delimiter: string,
  columns: Columns,
): Promise<boolean> {
  if (!isExport(cells) || columns.layout(cells).has("window") || delimiter !== ",") return false;
  const [first] = await Array.fromAsync(records(file, ",", { to: 1, trim: false }));
  return first?.cells.join() === cells.join();
}

/** The one that fits the columns best, or else the one that splits a row furthest, for the error to quote. */
async function findDelimiter(file: Source, columns: Columns): Promise<Attempt> {
  const attempts = await Promise.all(DELIMITERS.map((delimiter) => attempt(file, delimiter)));
  const best = attempts.reduce((best, next) => {
    const lead = fitOf(next.top, columns) - fitOf(best.top, columns);
    return lead > 0 || (lead === 0 && fitOf(next.top, columns) === 0 && widthOf(next.top) > widthOf(best.top))
      ? next
      : best;
  });
  if (fitOf(best.top, columns) === 0 && best.top.some(({ cells }) => cells.join().includes("\0"))) {
    const hint = `For UTF-16 with no byte-order mark, ${file.terms.add("encoding", "utf-16le")}.`;
    throw new InputError(`${file.path} is not ${file.options.encoding ?? "UTF-8"} text.`, [hint]);
  }
  if (best.top.length === 0) throw best.failure ?? new InputError(`${file.path} is empty.`);
  return best;
}

async function attempt(file: Source, delimiter: string): Promise<Attempt> {
  const top: TopRow[] = [];
  try {
    for await (const record of records(file, delimiter, { to: TITLE_ROWS, trim: true })) top.push(record);
    return { delimiter, top };
  } catch (failure) {
    // Quotes that are fine under one delimiter may be broken under another.
    return { delimiter, top, failure };
  }
}

/** Every record that is not blank, of the first `to`. */
async function* records(
  file: Source,
  delimiter: string,
  { to = Infinity, trim }: { to?: number; trim: boolean },
): AsyncGenerator<TopRow> {
  const parsed: TopRow[] = [];
  let count = 0;
  let nextLine = 1;
  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    trim,
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_CHARACTERS,
    on_record: (cells: string[]) => {
      const line = nextLine;
      nextLine += cells.reduce((lines, cell) => lines + (cell.match(/\r\n?|\n/g)?.length ?? 0), 1);
      const isNote = line === 1 && DELIMITER_NOTE.test(cells.join(delimiter));
      if (++count <= to && cells.some(Boolean) && !isNote) parsed.push({ line, cells });
      return null;
    },
  });
  // The parser is fed by hand, since its build for browsers has no `pipeline` and cannot be iterated.
  const ended = new Promise((resolve) => parser.on("error", resolve).on("end", resolve).resume());
  let error: unknown;
  let isEmpty = true;
  for await (const text of readText(file)) {
    isEmpty &&= text === "";
    error = await new Promise((resolve) => parser.write(text, resolve));
    yield* parsed.splice(0);
    if (count >= to) return;
    if (error) break;
  }
  // That build also fails if it is ended with no input.
  if (isEmpty) return;
  if (!error) parser.end();
  error = await ended;
  yield* parsed;
  if (!error) return;
  if (!(error instanceof CsvError)) throw error;
  const isUnclosed = error.code === "CSV_QUOTE_NOT_CLOSED" || error.code === "CSV_MAX_RECORD_SIZE";
  throw new InputError(`${file.path}, line ${nextLine}: ${isUnclosed ? "a quote is never closed." : error.message}`);
}
