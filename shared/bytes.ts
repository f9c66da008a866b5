import { Buffer } from "node:buffer";

/**
 * Bytes held as a string of one character per byte. Such strings compare in byte order with `<`,
 * can key a Map, and cross an object call as a single copy.
 */
export type Bytes = string;

/** A loop, since a regular expression first copies a string that is a slice of another. */
function isAscii(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}

export function utf8(text: string): Bytes {
  return isAscii(text) ? text : Buffer.from(text).toString("latin1");
}

export function fromUtf8(bytes: Bytes): string {
  return isAscii(bytes) ? bytes : Buffer.from(bytes, "latin1").toString();
}

export function toBlob(bytes: Bytes): Uint8Array {
  return Buffer.from(bytes, "latin1");
}

export function fromBlob(blob: ArrayBuffer | Uint8Array): Bytes {
  const view = blob instanceof Uint8Array ? blob : new Uint8Array(blob);
  return Buffer.from(view.buffer, view.byteOffset, view.length).toString("latin1");
}

export function toBase64(bytes: Bytes): string {
  return Buffer.from(bytes, "latin1").toString("base64url");
}

export function fromBase64(text: string): Bytes {
  return Buffer.from(text, "base64url").toString("latin1");
}

export function compareBytes(a: Bytes, b: Bytes): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Orders text as SQLite does. JavaScript's own order is UTF-16, which differs past U+FFFF. */
export function compareUtf8(a: string, b: string): number {
  return compareBytes(utf8(a), utf8(b));
}

/** The shortest edge with `before` < edge <= `after`. Short edges keep maps small and ids out of them. */
export function edgeBetween(before: Bytes, after: Bytes): Bytes {
  let shared = 0;
  while (shared < before.length && before.charCodeAt(shared) === after.charCodeAt(shared)) shared++;
  return after.slice(0, shared + 1);
}

/**
 * The shortest edge can still be a whole key, and so end in an id that must be erased. This gives
 * one that does not, and divides all keys in the same way: UTF-8 has no byte 0xff.
 */
export function edgeWithout(edge: Bytes, id: Bytes): Bytes {
  return edge.endsWith(id) ? edge.slice(0, -1) + String.fromCharCode(id.charCodeAt(id.length - 1) - 1, 0xff) : edge;
}
