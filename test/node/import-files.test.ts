// What the import makes of files as people save them. No server is involved.
import { describe, expect, test } from "vitest";
import { fileReader, type Given } from "./import-support.ts";

const read = fileReader();

const CLEAN = `player_id,name,score,ended_at
007,"Bond, J",81.072,2026-10-16T19:04:11Z
zoe,Zoë,1234.5,2026-01-02T00:00:00Z
`;
const withTimes = (first: string, second: string) =>
  CLEAN.replace("2026-10-16T19:04:11Z", first).replace("2026-01-02T00:00:00Z", second);

describe("the same scores, with the same identities, come from", () => {
  test.each<[string, string | Uint8Array, Given?]>([
    ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["a named encoding", Buffer.from(CLEAN, "latin1"), { encoding: "windows-1252" }],
    ["other letter case", CLEAN.replace(/.*/, "Player ID, NAME ,Score,endedAt")],
    ["a title and blank rows", `Club night, "final"\n\n,,,\n${CLEAN.replaceAll("\n", "\n\n,,,\n")}`],
    ["a repeated header", CLEAN.replace("\nzoe", "\nplayer_id,name,score,ended_at\nzoe")],
    ["trailing delimiters", CLEAN.replaceAll("\n", ",\n")],
    ["durations", CLEAN.replace("81.072", "1:21.072").replace("1234.5", "0:20:34.5")],
    ["thousands", CLEAN.replace("1234.5", '"1,234.50"')],
    ["Unix times", withTimes("1792177451", "1767312000000")],
    ["offsets", withTimes("2026-10-16 21:04:11 +0200", '"Thu, 1 Jan 2026 19:00:00 GMT-05:00"')],
    ["local times", withTimes("10/16/2026 3:04:11 PM", "1/1/2026 7:00 pm"), { timeZone: "America/New_York" }],
    [
      "semicolons with decimal commas",
      "sep=;\nplayer_id;name;score;ended_at\n007;Bond, J;81,072;16.10.2026 19:04:11\nzoe;Zoë;1.234,5;02.01.2026\n",
      { timeZone: "UTC" },
    ],
    [
      "tabs and other headers",
      "Name\tDriver\tLap\tWhen\n007\tBond, J\t81.072\t1792177451\nzoe\tZoë\t1234.5\t1767312000\n",
      { column: { player_id: "name", name: "Driver", score: "Lap", ended_at: "When" } },
    ],
    [
      "NDJSON",
      `{"player_id":"007","name":"Bond, J","score":81.072,"ended_at":1792177451}\r\n\r\n` +
        `{"playerId":"zoe","name":"Zoë","score":"20:34.5","achieved_at":"2026-01-02T00:00:00Z","metadata":null}`,
      { format: "ndjson" },
    ],
  ])("%s", async (_, content, given) => {
    expect(await read(content, given)).toEqual(await read(CLEAN));
  });
});

test("a clean file gives its values, and derived ids never change", async () => {
  expect(await read(CLEAN)).toEqual({
    problems: [],
    noResults: [],
    scores: [
      {
        player_id: "007",
        match_id: "import-XZGbZ7NSgbBPda4Oq1Lu3-",
        name: "Bond, J",
        score: 81.072,
        ended_at: "2026-10-16T19:04:11.000Z",
      },
      {
        player_id: "zoe",
        match_id: "import-9zDAGRxeUVLlrWp5Af62FG",
        name: "Zoë",
        score: 1234.5,
        ended_at: "2026-01-02T00:00:00.000Z",
      },
    ],
  });
});

test.each<[string, Given, number[]]>([
  ['player_id,score\na,"1,234"', { rules: { decimals: 0 } }, [1234]],
  ["player_id;score\na;1.234\nb;1.000.000", { rules: { decimals: 0 } }, [1234, 1_000_000]],
  ["player_id;score\na;81.072\nb;82.100", {}, [81.072, 82.1]],
  ['player_id,score\na,"1,234"', { decimalMark: "," }, [1.234]],
  ["player_id,score\na,1:21.07\nb,2:08:37", { rules: { decimals: 0 }, durationUnit: "ms" }, [81_070, 7_717_000]],
  ["player_id,score\na,0\nb,9007199254740991\nc,−5", { rules: { decimals: 0 } }, [0, 2 ** 53 - 1, -5]],
  ['{"player_id":"a","score":1.234}', { format: "ndjson", decimalMark: "," }, [1.234]],
])("scores of %j", async (content, given, expected) => {
  expect((await read(content, given)).scores.map(({ score }) => score)).toEqual(expected);
});

