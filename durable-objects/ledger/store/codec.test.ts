import { runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import create from "../../../migrations/ledger/0001-create.sql";
import ringAndBlocks from "../../../migrations/ledger/0002-ring-and-blocks.sql";
import { stubOf } from "../../../test/workerd/harness.ts";
import { fc } from "../../../test/workerd/support/properties.ts";
import { Database } from "../../storage/database.ts";
import { Codec } from "./codec.ts";
import { WordLists } from "./word-lists.ts";

const withDatabase = (work) =>
  runInDurableObject(stubOf("shard", "scratch"), (_shard, state) => {
    const db = new Database(state, [create, ringAndBlocks]);
    db.create();
    return work(db);
  });

const optional = (value) => fc.option(value, { nil: undefined });
// Few values, so that a standing often agrees with a score in some of these and not in others.
const [match, time, metadata] = [
  fc.constantFrom("m 1", '"é"'),
  fc.constantFrom(-62_000_000_000_000, 0, 1_800_000_000_123),
  optional(fc.constantFrom("{}", '{"a":1}')),
];
const score = fc.record({
  match,
  value: fc.constantFrom(0, -83.456, Number.MAX_SAFE_INTEGER),
  endedAt: time,
  receivedAt: time,
  rules: fc.nat(20),
  windows: fc.subarray(["daily-2026-10-16", "season-1", "all-time"]),
  source: fc.constantFrom("live", "import", "pinned"),
  sender: fc.constantFrom("operator", "key-1"),
  tiebreakers: optional(fc.constant({ deaths: 2 })),
  segments: optional(fc.constant({ region: "eu" })),
  metadata,
  team: optional(fc.constant("red")),
  timeZone: optional(fc.constant("Asia/Tokyo")),
  exhausted: optional(fc.constant(["cup"])),
  voided: optional(fc.constant(true)),
});
const standing = fc.record({
  columns: fc.constantFrom([5], [0, "9007199254740993"]),
  achievedAt: time,
  endedAt: time,
  match,
  metadata,
  scored: fc.boolean(),
  attachment: optional(fc.constant("token")),
});
const BOARDS = [
  "1/all-time/",
  "1/season-1/",
  "2/all-time/",
  "1/all-time/region:eu",
  "1/season-1/region:eu",
  "1/all-time/clan:x",
];
const standings = fc
  .array(fc.tuple(fc.subarray(BOARDS), standing), { maxLength: 3 })
  .map((rows) => new Map(rows.flatMap(([boards, one]) => boards.map((board) => [board, one]))));
const record = fc.record({
  name: fc.constantFrom(null, "Ána"),
  names: fc.constantFrom(undefined, { records: [{ name: "Ána", since: 1, at: 2, modes: ["arena"] }], renames: [1, 2] }),
  standings,
  baselines: standings,
  scores: fc.array(score, { maxLength: 3 }),
  rate: fc.tuple(time, fc.nat()),
  namedAt: optional(time),
  extras: fc.constantFrom({}, { spilled: 8, ban: { at: 1, active: true } }),
  due: fc.constantFrom(Infinity, 1_800_000_000_123),
});

test("a record, its standings and a score come back as they were, from storage alone", () =>
  withDatabase((db) => {
    const writer = new Codec(new WordLists(db));
    return fc.assert(
      fc.property(record, score, (one, spilled) => {
        const reader = new Codec(new WordLists(db));
        expect(reader.decodeRecord(writer.encodeRecord(one))).toEqual(one);
        expect(one).toMatchObject(reader.decodeStandings(writer.encodeStandings(one)));
        expect(reader.decodeScores(writer.encodeScores([spilled], 5).buffer, 5)).toEqual([spilled]);
        expect(db.all("SELECT text FROM word_lists WHERE instr(text, ':')")).toEqual([]);
      }),
    );
  }));
