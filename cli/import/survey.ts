// A first reading of the whole file, so that a value such as 1.234 or 01/02/2026 is read as its neighbours are.
import type { Report } from "../progress.ts";
import { markShownBy } from "./numbers.ts";
import type { DateOrder, DecimalMark } from "./options.ts";
import type { Table } from "./table.ts";
import { orderShownBy } from "./times.ts";

export interface Survey {
  rows: number;
  lastLine: number;
  hasUnmarked: boolean;
  /** Each is set only if some value proves it and none contradicts it. */
  mark?: DecimalMark;
  dateOrder?: DateOrder;
}

export async function survey(table: Table, report: Report): Promise<Survey> {
  const marks = new Set<DecimalMark | undefined>();
  const orders = new Set<DateOrder | undefined>();
  let rows = 0;
  let lastLine = 0;
  let hasUnmarked = false;
  for await (const { line, values, problem } of table.rows()) {
    report(++rows);
    lastLine = line;
    if (problem) continue;
    if (typeof values.score === "string") {
      marks.add(markShownBy(values.score));
      hasUnmarked ||= /^[+-]?\d+$/.test(values.score);
    }
    if (typeof values.ended_at === "string") orders.add(orderShownBy(values.ended_at));
  }
  return { rows, lastLine, hasUnmarked, mark: agreed(marks), dateOrder: agreed(orders) };
}

function agreed<Value>(shown: Set<Value | undefined>): Value | undefined {
  shown.delete(undefined);
  return shown.size === 1 ? [...shown][0] : undefined;
}
