import type { ServerKey } from "./types.ts";

export interface SignedParts {
  method: string;
  /** The path and query exactly as sent, percent-encoding included. */
  path: string;
  body?: string | Uint8Array;
  /** Unix seconds. Default: now. */
  time?: number;
}

/** The value of the `Rostrum-Signature` header. See docs/signing.md. */
export async function signRequest(key: ServerKey, parts: SignedParts): Promise<string> {
  const { method, path, body = "", time = Math.floor(Date.now() / 1000) } = parts;
  const utf8 = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const hmacKey = await crypto.subtle.importKey("raw", utf8.encode(key.secret), algorithm, false, ["sign"]);
  const head = utf8.encode(`${time}.${method.toUpperCase()}.${path}.`);
  const tail = typeof body === "string" ? utf8.encode(body) : body;
  const message = new Uint8Array(head.length + tail.length);
  message.set(head);
  message.set(tail, head.length);
  const mac = await crypto.subtle.sign("HMAC", hmacKey, message);
  const hex = Array.from(new Uint8Array(mac), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return `key=${key.key_id},t=${time},v1=${hex}`;
}
