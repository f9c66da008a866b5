import { invalid, Problem } from "../problem.ts";
import type { Mode } from "./mode.ts";

/** The level that a request gives, which a mode with levels needs and any other refuses. */
export function levelIn({ name, settings }: Mode, level: string | undefined): string | undefined {
  if (settings.levels && level === undefined)
    throw new Problem(400, "missing_field", `level is required, since mode ${name} has levels`);
  if (!settings.levels && level !== undefined)
    throw invalid("level", level, `mode ${name} has no levels`, "unknown_field");
  return level;
}
