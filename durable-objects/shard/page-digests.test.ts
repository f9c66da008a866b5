import { runInDurableObject } from "cloudflare:test";
import { expect, test, vi } from "vitest";
import { range } from "../../shared/collections.ts";
import { SHARD } from "../../shared/limits.ts";
import { EMPTY_DIGEST } from "../../shared/ranking/digest.ts";
import { segmentPrefix } from "../../shared/ranking/prefix.ts";
import { packAll, unpackEntries } from "../../shared/ranking/records.ts";
import { decodeKey, encodeKey, tieOf } from "../../shared/ranking/sort-key.ts";
import { platform, stubOf } from "../../test/workerd/harness.ts";
import { withLimits } from "../../test/workerd/support/boards.ts";
import { fc, seeded, sortedAfter } from "../../test/workerd/support/properties.ts";
import { Shard } from "./shard.ts";

const RULES = { order: "asc", tiebreakers: [{ name: "laps", order: "asc" }] };
const PREFIXES = ["", "+a", "+b"].map(segmentPrefix);
const EVERYTHING = Number.MAX_SAFE_INTEGER;

/** `open` gives a shard that was filled with these entries, on an object's real SQLite. */
const inShard = (work) =>
  runInDurableObject(stubOf("shard", "scratch"), (object, state) =>
    work(async (entries) => {
      await state.storage.deleteAll();
      let [shard, version] = [new Shard(state, object.env, platform), 0];
      shard.fill(0, packAll(entries));
      shard.activate(entries.length, []);
      return {
        sql: state.storage.sql,
        wake: () => (shard = new Shard(state, object.env, platform)),
        apply: (changes, direct) =>
          shard.apply([{ ledger: 0, watermark: 0, version: ++version, changes: packAll(changes), direct }]),
        digest: (prefix, at = EVERYTHING) => shard.slice({ at, before: 0, after: 0, columns: 2 }, prefix).digest,
        stored: () => shard.scan("", Infinity).packed,
      };
    }),
  );

function expectedDigest(entries, prefix, count) {
  const keys = entries
    .filter(({ key }) => (prefix === "" ? key < "\xc0" : key.startsWith(prefix)))
    .slice(0, count)
    .map(({ key }) => key.slice(prefix.length));
  if (keys.length === 0) return EMPTY_DIGEST;
  const [parts, ties] = [keys.map((key) => decodeKey(RULES, key)), keys.map((key) => tieOf(RULES, key))];
  const whole = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value));
  return {
    ties: { count: new Set(ties).size, first: ties[0], last: ties.at(-1) },
    sums: [0, 1].map((i) => whole(parts.reduce((total, { columns }) => total + BigInt(columns[i]), 0n))),
    latest: Math.max(...parts.map(({ achievedAt }) => achievedAt)),
  };
}

test("digests agree with a sorted list through splits, joins, checkpoints, and wakes that lose unsaved changes", async () => {
  withLimits(SHARD, { pageEntries: 8, cacheBytes: 1500, journalRows: 5, checkpointFrom: 0.3, checkpointPages: 1 });
  const key = fc
    .tuple(fc.constantFrom(...PREFIXES), fc.constantFrom(-3, 0, 1, 2, 9, EVERYTHING), fc.nat(1), fc.nat(7))
    .map(([prefix, score, laps, time]) => prefix + encodeKey(RULES, [score, laps], time, "p"));
  const changes = fc.array(fc.record({ key, value: fc.constantFrom("", "v", null) }), { maxLength: 60, size: "max" });
  const step = fc.oneof(
    fc.record({ changes, direct: fc.constantFrom(undefined, true) }),
    fc.record({ thin: fc.nat(60) }),
    fc.record({ read: fc.nat(60) }),
    fc.constant({ wake: true }),
  );
  await inShard((open) =>
    fc.assert(
      fc.property(changes, changes, fc.array(step, { maxLength: 25, size: "max" }), async (some, more, steps) => {
        const shard = await open(sortedAfter([...some, ...more]));
        for (const { changes: made, direct, thin, read, wake } of [...steps, { wake: true }, { read: EVERYTHING }]) {
          if (made) shard.apply(made, direct);
          if (wake) shard.wake();
          const entries = unpackEntries(shard.stored());
          if (thin !== undefined)
            shard.apply(entries.slice(thin, thin + 30).map((entry) => ({ key: entry.key, value: null })));
          for (const prefix of read === undefined ? [] : PREFIXES)
            expect(shard.digest(prefix, read)).toEqual(expectedDigest(entries, prefix, read));
        }
      }),
    ),
  );
});

/** The rows that `work` reads from the pages, and all that it writes. */
function counting({ sql }, work) {
  const exec = vi.spyOn(sql, "exec");
  work();
  const pagesRead = exec.mock.calls.filter(([statement]) => statement.startsWith("SELECT entries")).length;
  const written = exec.mock.results.reduce((total, { value }) => total + value.rowsWritten, 0);
  exec.mockRestore();
  return { pagesRead, written };
}

const member = (i, score) => ({ key: PREFIXES[1] + encodeKey(RULES, [score, 0], i, `member-${i}`), value: "" });

test("a score for a team of 100,000 reads four pages at most, also in a shard that has just woken", async () => {
  const random = seeded(5);
  await inShard(async (open) => {
    for (const size of [50, 100_000]) {
      const scores = range(size).map((i) => 3 * i);
      const shard = await open(scores.map((score, i) => member(i, score)));
      const move = (i, score) => [{ ...member(i, scores[i]), value: null }, member(i, (scores[i] = score))];
      const score = (i) => {
        shard.apply(move(i, random(3 * size)));
        expect(shard.digest(PREFIXES[1]).sums[0]).toBe(scores.reduce((a, b) => a + b));
      };
      score(0);
      // Leaves nearly every page behind the journal.
      shard.apply(range(Math.min(size, 1000)).flatMap(() => move(random(size), random(3 * size))));
      for (let i = 0; i < 20; i++) {
        shard.wake();
        const { pagesRead, written } = counting(shard, () => score(random(size)));
        // The pages that the member leaves and enters, and the board's first and last.
        expect(pagesRead).toBeLessThanOrEqual(4);
        // The journal's row and the digests'.
        expect(written).toBeLessThanOrEqual(2);
      }
    }
  });
});

test("a shard that nobody asks for digests stores none", async () => {
  await inShard(async (open) => {
    const shard = await open(range(3000).map((i) => member(i, i)));
    expect(counting(shard, () => shard.apply([member(3000, 1500)])).written).toBe(1);
    expect([...shard.sql.exec("SELECT 1 FROM state WHERE name = 'digests'")]).toEqual([]);
  });
});

test("a page that takes in its thinned neighbour has both in its digest", async () => {
  // Pages are filled with six entries each, and every save is a checkpoint, which joins the sparse ones.
  withLimits(SHARD, { pageEntries: 8, journalRows: 0 });
  await inShard(async (open) => {
    const shard = await open(range(36).map((i) => member(i, i)));
    for (const from of [12, 18]) {
      shard.apply(range(5).map((i) => ({ ...member(from + i, from + i), value: null })));
      shard.wake();
      expect(shard.digest(PREFIXES[1])).toEqual(expectedDigest(unpackEntries(shard.stored()), PREFIXES[1], EVERYTHING));
    }
  });
});
