import { stringify } from "csv-stringify/sync";
import { ClosedBoard } from "../../durable-objects/readers/closed-board.ts";
import type { RankedEntry } from "../../durable-objects/readers/entries.ts";
import type { Ranking } from "../../durable-objects/readers/source.ts";
import { allEntries } from "../../durable-objects/readers/top.ts";
import { ExportQuery } from "../../shared/schemas/queries.ts";
import { checkCovers } from "../auth/caller.ts";
import { BASE_HEADERS } from "../http/reply.ts";
import { route } from "../http/route.ts";
import { addressOf } from "./boards.ts";

interface Format {
  type: string;
  header(ranking: Ranking): string;
  lines(entries: RankedEntry[], ranking: Ranking): string;
}

const FORMATS: Record<"csv" | "ndjson", Format> = {
  csv: {
    type: "text/csv; charset=utf-8",
    header({ rules, tiers }) {
      const tiebreakers = rules.tiebreakers.map(({ name }) => `tiebreakers.${name}`);
      const columns = [
        "rank",
        "player_id",
        "name",
        "score",
        "achieved_at",
        ...tiebreakers,
        "metadata",
        ...(tiers.length > 0 ? ["tier"] : []),
      ];
      // Excel reads a file with no byte-order mark in the local code page.
      return stringify([columns], { bom: true });
    },
    lines(entries, { rules, tiers }) {
      const rows = entries.map(({ rank, player_id, name, score, achieved_at, tiebreakers, metadata, tier }) => {
        const columns = rules.tiebreakers.map((column) => tiebreakers![column.name]);
        return [rank, player_id, name, score, achieved_at, ...columns, metadata, ...(tiers.length > 0 ? [tier] : [])];
      });
      // Text that a spreadsheet would run gets a leading apostrophe, and a negative number does not.
      // Quotes keep it one cell where the separator is a semicolon.
      const number = (value: number): { value: string; escape_formulas: boolean } => ({
        value: String(value),
        escape_formulas: false,
      });
      return stringify(rows, { escape_formulas: true, quoted_match: /;/, cast: { number } });
    },
  },
  ndjson: {
    type: "application/x-ndjson",
    header: () => "",
    lines: (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""),
  },
};

export const exportRoutes = [
  route({
    method: "GET",
    path: "/v1/boards/:mode/:window/export",
    summary: "The whole board as CSV or NDJSON",
    who: { scope: "read" },
    query: ExportQuery,
    reply: [200, ["text/csv", "application/x-ndjson"]],
    async handle(call) {
      const { services, caller, params, query } = call;
      checkCovers(caller, params.mode);
      const board = await services.boards.open(await addressOf(call), query.revision);
      const format = FORMATS[query.format];
      const runs = allEntries(board);
      // Read before the reply starts, while a failure can still be a proper error.
      const first = await runs.next();
      const encoder = new TextEncoder();
      const body = new ReadableStream<Uint8Array>({
        start(stream) {
          const lines = format.lines(first.done ? [] : first.value, board.ranking);
          stream.enqueue(encoder.encode(format.header(board.ranking) + lines));
        },
        async pull(stream) {
          const { done, value } = await runs.next();
          if (done) stream.close();
          else stream.enqueue(encoder.encode(format.lines(value, board.ranking)));
        },
      });
      const revision = board instanceof ClosedBoard ? `r${board.revision}` : undefined;
      const name = [params.mode, params.window, query.segment?.replace(":", "-"), revision].filter(Boolean).join("_");
      const disposition = `attachment; filename="${name}.${query.format}"`;
      const headers = {
        ...BASE_HEADERS,
        "content-type": format.type,
        "content-disposition": disposition,
        "cache-control": "no-store",
      };
      return new Response(body, { headers });
    },
  }),
];
