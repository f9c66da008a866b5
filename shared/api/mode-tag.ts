// A mode's ETag, and the conditions that a PUT may put on it.
import { hash } from "node:crypto";
import { Problem } from "../problem.ts";
import { activeRules, type Mode } from "../rules/mode.ts";

/** The request's If-Match and If-None-Match. */
export interface Preconditions {
  match?: string;
  noneMatch?: string;
}

/** It follows the settings alone, so a window that closes meanwhile makes no edit stale. */
export function etagOf(mode: Mode): string {
  return `"${hash("sha1", JSON.stringify([mode.id, mode.settings, activeRules(mode).rescore]), "base64url")}"`;
}

/** Cloudflare makes a tag weak when it compresses the reply, so a weak one counts too. */
function names(header: string, mode: Mode | undefined): boolean {
  return mode !== undefined && (header.trim() === "*" || header.includes(etagOf(mode)));
}

export function checkPreconditions(name: string, mode: Mode | undefined, { match, noneMatch }: Preconditions): void {
  const fail = (detail: string): Problem => new Problem(412, "precondition_failed", `mode ${name} ${detail}`);
  if (match !== undefined && !names(match, mode))
    throw fail(mode ? "has changed since its ETag was read: read it again" : "no longer exists");
  if (noneMatch !== undefined && names(noneMatch, mode)) throw fail("exists already");
}
