// A label as part of an R2 key. R2 takes two spellings of an accent for one key, while levels and teams are compared
// byte for byte, so keys hold printable ASCII only. Escapes keep the order of the bytes, so a listing is in label order.
import { fromUtf8, utf8 } from "../bytes.ts";
import type { Label } from "../rules/label.ts";

const hex = (byte: string): string => byte.charCodeAt(0).toString(16).padStart(2, "0");

/** Each byte up to "!" becomes "!" and its hex, and each from "~" on becomes "~" and its hex. "/" stays. */
export function labelToPath(label: Label): string {
  return utf8(label).replaceAll(/[^"-}]/g, (byte) => (byte <= "!" ? "!" : "~") + hex(byte));
}

export function labelFromPath(text: string): Label {
  return fromUtf8(text.replaceAll(/[!~](..)/g, (_, digits: string) => String.fromCharCode(parseInt(digits, 16))));
}
