// The compacted log: archive/date=<day of arrival>/<n>.parquet, with one row for each event.
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { LOG_FORMAT, type LogEvent } from "../protocol/events.ts";
import type { Score, ScoreSource } from "../rules/score.ts";
import { type Bucket, checkFormat } from "./bucket.ts";

export const ARCHIVE_PREFIX = "archive/";

const FORMAT_KEY = "rostrum.format";

const COLUMNS = {
  type: "STRING",
  logged_at: "TIMESTAMP",
  mode: "STRING",
  mode_id: "STRING",
  player_id: "STRING",
  match_id: "STRING",
  score: "DOUBLE",
  ended_at: "TIMESTAMP",
  received_at: "TIMESTAMP",
  tiebreakers: "JSON",
  segments: "JSON",
  metadata: "JSON",
  windows: "JSON",
  rules: "INT32",
  source: "STRING",
  sender: "STRING",
  reason: "STRING",
  name: "STRING",
  name_since: "TIMESTAMP",
  name_modes: "JSON",
  friends: "JSON",
  hash: "STRING",
  slot: "INT32",
} as const;

type Values = { STRING: string; TIMESTAMP: Date; DOUBLE: number; INT32: number; JSON: unknown };
export type Column = keyof typeof COLUMNS;
export type Row = { [C in Column]?: Values[(typeof COLUMNS)[C]] | null };

function scoreColumns(score: Score): Row {
  const { match, value, endedAt, receivedAt, tiebreakers, segments, metadata, windows, rules, source, sender } = score;
  const times = { ended_at: new Date(endedAt), received_at: new Date(receivedAt) };
  return {
    match_id: match,
    score: value,
    ...times,
    tiebreakers,
    segments,
    metadata: metadata && JSON.parse(metadata),
    windows,
    rules,
    source,
    sender,
  };
}

/** `modeNames` is by id. A name is for people: a mode made again under it has another id. */
export function toRow(event: LogEvent, modeNames: Map<string, string | undefined>): Row {
  const base = { type: event.type, logged_at: new Date(event.at) };
  if (event.type === "erased") return { ...base, hash: event.hash, slot: event.slot };
  const row: Row = { ...base, player_id: event.player };
  if (event.type === "name")
    return Object.assign(row, { name: event.name, name_since: new Date(event.since), name_modes: event.modes });
  if (event.type === "friends") return Object.assign(row, { friends: event.ids });
  Object.assign(row, { mode: modeNames.get(event.mode), mode_id: event.mode });
  if (event.type === "ban") row.reason = event.reason;
  if (event.type === "score" && event.namedAt !== undefined) row.name_since = new Date(event.namedAt);
  return "score" in event ? Object.assign(row, scoreColumns(event.score)) : row;
}

function scoreOf(row: Row): Score {
  return {
    match: row.match_id!,
    value: row.score!,
    endedAt: row.ended_at!.getTime(),
    receivedAt: row.received_at!.getTime(),
    rules: row.rules!,
    windows: row.windows as string[],
    source: row.source as ScoreSource,
    sender: row.sender!,
    tiebreakers: (row.tiebreakers as Score["tiebreakers"]) ?? undefined,
    segments: (row.segments as Score["segments"]) ?? undefined,
    metadata: row.metadata ? JSON.stringify(row.metadata) : undefined,
    voided: row.type === "void" || undefined,
  };
}

export function toEvent(row: Row): LogEvent {
  const [type, at, player, mode] = [
    row.type as LogEvent["type"],
    row.logged_at!.getTime(),
    row.player_id!,
    row.mode_id!,
  ];
  switch (type) {
    case "erased":
      return { type, at, hash: row.hash!, slot: row.slot! };
    case "name": {
      const modes = (row.name_modes as string[] | null) ?? undefined;
      return { type, at, player, name: row.name!, since: row.name_since!.getTime(), modes };
    }
    case "friends":
      return { type, at, player, ids: row.friends as string[] };
    case "ban":
      return { type, at, player, mode, reason: row.reason ?? null };
    case "unban":
      return { type, at, player, mode };
    case "score":
      return { type, at, player, mode, score: scoreOf(row), namedAt: row.name_since?.getTime() };
    case "void":
      return { type, at, player, mode, score: scoreOf(row) };
  }
}

export async function writeRows(bucket: Bucket, path: string, rows: Row[]): Promise<void> {
  const columnData = Object.entries(COLUMNS).map(([name, type]) => ({
    name,
    type,
    data: rows.map((row) => row[name as Column] ?? null),
  }));
  await bucket.put(
    path,
    parquetWriteBuffer({ columnData, kvMetadata: [{ key: FORMAT_KEY, value: String(LOG_FORMAT) }] }),
  );
}

/** The file's rows, or none unless `wanted` holds for one of them, judged by `columns` alone, which is quicker. */
export async function readRows(
  bucket: Bucket,
  path: string,
  columns: Column[],
  wanted: (row: Row) => boolean,
): Promise<Row[]> {
  const file = await (await bucket.get(path))?.arrayBuffer();
  if (!file) throw new Error(`${path} is missing`);
  const metadata = parquetMetadata(file);
  checkFormat(path, Number(metadata.key_value_metadata?.find(({ key }) => key === FORMAT_KEY)?.value), LOG_FORMAT);
  const some = (await parquetReadObjects({ file, metadata, columns })) as Row[];
  return some.some(wanted) ? ((await parquetReadObjects({ file, metadata })) as Row[]) : [];
}