test.each<[string | Uint8Array, Given, RegExp]>([
  ['player_id,score\na,"1,234"', {}, /^2: .*1234 or 1\.234.*--decimal-mark/],
  ["player_id;score\na;12\nb;3.400", {}, /^3: .*--decimal-mark/],
  ["player_id,score\na,1.000", { rules: { decimals: 0 } }, /^2: .*--decimal-mark/],
  ["player_id,score\na,1,234", {}, /^2: it has 3 cells/],
  ["player_id,score,name\na,1,\nb,1,234,", {}, /^3: it has 4 cells/],
  ["player_id,score\na,1:21.072", { rules: { decimals: 0 } }, /^2: .*--duration-unit ms/],
  ["player_id,score\na,9007199254740993", { rules: { decimals: 0 } }, /^2: .*must lie within/],
  ['player_id,score,note\r\n\r\na,1,"two\r\nlines"\r\nb,fast,', {}, /^5: score is "fast"/],
  ["player_id,score\na", {}, /^2: score is missing/],
  ["player_id,score\na,11", { rules: { max_score: 10 } }, /^2: .*max_score is 10/],
  ["player_id,score\na,1", { window: undefined }, /^2: .*--window/],
  ["player_id,score\na,1\nb,2\nTotal,3", {}, /^4: .*total of the others/],
  ["player_id,score\n7.65612E+16,1", {}, /^2: .*spreadsheet has rounded/],
  ["player_id,score,mode\na,1,other", {}, /^2: .*--mode is laps/],
  ["player_id,match_id,score\na,m,1\na,m,1.0\na,m,2", {}, /^4: .*line 2 gives this player another score/],
  [
    "player_id,match_id,score,region\na,m,1,eu\na,m,1,us",
    { rules: { segments: ["region"] } },
    /^3: .*another score or segment/,
  ],
  [
    '{"player_id":"a","score":1,"metadata":{"ids":[76561198000000001]}}',
    { format: "ndjson" },
    /^1: metadata.ids.0 is 76561198000000001/,
  ],
  ['player_id,score,metadata\na,1,"{""pi"":3.14159265358979323846}"', {}, /^2: metadata.pi is 3.14159265358979323846/],
  ['player_id,score,metadata\na,1,"{""big"":1e999}"', {}, /^2: metadata.big is 1e999/],
  ["player_id,score\na,1\na,1", { rules: { operator: "sum" } }, /^3: .*identical to line 2.*--repeats/],
  ["player_id,score\na,1\na,2", { rules: { operator: "latest" } }, /^3: line 2 .*ended_at must say/],
  [Buffer.from("player_id,score\nzoë,1", "latin1"), {}, /^2: .*--encoding/],
  ["player_id,score,ended_at\na,1,2026-01-02 10:00", {}, /^2: .*--time-zone/],
  ["player_id,score,ended_at\na,1,01/02/2026", { timeZone: "UTC" }, /^2: .*--date-order/],
  ["player_id,score,ended_at\na,1,2026-02-30T00:00:00Z", {}, /^2: .*no such date/],
  ["player_id,score,ended_at\na,1,2026-10-25 02:30", { timeZone: "Europe/Paris" }, /^2: .*skip or repeat/],
  ["player_id,score,ended_at\na,1,20260102", {}, /^2: .*must be a Unix time/],
  ['{"player_id":"a","score":1}\n{"player_id":', { format: "ndjson" }, /^2: it is not JSON/],
])("%j names the line and the cause", async (content, given, message) => {
  expect((await read(content, given)).problems).toEqual([expect.stringMatching(message)]);
});

test.each<[string, Given, RegExp]>([
  ["", {}, /is empty/],
  ["player_id,score\n", {}, /has no scores/],
  ["Results\nDriver;Points\na;1", {}, /line 2, has no column "player_id" or "score"; it has "Driver", "Points"/],
  ["player_id,score,Score\na,1,2", {}, /Two columns/],
  ["player_id,score\na,1", { column: { name: "Nick" } }, /no column "Nick"/],
  ["player_id,score\na,1", { column: { points: "score" } }, /this mode's fields are/],
  ['player_id,score\na,1\n"b,2\nc,3', {}, /line 3: a quote is never closed/],
  ['[{"player_id":"a","score":1}]', { format: "ndjson" }, /one object a line/],
])("%j is refused whole", async (content, given, message) => {
  await expect(read(content, given)).rejects.toThrow(message);
});

test("a 64-bit id written as a JSON number keeps its digits", async () => {
  const { scores } = await read('{"player_id":76561198000000001,"score":1}', { format: "ndjson" });
  expect(scores[0]!.player_id).toBe("76561198000000001");
});

test("a long number is text in a match id or a metadata column, and an exact one stays a number", async () => {
  const line =
    '{"player_id":1,"match_id":9007199254740993,"score":0.10000000000000001,"steam":76561198000000001,"metadata":{"a":1.50,"b":1e3}}';
  const { scores } = await read(line, { format: "ndjson", column: { "metadata.steam": "steam" } });
  expect(scores).toMatchObject([
    { match_id: "9007199254740993", score: 0.1, metadata: { a: 1.5, b: 1000, steam: "76561198000000001" } },
  ]);
});

test("an export with no window column keeps the spaces and apostrophes of its ids", async () => {
  const rows = ["ana ", "'=1", "''=1"].map((id, index) => `${index + 1},${id},,1,2026-01-02T00:00:00.000Z,`);
  const { scores } = await read(["rank,player_id,name,score,achieved_at,metadata", ...rows].join("\n"));
  expect(scores.map((score) => score.player_id)).toEqual(["ana ", "=1", "''=1"]);
});

test("an erased player in an export is no result, and a stray line is a bad row", async () => {
  const file = "rank,player_id,name,score,achieved_at\n1,,,0,2026-01-02T00:00:00Z\nthe end";
  expect(await read(file)).toMatchObject({ noResults: [2], problems: ["3: player_id is empty"] });
});

test("in a sum, equal scores from different rows are different matches, in any order", async () => {
  const ids = async (rows: string, given: Given = {}) => {
    const { scores } = await read(`player_id,score,round\n${rows}`, { rules: { operator: "sum" }, ...given });
    return new Set(scores.map((score) => score.match_id));
  };
  const three = await ids("a,25,1\na,18,2\na,25,3");
  expect(three.size).toBe(3);
  expect(await ids("a,25,3\na,25,1\na,18,2")).toEqual(three);
  expect(three.isSubsetOf(await ids("a,25,0\na,25,1\na,18,2\na,25,3"))).toBe(true);
  expect(three.isDisjointFrom(await ids("a,25,1", { source: "another file" }))).toBe(true);
  expect((await ids("a,25,1\na,25,1", { repeats: "count" })).size).toBe(2);
  expect((await ids("a,25,1\na,25,1", { repeats: "skip" })).size).toBe(1);
});
