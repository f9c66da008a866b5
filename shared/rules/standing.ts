// A standing is a fold of scores with `combine`, which is associative and commutative. So it
// depends on the set of scores and never on their order, and any subset can be folded ahead of time.
import { type Bytes, compareUtf8, fromUtf8, utf8 } from "../bytes.ts";
import { addWhole, maxUnits, type Whole } from "./decimal.ts";
import type { Rules } from "./mode.ts";
import { columnsOf, type Score } from "./score.ts";
import { encodeKey, orderOf } from "../ranking/sort-key.ts";
import { type BoardKey, segmentIn } from "./board-id.ts";
import { isContributions } from "./label.ts";

/** Never changed in place: an unchanged standing is recognised by identity. */
export interface Standing {
  readonly columns: readonly Whole[];
  readonly achievedAt: number;
  /** The score that supplies the metadata: the best, or else the latest. */
  readonly endedAt: number;
  readonly match: string;
  readonly metadata: string | undefined;
  /** Whether any score had a non-zero column. */
  readonly scored: boolean;
  /** The token of that score's attachment. It is no part of the fold: the ledger sets it afterwards. */
  readonly attachment?: string;
}

export function standingOf(score: Score, rules: Rules): Standing {
  const columns = columnsOf(score, rules);
  const { endedAt, match, metadata } = score;
  return { columns, achievedAt: endedAt, endedAt, match, metadata, scored: columns.some((column) => column !== 0) };
}

function later(a: Standing, b: Standing): Standing {
  return (a.endedAt - b.endedAt || compareUtf8(a.match, b.match)) >= 0 ? a : b;
}

function better(rules: Rules, a: Standing, b: Standing): Standing {
  for (let i = 0; i < a.columns.length; i++) {
    const lead = Number(a.columns[i]) - Number(b.columns[i]);
    if (lead !== 0) return lead > 0 === (orderOf(rules, i) === "desc") ? a : b;
  }
  return (b.endedAt - a.endedAt || compareUtf8(a.match, b.match)) >= 0 ? a : b;
}

function summed(a: Standing, b: Standing): Standing {
  const { endedAt, match, metadata } = later(a, b);
  const columns = a.columns.map((column, i) => addWhole(column, b.columns[i]!));
  // A score of nothing must not move a player behind those they were tied with.
  let achievedAt = (a.scored ? a : b).achievedAt;
  if (a.scored === b.scored) achievedAt = (a.scored ? Math.max : Math.min)(a.achievedAt, b.achievedAt);
  return { columns, achievedAt, endedAt, match, metadata, scored: a.scored || b.scored };
}

export function combine(rules: Rules, a: Standing | undefined, b: Standing): Standing {
  if (!a) return b;
  if (rules.operator === "sum") return summed(a, b);
  return rules.operator === "best" ? better(rules, a, b) : later(a, b);
}

/** The first column that a board cannot show exactly, or -1. */
export function overflowingColumn(standing: Standing, rules: Rules): number {
  return standing.columns.findIndex(
    (column, i) => typeof column !== "number" || (i === 0 && Math.abs(column) > maxUnits(rules.decimals)),
  );
}

export function keyOf(rules: Rules, standing: Standing, player: string): Bytes {
  return encodeKey(rules, standing.columns, standing.achievedAt, player);
}

/** What an entry shows besides its sort key. */
export interface Details {
  name: string | null;
  /** JSON text. */
  metadata: string | undefined;
  /** The token of its score's attachment. */
  attachment: string | undefined;
}

/** An entry's value: a line for each detail, as far as there are any. None holds a newline. */
export function encodeDetails(name: string | null, metadata: string | undefined, attachment?: string): Bytes {
  if (attachment !== undefined) return utf8(`${name ?? ""}\n${metadata ?? ""}\n${attachment}`);
  return utf8(metadata === undefined ? (name ?? "") : `${name ?? ""}\n${metadata}`);
}

export function decodeDetails(value: Bytes): Details {
  const text = fromUtf8(value);
  if (!text.includes("\n")) return { name: text || null, metadata: undefined, attachment: undefined };
  const [name, metadata, attachment] = text.split("\n");
  return { name: name || null, metadata: metadata || undefined, attachment };
}

/** The standing as a board shows it. */
export function shownOn(board: BoardKey, standing: Standing): Standing {
  const hasDetails = standing.metadata !== undefined || standing.attachment !== undefined;
  return hasDetails && isContributions(segmentIn(board))
    ? { ...standing, metadata: undefined, attachment: undefined }
    : standing;
}
