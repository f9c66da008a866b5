// Wrangler creates the objects, queues and bucket from wrangler.toml; the one secret is set afterwards.
// In between, the Worker has no key and so refuses every request.
import { randomBytes } from "node:crypto";
import { parseArgs } from "node:util";

const SECRET = "ROSTRUM_ADMIN_KEY";
/** A shorter key may do on loopback, but could be guessed on the internet. */
const MIN_KEY_CHARACTERS = 16;

/** Runs a wrangler command, throws if it fails, and with `capture` returns what it printed. */
export type Wrangler = (args: string[], options?: { input?: string; capture?: boolean }) => string;

/** Returns what to tell the operator. An existing key is never replaced: the shell may hold a local one. */
export function deploy(wrangler: Wrangler, args: string[], givenKey: string | undefined): string {
  if (givenKey !== undefined && givenKey.length < MIN_KEY_CHARACTERS) {
    throw new Error(`${SECRET} must have at least ${MIN_KEY_CHARACTERS} characters. Unset it to get a random key.`);
  }
  const { values } = parseArgs({
    args,
    strict: false,
    options: {
      name: { type: "string" },
      env: { type: "string", short: "e" },
      config: { type: "string", short: "c" },
      profile: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  wrangler(["deploy", ...args]);
  const dryRun = values["dry-run"] ?? values.dryRun;
  if (values.help || (dryRun && dryRun !== "false")) return "Nothing was deployed.";

  const target = ["name", "env", "config", "profile"].flatMap((flag) =>
    typeof values[flag] === "string" ? [`--${flag}`, values[flag]] : [],
  );
  const listed = wrangler(["secret", "list", "--format", "json", ...target], { capture: true });
  if ((JSON.parse(listed) as { name: string }[]).some(({ name }) => name === SECRET)) {
    return `Deployed. The admin key is unchanged; to replace it: npm run wrangler -- secret put ${SECRET}`;
  }

  const key = givenKey ?? randomBytes(24).toString("hex");
  wrangler(["secret", "put", SECRET, ...target], { input: key });
  return givenKey
    ? `Deployed, with the admin key from ${SECRET}.`
    : `Deployed. This admin key is shown only now, so store it:\n\n  ${SECRET}=${key}\n`;
}
