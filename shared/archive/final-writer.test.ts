import { expect, test } from "vitest";
import { calls, platform } from "../../test/workerd/harness.ts";
import { compareBytes, fromBlob } from "../bytes.ts";
import { range, runsOf } from "../collections.ts";
import { segmentPrefix } from "../ranking/prefix.ts";
import { unpackEntries } from "../ranking/records.ts";
import { encodeKey } from "../ranking/sort-key.ts";
import { labelOf } from "../rules/label.ts";
import { FinalFiles } from "./final-files.ts";
import { FinalWriter } from "./final-writer.ts";

const RULES = { order: "desc", tiebreakers: [] };
/** R2's limit on a key. */
const PATH_BYTES = 1024;

test("100,000 small boards close into a few dozen files, and one is then read from three", async () => {
  const files = new FinalFiles(platform.bucket, "mode", "all-time");
  const labels = range(100_000).map((i) => labelOf({ level: `track-${i}` }));
  const keyOf = (i) => encodeKey(RULES, [i], 0, "ana");
  const entries = labels.map((label, i) => ({ key: segmentPrefix(label) + keyOf(i), value: "Ana" }));
  entries.sort((a, b) => compareBytes(a.key, b.key));
  let writer;
  for (const [step, run] of runsOf(entries, 30_000, () => 1).entries()) {
    writer = await FinalWriter.resume(files, step, RULES);
    await writer.add(run);
    await writer.saveFor(step + 1);
  }
  await writer.finish();
  expect(calls.filter(({ method }) => method === "put").length).toBeLessThan(60);

  for (const i of [0, 54_321, 99_999]) {
    calls.length = 0;
    const reader = new FinalFiles(platform.bucket, "mode", "all-time");
    const page = await reader.chunk(labels[i], (await reader.unrevised(labels[i])).chunks[0]);
    expect(unpackEntries(fromBlob(page.view()))).toEqual([{ key: keyOf(i), value: "Ana" }]);
    expect(calls).toHaveLength(3);
  }
});

test("each label has a folder of its own, whose paths R2 takes as they are", () => {
  const files = new FinalFiles(platform.bucket, crypto.randomUUID(), `${"s".repeat(64)}-2027-01-08T1800`);
  const ids = ["all", "a/b", "a%2Fb", "a%252Fb", "!01", "é", "e\u0301", "a b", "é".repeat(64), "/".repeat(128)];
  const labels = [undefined, ...ids].flatMap((level) => [
    labelOf({ level }),
    labelOf({ level, teams: true }),
    ...ids.flatMap((id) => [labelOf({ level, team: id }), labelOf({ level, segment: `region:${id}` })]),
  ]);
  const folders = labels.map((label) => files.boardPrefix(label).slice(`${files.prefix}boards/`.length));
  expect(new Set(folders).size).toBe(labels.length);
  for (const folder of folders) expect(folder).toMatch(/^[!-.0-~]+\/$/);
  const longest = Math.max(...labels.map((label) => files.chunkPath(label, { id: 1e6, revision: 1e6 }).length));
  expect(longest).toBeLessThanOrEqual(PATH_BYTES);
});
