// Changing a closed window: a new revision for a ban or a void, and an erasure in every revision.
import { type Bytes, compareBytes, edgeWithout, utf8 } from "../bytes.ts";
import { adjustBuckets } from "../ranking/histogram.ts";
import { indexOfKey } from "../ranking/range-map.ts";
import type { Entry } from "../ranking/records.ts";
import { decodeColumn, placeOf } from "../ranking/sort-key.ts";
import { ledgerOf } from "../rules/ledger-map.ts";
import {
  type Chunk,
  entriesIn,
  type FinalBoard,
  finalEntry,
  type FinalFiles,
  type FinalPlayer,
  type FinalWindow,
} from "./final-files.ts";

function entryOn(window: FinalWindow, record: FinalPlayer, segment: string): Entry | undefined {
  const standing = record.standings.find((one) => one.segment === segment);
  return standing && finalEntry(window.rules, record, standing);
}

/** Makes the board show `wanted` and not `old`. If that changes anything, it is a new revision. */
async function reviseBoard(
  files: FinalFiles,
  segment: string,
  old: Entry | undefined,
  wanted: Entry | undefined,
): Promise<void> {
  const board = await files.board(segment);
  const revision = board.revision + 1;
  const chunks: Chunk[] = board.chunks.length > 0 ? [...board.chunks] : [{ id: 0, low: "", count: 0, revision: 0 }];
  const buckets = structuredClone(board.buckets);
  let changed = false;
  const keys = [old, wanted].flatMap((entry) => (entry ? [entry.key] : [])).sort(compareBytes);
  for (const [index, inside] of Map.groupBy(new Set(keys), (key) => indexOfKey(chunks, key))) {
    const chunk = chunks[index]!;
    const entries = chunk.count > 0 ? entriesIn(await files.readChunk(files.chunkPath(segment, chunk))) : [];
    let edited = false;
    for (const key of inside) {
      const found = entries.findIndex((entry) => entry.key >= key);
      const position = found < 0 ? entries.length : found;
      const has = entries[position]?.key === key ? entries[position] : undefined;
      const should = wanted?.key === key ? wanted : undefined;
      if (has?.value === should?.value) continue;
      entries.splice(position, has ? 1 : 0, ...(should ? [should] : []));
      if (!has || !should) adjustBuckets(buckets, decodeColumn(key, 0, "asc"), should ? 1 : -1);
      edited = true;
    }
    if (!edited) continue;
    chunks[index] = { ...chunk, count: entries.length, revision };
    await files.writeChunk(files.chunkPath(segment, chunks[index]), entries);
    changed = true;
  }
  if (changed) await files.writeBoard(segment, { revision, chunks, buckets });
}

/** Brings the window's boards, and then its index, to `wanted`. Cut off, it must be run again with the same record. */
export async function revisePlayer(files: FinalFiles, window: FinalWindow, wanted: FinalPlayer): Promise<void> {
  const found = await files.findPlayer(window, wanted.player);
  if (!found) return;
  for (const segment of new Set([...found.record.standings, ...wanted.standings].map((standing) => standing.segment))) {
    const shown = wanted.banned ? undefined : entryOn(window, wanted, segment);
    await reviseBoard(files, segment, entryOn(window, found.record, segment), shown);
  }
  if (JSON.stringify(found.record) !== JSON.stringify(wanted)) {
    await files.writeIndex(
      found.path,
      found.all.map((record) => (record === found.record ? wanted : record)),
    );
  }
}

/** In every revision, since all share their edges. The current one goes last, as it is what shows the need. */
async function moveEdge(files: FinalFiles, segment: string, from: Bytes, to: Bytes): Promise<void> {
  const moved = (board: FinalBoard): FinalBoard => ({
    ...board,
    chunks: board.chunks.map((chunk) => (chunk.low === from ? { ...chunk, low: to } : chunk)),
  });
  const current = await files.board(segment);
  for (let revision = 1; revision < current.revision; revision++) {
    await files.writeRevision(segment, moved((await files.revision(segment, revision))!));
  }
  await files.writeBoard(segment, moved(current));
}

/** Leaves an anonymous entry wherever any revision has the player. The index goes last: it is how they are found. */
export async function anonymise(files: FinalFiles, window: FinalWindow, player: string): Promise<boolean> {
  const found = await files.findPlayer(window, player);
  if (!found) return false;
  for (const standing of [...found.record.standings, ...(found.record.former ?? [])]) {
    const { key } = finalEntry(window.rules, found.record, standing);
    const { chunks } = await files.board(standing.segment);
    const chunk = chunks[indexOfKey(chunks, key)];
    for (const path of chunk ? await files.chunkVersions(standing.segment, chunk.id) : []) {
      const entries = entriesIn(await files.readChunk(path));
      const index = entries.findIndex((entry) => entry.key === key);
      if (index >= 0) await files.writeChunk(path, entries.with(index, { key: placeOf(window.rules, key), value: "" }));
    }
    if (chunk?.low === key) await moveEdge(files, standing.segment, key, edgeWithout(key, utf8(player)));
  }
  const edges = await files.readEdges(files.edgesPath(window, player));
  const index = edges.indexOf(utf8(player));
  if (index >= 0)
    await files.writeEdges(ledgerOf(player, window), edges.with(index, edgeWithout(utf8(player), utf8(player))));
  await files.writeIndex(
    found.path,
    found.all.filter((record) => record !== found.record),
  );
  return true;
}
