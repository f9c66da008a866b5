import type { LogEvent } from "../../shared/protocol/events.ts";
import type { Changes } from "./changes.ts";
import type { PlayerRecord } from "./record.ts";

/** The part of a transaction that the steps of its own closing use. */
export interface Writer {
  readonly changes: Changes;
  log(event: LogEvent): void;
  /** The common fields of a record's next event, timed after its earlier ones. The record counts as changed. */
  eventOf(record: PlayerRecord): { at: number; player: string; mode: string };
}
