// One pass over a file: what each row comes to.
import type { ImportedScore } from "../../client/index.ts";
import { invalid, Problem } from "../../shared/problem.ts";
import { Identities } from "./identities.ts";
import { rowReader, type Context } from "./row-reader.ts";

export type Verdict = { line: number } & (
  | { kind: "score"; score: ImportedScore; isKnownByValues: boolean }
  | { kind: "repeat" }
  | { kind: "problem"; detail: string }
);

const TOTALS_LABEL = /^(grand )?(totals?|sum):?$/i;

export async function* verdicts(context: Context): AsyncGenerator<Verdict> {
  const read = rowReader(context);
  const identities = new Identities(context);
  let sum = 0;
  try {
    for await (const row of context.table.rows()) {
      const { line, values } = row;
      try {
        const score = read(row);
        // A spreadsheet's totals row would otherwise win the board.
        const isSum = Math.abs(Number(score.score) - sum) <= Math.abs(sum) * 1e-9;
        if (line === context.survey.lastLine && isSum && TOTALS_LABEL.test(score.player_id)) {
          throw invalid("player_id", score.player_id, "this row is the total of the others; delete it");
        }
        sum += Number(score.score);

        const matchId = identities.matchId(row, score);
        const isKnownByValues = values.match_id === undefined && values.ended_at === undefined;
        yield matchId === undefined
          ? { line, kind: "repeat" }
          : { line, kind: "score", score: { ...score, match_id: matchId }, isKnownByValues };
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        yield { line, kind: "problem", detail: error.message };
      }
    }
  } finally {
    identities.close();
  }
}
