import { takesGuests } from "../../shared/rules/guests.ts";
import type { Mode } from "../../shared/rules/mode.ts";

/** What let a viewer in. The Worker has checked it once; the hub checks that it still holds. */
export interface Grant {
  /** Whether the credential would do if the mode were private. */
  member: boolean;
  guest?: boolean;
  keyId?: string;
  expiresAt?: number;
}

/** A socket's attachment, which outlives the hub's memory and a deploy. */
export interface Viewer {
  format: 1;
  modeId: string;
  /** The version of the mode that let the viewer in. The hub must not judge them by an older one. */
  modeVersion: number;
  window: string;
  segment: string;
  limit: number;
  player?: string;
  around: number;
  grant: Grant;
}

export type Ending = [code: number, reason: string];

/** Close codes are 4000 plus an HTTP status. */
export const BOARD_GONE: Ending = [4404, "the board no longer exists"];

export function hubName(mode: Mode, { window, segment }: Pick<Viewer, "window" | "segment">, index: number): string {
  return `${mode.epoch}/${mode.id}/${window}/${segment}#${index}`;
}

/** Why a viewer must now leave, if they must. */
export function endingOf({ grant }: Viewer, mode: Mode, liveKeys: Set<string>, now: number): Ending | undefined {
  const { keyId, expiresAt } = grant;
  if (now >= (expiresAt ?? Infinity)) return [4401, "the token has expired"];
  if (keyId !== undefined && !liveKeys.has(keyId)) return [4401, "the key has been deleted"];
  const member = grant.member && (!grant.guest || takesGuests(mode.settings));
  if (member || mode.settings.visibility === "public") return undefined;
  const anonymous = keyId === undefined && expiresAt === undefined;
  return [anonymous ? 4401 : 4403, "the board is private"];
}
