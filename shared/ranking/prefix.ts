// The boards of a window share one key order: a stored key is its board's prefix, then the sort key.
//
// A sort key begins with a byte from 0x60 to 0xa0. The whole window's board has no prefix, so it comes
// first. Any other prefix is a byte of 0xc0 or more that gives its kind, text with no zero byte, and
// a zero byte. So no prefix begins another, and each board is one range of keys.
import { type Bytes, fromUtf8, utf8 } from "../bytes.ts";

const SEGMENT = "\xc0";
const CLOSE = "\0";

/** Prefixes sort as their segments do in UTF-8. */
export function segmentPrefix(segment: string): Bytes {
  return segment === "" ? "" : SEGMENT + utf8(segment) + CLOSE;
}

export function segmentOf(prefix: Bytes): string {
  return fromUtf8(prefix.slice(1, -1));
}

/** The prefix that a stored key begins with. An edge that stops inside a prefix is returned whole. */
export function prefixOf(stored: Bytes): Bytes {
  if (stored < SEGMENT) return "";
  return stored.slice(0, stored.indexOf(CLOSE) + 1 || undefined);
}

/** A board's keys are those from its prefix up to this, which is at or before the next board's prefix. */
export function boardEnd(prefix: Bytes): Bytes {
  return prefix === "" ? SEGMENT : `${prefix}\xff`;
}
