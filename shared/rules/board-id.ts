// How boards and their objects are named. Only a label can contain "/" or "#", and no object's name has one with either.
import type { Mode } from "./mode.ts";

/** A board within its mode: "rules/window/label". See label.ts. */
export type BoardKey = string;

/** A board within the account: "epoch/mode id/board key". That of a window's unsegmented board names the window's coordinator. */
export type BoardId = string;

/** Where changes go: "board id#generation". */
export type Address = string;

export interface BoardParts {
  rules: number;
  window: string;
  segment: string;
}

export function boardKey(rules: number, window: string, segment: string): BoardKey {
  return `${rules}/${window}/${segment}`;
}

export function parseBoardKey(key: BoardKey): BoardParts {
  const [rules, window] = key.split("/", 2) as [string, string];
  return { rules: Number(rules), window, segment: segmentIn(key) };
}

/** As `parseBoardKey(key).segment`, for a loop over a player's boards. */
export function segmentIn(key: BoardKey): string {
  return key.slice(key.indexOf("/", key.indexOf("/") + 1) + 1);
}

export function boardId(mode: Pick<Mode, "epoch" | "id">, key: BoardKey): BoardId {
  return `${mode.epoch}/${mode.id}/${key}`;
}

export function parseBoardId(id: BoardId): { epoch: string; modeId: string; key: BoardKey } & BoardParts {
  const [epoch, modeId] = id.split("/", 2) as [string, string];
  const key = id.slice(epoch.length + modeId.length + 2);
  return { epoch, modeId, key, ...parseBoardKey(key) };
}

export function addressOf(board: BoardId, generation: number): Address {
  return `${board}#${generation}`;
}

export function parseAddress(address: Address): { board: BoardId; generation: number } {
  const [board, generation] = address.split("#") as [string, string];
  return { board, generation: Number(generation) };
}

export function shardName(board: BoardId, shard: number): string {
  return `${board}#${shard}`;
}

export function ledgerName(epoch: string, index: number): string {
  return `${epoch}-${index}`;
}

export function parseLedgerName(name: string): { epoch: string; index: number } {
  const [epoch, index] = name.split("-") as [string, string];
  return { epoch, index: Number(index) };
}
