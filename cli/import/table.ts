// What the two file formats have in common.
import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { Problem } from "../../shared/problem.ts";

export interface Row {
  /** Where the row starts, from 1. */
  line: number;
  /** By field, with empty cells left out, except that an empty score is "". CSV gives text; NDJSON gives any JSON value. */
  values: Record<string, unknown>;
  /** The whole row, ignored columns included. */
  text: string;
  /** The first status, such as DNF, in an ignored column. */
  strayStatus?: [header: string, cell: string];
  /** Why the row cannot be read. */
  problem?: string;
}

export function rowProblem(detail: string): Problem {
  return new Problem(400, "bad_row", detail);
}

export interface Table {
  /** A CSV file's. */
  delimiter?: string;
  /** This and the next two are complete once the rows have been read. */
  ignored: Set<string>;
  /** Whether the file is a board's export. */
  isExport: boolean;
  placeHeader?: string;
  /** Reads the file afresh at each call, so that it is never held in memory. */
  rows: () => AsyncGenerator<Row>;
}

export interface TextFile {
  path: string;
  encoding?: string;
}

/** A byte-order mark overrides `encoding`. A read error surfaces in the returned stream. */
export function openText({ path, encoding = "utf-8" }: TextFile): Readable {
  return pipeline(createReadStream(path), new DecodeStream({ transportLayerEncodingLabel: encoding }), () => {});
}
