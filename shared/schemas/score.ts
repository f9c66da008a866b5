import { z } from "zod";
import type { Submission } from "../admission.ts";
import { REQUEST } from "../limits.ts";
import { distinct, fitsBytes, Id, list, Milliseconds, Name, PlayerName, ScoreValue } from "./fields.ts";

const METADATA_RULE = `it must be a JSON object of at most ${REQUEST.metadataBytes} bytes`;

/** Every value takes at least a byte, so counting them stops a huge or deep object early. */
function metadataText(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  let left = REQUEST.metadataBytes;
  const text = JSON.stringify(value, (_key, inner: unknown) => (left-- > 0 ? inner : undefined));
  return left >= 0 && fitsBytes(text, REQUEST.metadataBytes) ? text : undefined;
}

const Metadata = z
  .unknown()
  .meta({ type: "object", description: `At most ${REQUEST.metadataBytes} bytes of JSON` })
  .transform((value, context) => {
    const text = metadataText(value);
    if (text === undefined) context.addIssue({ code: "custom", message: METADATA_RULE });
    return text;
  });

export const ScoreBody = z.strictObject({
  mode: Name,
  player_id: Id,
  match_id: Id,
  score: ScoreValue.describe("A number, or a decimal string"),
  ended_at: Milliseconds.optional().describe("Decides the windows. Defaults to now, except under the operator latest."),
  name: PlayerName.optional(),
  tiebreakers: z.record(z.string(), z.int()).optional().describe("Every one that the mode declares"),
  segments: z.record(z.string(), Name.toLowerCase()).optional().describe("By name. Values ignore letter case."),
  metadata: Metadata.optional(),
});
export type ScoreBody = z.output<typeof ScoreBody>;

/** The path names the mode, so a score need not. */
export const ImportedScore = ScoreBody.extend({ mode: Name.optional() });

/** Scores are checked one by one, so that a bad one does not stop the rest. */
function scoresOf(component: string): z.ZodPreprocess<z.ZodArray<z.ZodUnknown>> {
  return list(z.unknown().meta({ allOf: [{ $ref: `#/components/schemas/${component}` }] }), REQUEST.batchScores);
}

export const BatchBody = z.strictObject({ scores: scoresOf("Score") });

export const ImportBody = z.strictObject({
  scores: scoresOf("ImportedScore"),
  windows: list(Name, REQUEST.importWindows)
    .refine((windows) => windows.length > 0, "it must name a window")
    .refine(...distinct(String))
    .optional(),
});

export function toSubmission(body: Omit<ScoreBody, "mode">): Submission {
  const { player_id: player, match_id: match, score, ended_at: endedAt, name, tiebreakers, segments, metadata } = body;
  return { player, match, score, endedAt, name, tiebreakers, segments, metadata };
}
