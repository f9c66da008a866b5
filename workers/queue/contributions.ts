// Finds the changes that move teams' totals among all the others.
import type { Bytes } from "../../shared/bytes.ts";
import type { Part } from "../../shared/delivery/router.ts";
import type { Batch } from "../../shared/protocol/messages.ts";
import { prefixOf, segmentOf, segmentPrefix } from "../../shared/ranking/prefix.ts";
import { keyAt, packAll, recordEnd, unpackChanges } from "../../shared/ranking/records.ts";
import { type Label, labelOf, parseLabel } from "../../shared/rules/label.ts";

/** The prefix of a board of contributions holds one of these, without a level and with one. Other text can too. */
const MARKS = [segmentPrefix(labelOf({ team: "" })).slice(0, -1), labelOf({ level: "", team: "" }).slice(-2)];

/** The boards of contributions that the parts change. Changes with no such board cost only a search for the marks. */
export function contributionsIn(parts: Part[]): Label[] {
  const prefixes = new Set<Bytes>();
  for (const { changes } of parts) {
    if (!MARKS.some((mark) => changes.includes(mark))) continue;
    for (let at = 0; at < changes.length; at = recordEnd(changes, at)) prefixes.add(prefixOf(keyAt(changes, at)));
  }
  return [...prefixes].map(segmentOf).filter((label) => parseLabel(label).team !== undefined);
}

/** The parts, with only their changes to some boards. */
export function onBoards(parts: Part<Batch>[], labels: Label[]): Part<Batch>[] {
  const prefixes = new Set(labels.map(segmentPrefix));
  return parts
    .map((part) => ({
      ...part,
      changes: packAll(unpackChanges(part.changes).filter(({ key }) => prefixes.has(prefixOf(key)))),
    }))
    .filter(({ changes }) => changes !== "");
}
