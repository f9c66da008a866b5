import type { ServerKey } from "./types.ts";

export interface SignedParts {
  method: string;
  /** The path and query exactly as sent, percent-encoding included. */
  path: string;
  body?: string;
  /** Unix seconds. Default: now. */
  time?: number;
}

/** The value of the `Rostrum-Signature` header. See docs/signing.md. */
export async function signRequest(key: ServerKey, parts: SignedParts): Promise<string> {
  const { method, path, body = "", time = Math.floor(Date.now() / 1000) } = parts;
  const utf8 = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const hmacKey = await crypto.subtle.importKey("raw", utf8.encode(key.secret), algorithm, false, ["sign"]);
  const mac = await crypto.subtle.sign("HMAC", hmacKey, utf8.encode(`${time}.${method.toUpperCase()}.${path}.${body}`));
  const hex = Array.from(new Uint8Array(mac), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return `key=${key.key_id},t=${time},v1=${hex}`;
}
