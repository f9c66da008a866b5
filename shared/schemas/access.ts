import { z } from "zod";
import { ACCESS, REQUEST } from "../limits.ts";
import { Id, list, Name, PlayerName, plainText } from "./fields.ts";

export const Scope = z.enum(["read", "submit", "moderate"]);
export type Scope = z.output<typeof Scope>;

export const KeyBody = z.strictObject({
  name: plainText(REQUEST.nameBytes),
  modes: list(Name, ACCESS.keyModes)
    .refine((modes) => modes.length > 0, "it must name a mode; leave it out to cover every mode")
    .optional(),
  scopes: list(Scope, 3)
    .refine((scopes) => scopes.length > 0, "it must name a scope")
    .default(["read", "submit"]),
  // Colons and capitals are how openssl prints a fingerprint.
  client_cert_sha256: z
    .string()
    .overwrite((text) => text.replaceAll(":", "").toLowerCase())
    .regex(/^[0-9a-f]{64}$/, "it must be a SHA-256 fingerprint in hex")
    .optional(),
});
export type KeyBody = z.output<typeof KeyBody>;

export const RenameBody = z.strictObject({ name: PlayerName });

export const FriendsBody = z.strictObject({ ids: list(Id, REQUEST.friends) });
