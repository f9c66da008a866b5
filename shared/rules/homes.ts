// A player's home under a segment that follows them is the value of their latest score that has one.
import { compareUtf8 } from "../bytes.ts";
import { own } from "../collections.ts";
import type { Mode } from "./mode.ts";
import type { Score } from "./score.ts";

/** By the segment's name. */
export type Homes = Record<string, [value: string, endedAt: number, match: string]>;

/** The homes with one more score folded in. The order of scores does not matter, and neither does a repeat. */
export function withHome(homes: Homes | undefined, { segments, endedAt, match }: Score, mode: Mode): Homes | undefined {
  let result = homes;
  for (const name in segments) {
    const [value, known] = [segments[name], own(result, name)];
    if (value === undefined || !mode.rulesets.some(({ follows }) => follows?.includes(name))) continue;
    if (!known || (endedAt - known[1] || compareUtf8(match, known[2])) > 0)
      result = { ...result, [name]: [value, endedAt, match] };
  }
  return result;
}

export function isSameHome(a: Homes | undefined, b: Homes | undefined): boolean {
  return a === b || Object.keys({ ...a, ...b }).every((name) => own(a, name)?.[0] === own(b, name)?.[0]);
}
