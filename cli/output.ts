// Everything that the commands show. Results go to stdout and the rest to stderr, so that output can be piped.
import stringWidth from "string-width";

/** Control characters could drive the terminal, and direction overrides could reorder a row. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const CLEAR_LINE = "\r\x1b[K";

/** The escapes are JSON's, so JSON text keeps its value. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function print(...lines: string[]): void {
  console.log(lines.map(printable).join("\n"));
}

export function warn(...lines: string[]): void {
  // On a terminal, a progress line may be in the way.
  console.error((process.stderr.isTTY ? CLEAR_LINE : "") + lines.map(printable).join("\n"));
}

/** Prints `value` with --json, and otherwise what `describe` makes of it. */
export function show(options: { json?: boolean }, value: unknown, describe: () => string[]): void {
  const lines = options.json ? JSON.stringify(value, null, 2).split("\n") : describe();
  for (const line of lines) print(line);
}

export interface Column<Row> {
  title: string;
  value: (row: Row) => unknown;
  align?: "right";
}

/** A column that is empty in every row is left out. */
export function table<Row>(rows: readonly Row[], columns: Column<Row>[], ifEmpty: string): string[] {
  if (rows.length === 0) return [ifEmpty];
  const padded = columns.flatMap(({ title, value, align }) => {
    const cells = rows.map((row) => cellText(value(row)));
    return cells.some(Boolean) ? [pad([title.toUpperCase(), ...cells], align)] : [];
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    padded
      .map((cells) => cells[line])
      .join("  ")
      .trimEnd(),
  );
}

/** One line for each field of an object. */
export function fields(record: object): string[] {
  const entries = Object.entries(record);
  const names = pad(entries.map(([name]) => name));
  return entries.map(([, value], index) => `${names[index]}  ${cellText(value) || "none"}`);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

function cellText(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  return printable(typeof value === "string" ? value : JSON.stringify(value));
}

function pad(cells: string[], align?: "right"): string[] {
  const widths = cells.map((cell) => stringWidth(cell));
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  return cells.map((cell, index) => {
    const gap = " ".repeat(widest - widths[index]!);
    return align === "right" ? gap + cell : cell + gap;
  });
}
