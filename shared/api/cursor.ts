// A cursor is a place in one list. It carries a short hash of that list's name, so that no other list takes it.
import { hash } from "node:crypto";
import { type Bytes, fromBase64, fromUtf8, toBase64, utf8 } from "../bytes.ts";
import { invalid, type Problem } from "../problem.ts";

function tagOf(list: string): string {
  return hash("sha1", list, "base64url").slice(0, 6);
}

export function invalidCursor(cursor: string): Problem {
  return invalid("cursor", cursor, "it must be a next_cursor from an earlier page of the same list", "invalid_cursor");
}

export function encodeCursor(list: string, place: Bytes): string {
  return tagOf(list) + toBase64(place);
}

export function decodeCursor(list: string, cursor: string): Bytes {
  const tag = tagOf(list);
  if (!cursor.startsWith(tag)) throw invalidCursor(cursor);
  return fromBase64(cursor.slice(tag.length));
}

/** The text that `pageOf` put in a cursor, or "" for the first page. */
export function placeAfter(list: string, cursor: string | undefined): string {
  return cursor === undefined ? "" : fromUtf8(decodeCursor(list, cursor));
}

/** `found` holds one item more than `limit` if there is a next page. */
export function pageOf<T>(
  list: string,
  found: T[],
  limit: number,
  placeOf: (last: T) => string,
): { items: T[]; next_cursor: string | null } {
  const last = found.length > limit ? found[limit - 1] : undefined;
  const next_cursor = last === undefined ? null : encodeCursor(list, utf8(placeOf(last)));
  return { items: found.slice(0, limit), next_cursor };
}
