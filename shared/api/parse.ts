import type { z } from "zod";
import { assert, invalid, Problem, quote } from "../problem.ts";

function valueAt(input: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step], input);
}

function problemOf(issue: z.core.$ZodIssue, input: unknown, whole: string): Problem {
  const field = issue.path.map(String).join(".").slice(0, 200);
  if (issue.code === "unrecognized_keys") {
    return new Problem(400, "unknown_field", `${field || whole} has an unknown field, ${quote(issue.keys[0])}`);
  }
  const value = valueAt(input, issue.path);
  if (value === undefined) return new Problem(400, "missing_field", `${field || whole} is required`);
  return invalid(field || whole, value, issue.message.replace(/^Invalid input: /, ""));
}

/** The parsed input, or a 400 that names the field, the value and the rule. `whole` names the input itself. */
export function parse<T extends z.ZodType>(schema: T, input: unknown, whole = "the body"): z.output<T> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // A misspelt field is also a missing one, and the spelling is the cause.
  const { issues } = result.error;
  const cause = issues.find((issue) => issue.code === "unrecognized_keys") ?? issues[0];
  assert(cause, "input that fails has an issue");
  throw problemOf(cause, input, whole);
}
