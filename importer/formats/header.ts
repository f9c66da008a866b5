// Finds where the rows of a grid start: under its header, or at the top if it has none.
import { quote } from "../../shared/problem.ts";
import { fold, type Columns } from "../columns.ts";
import { InputError } from "../input-error.ts";
import { isNoResult } from "../no-result.ts";
import { formOf } from "../signs.ts";
import type { Source } from "../table.ts";

/** How far down the header may be. */
export const TITLE_ROWS = 50;

/** What the columns of players and scores are often called. */
const HEADER_WORDS = new Set(
  `id playerid userid player playername name fullname user username nickname member team club athlete runner rider driver
   racer golfer competitor participant spieler joueur nom nombre naam score scores highscore points pts total time laptime
   result value prize earnings strokes rating kills wins punkte zeit temps tiempo puntos`.split(/\s+/),
);

/** A row near the top of a grid, as text. */
export interface TopRow {
  line: number;
  cells: string[];
}

/** A grid with no header has one on line 0, whose names are the positions: "1", "2" and so on. */
export type Header = TopRow;

function isScore(cell: string | undefined): boolean {
  return formOf(cell) !== undefined;
}

/** How well the first rows of a grid fit the columns that are asked for. 0 is not at all. */
export function fitOf(top: TopRow[], columns: Columns): number {
  const { positions } = columns;
  if (!positions) return Number(top.some(({ cells }) => columns.isHeader(cells)));
  return top.filter(({ cells }) => cells[positions.player] && isScore(cells[positions.score])).length;
}

export function widthOf(top: TopRow[]): number {
  return Math.max(0, ...top.map(({ cells }) => cells.length));
}

/**
 * Throws unless it has every column that is needed. `top` is not empty. In messages, `where` names the grid, and `hints`
 * are what else to try if it has no header.
 */
export function headerOf(file: Source, where: string, top: TopRow[], columns: Columns, hints: string[] = []): Header {
  const { terms, options } = file;
  const header = options.firstRow === "data" ? undefined : findHeader(file, where, top, columns);
  if (header) {
    columns.checkComplete(header.cells, `The header of ${where}, line ${header.line},`);
    return header;
  }
  const cells = Array.from({ length: usualWidth(top, columns) }, (_, index) => String(index + 1));
  columns.checkComplete(cells, `With no header, ${where}`, {
    hints: [
      `Name the columns by position, such as ${terms.name("column", "player_id=1")} and ${terms.name("column", "score=2")}.`,
      ...hints,
    ],
  });
  return { line: 0, cells };
}

/** The width of most rows. A wider one is then refused, as it may have a delimiter inside a value. */
function usualWidth(top: TopRow[], { positions }: Columns): number {
  const scored = top.filter(({ cells }) => positions && isScore(cells[positions.score]));
  const widths = scored.map(({ cells }) => cells.length).sort((a, b) => a - b);
  return widths[Math.floor((widths.length - 1) / 2)] ?? widthOf(top);
}

function findHeader({ terms, options }: Source, where: string, top: TopRow[], columns: Columns): Header | undefined {
  const { positions } = columns;
  if (!positions) return top.find(({ cells }) => columns.isHeader(cells)) ?? likelyHeader(top, options.firstRow);

  // A title does not reach across both columns.
  const [first, second] = top.filter(({ cells }) => cells[positions.player] && cells[positions.score]);
  if (!first || options.firstRow === "header") return first;
  const { [positions.player]: player = "", [positions.score]: score = "" } = first.cells;
  const hasHeaderWord = HEADER_WORDS.has(fold(player)) || HEADER_WORDS.has(fold(score));
  const hasResult = isScore(score) || isNoResult(score);
  // Some programs number the columns that have no names.
  const isNumbering = /^,?(?:0,1|1,2)(?:,\d+)*$/.test(first.cells.join()) && !isScore(second?.cells[positions.player]);
  if (hasHeaderWord && !hasResult) return first;
  if (hasResult && !hasHeaderWord && !isNumbering) {
    if (options.emptyAs === undefined || first === top[0]) return undefined;
    throw new InputError(`${where} starts with a row that has no score, which may be a title or a player.`, [
      `Delete a title. For a player, ${terms.add("firstRow", "data")}.`,
    ]);
  }
  throw new InputError(
    `Line ${first.line} of ${where} may be a header or a result: it has ${quote(player)} and ${quote(score)}.`,
    [`${terms.add("firstRow", "header")} or ${terms.name("firstRow", "data")}.`],
  );
}

/** With no header that fits: the first of the widest rows, for the error to quote, unless it looks like a result. */
function likelyHeader(top: TopRow[], firstRow: Source["options"]["firstRow"]): Header | undefined {
  const width = widthOf(top);
  const widest = top.find(({ cells }) => cells.length === width);
  if (firstRow === "header" || widest?.cells.some((cell) => HEADER_WORDS.has(fold(cell)))) return widest;
  return width === 1 || widest?.cells.some(isScore) ? undefined : widest;
}
