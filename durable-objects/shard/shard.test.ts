import { expect, test } from "vitest";
import { pack, unpackEntries } from "../../shared/records.ts";
import { abortAll, platform } from "../../test/workerd/harness.ts";

const shard = platform.shard("one");
const batch = (version, ...changes) => [{ ledger: 0, version, watermark: 0, changes: changes.join("") }];
const keys = async () =>
  unpackEntries((await shard.slice({ at: 0, before: 0, after: 100 })).entries).map(({ key }) => key);
const EVERYTHING = { at: 0, before: 0, after: 100 };

test("a shard that was never filled, or is only partly filled, answers moved", async () => {
  expect([await shard.apply(batch(1, pack("a", ""))), await shard.slice(EVERYTHING)]).toEqual(["moved", "moved"]);
  await shard.fill(0, pack("a", ""));
  expect([await shard.apply(batch(1, pack("b", ""))), await shard.slice(EVERYTHING)]).toEqual(["moved", "moved"]);
});

test("a skipped batch still gets the summary, so that a lost report is repaired", async () => {
  await shard.activate(0, []);
  const summary = await shard.apply(batch(1, pack("a", ""), pack("b", "")));
  await abortAll();
  expect(summary.count).toBe(2);
  expect(await shard.apply(batch(1, pack("a", ""), pack("b", "")))).toEqual(summary);
});

test("a sealed shard refuses writes and serves reads, also after a reset", async () => {
  await shard.activate(0, []);
  await shard.apply(batch(1, pack("a", "")));
  await shard.seal();
  await abortAll();
  expect(await shard.apply(batch(2, pack("b", "")))).toBe("sealed");
  await shard.activate(0, []);
  expect(await shard.apply(batch(2, pack("b", "")))).toBe("sealed");
  expect(await keys()).toEqual(["a"]);
});

test("a shard is filled once: a repeated or late copy changes nothing", async () => {
  await shard.fill(0, pack("a", ""));
  await abortAll();
  expect(await shard.fill(0, pack("a", ""))).toBe(1);
  await shard.fill(1, pack("b", ""));
  await shard.activate(2, []);
  await shard.apply(batch(1, pack("b", null)));
  await shard.fill(1, pack("b", ""));
  await shard.activate(2, []);
  expect(await keys()).toEqual(["a"]);
});

test("a retired shard leaves a marker, so a late copy cannot revive it", async () => {
  await shard.activate(0, []);
  await shard.retire();
  await abortAll();
  const answers = [
    await shard.fill(0, pack("a", "")),
    await shard.activate(1, []),
    await shard.apply(batch(1, pack("a", ""))),
    await shard.slice(EVERYTHING),
  ];
  expect(answers).toEqual(Array(4).fill("moved"));
});
