// A score's metadata. It passes through JavaScript's numbers, so a number that would come back changed is refused.
import { z } from "zod";
import { findNested } from "../collections.ts";
import { isSameNumber } from "../rules/decimal.ts";
import { REQUEST } from "../limits.ts";
import { fitsBytes } from "./fields.ts";

const SIZE_RULE = `it must be a JSON object of at most ${REQUEST.metadataBytes} bytes`;
const NUMBER_RULE = "its number has more digits than can be kept; round it, or send it as a string";

/** Up to 15 digits with a short exponent always survive. */
const LONG_NUMBER = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Parses to Infinity, which no other JSON does. */
const UNKEPT = "1e999";

type Scores = { metadata?: unknown; scores?: unknown } | null;

/** As JSON.parse, for a score or a batch of them. A number in `metadata` that parsing would change becomes Infinity. */
export function parseScores(text: string): unknown {
  const body = JSON.parse(text) as Scores;
  if (!text.includes("metadata") || !LONG_NUMBER.test(text)) return body;
  const markedText = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || !LONG_NUMBER.test(token) || isSameNumber(token) ? token : UNKEPT,
  );
  if (markedText === text) return body;
  const scoresIn = (one: Scores): Scores[] => (Array.isArray(one?.scores) ? (one.scores as Scores[]) : [one]);
  const marked = scoresIn(JSON.parse(markedText) as Scores);
  for (const [i, score] of scoresIn(body).entries()) if (score?.metadata) score.metadata = marked[i]?.metadata;
  return body;
}

/** Every value takes at least a byte, so counting them stops a huge or deep object early. */
function metadataText(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  let left = REQUEST.metadataBytes;
  const text = JSON.stringify(value, (_key, inner: unknown) => (left-- > 0 ? inner : undefined));
  return left >= 0 && fitsBytes(text, REQUEST.metadataBytes) ? text : undefined;
}

function isInfinite(value: unknown): value is number {
  return typeof value === "number" && !Number.isFinite(value);
}

export const Metadata = z
  .unknown()
  .meta({ type: "object", description: `At most ${REQUEST.metadataBytes} bytes of JSON` })
  .transform((value, context) => {
    const text = metadataText(value);
    if (text === undefined) context.addIssue({ code: "custom", message: SIZE_RULE });
    // JSON writes Infinity as null.
    const path = text?.includes("null") ? findNested(value, isInfinite)?.path : undefined;
    if (path) context.addIssue({ code: "custom", message: NUMBER_RULE, path });
    return text;
  });
