import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { brief, fileReader, refusal } from "./import-support.ts";
import { workbook } from "./workbook-support.ts";

const read = fileReader();
const HEADER = ["player_id", "score"];
const days = (seconds: number) => seconds / 86_400;
const ONE_ROW = [HEADER, ["ana", 1]];

test.each([
  [0.1 + 0.2, 0.3],
  [1.234, 1.234],
  ["1:21.072", 81.072],
  [{ value: 1.255, format: '#,##0.00 "€"' }, 1.255],
  [{ value: -5.5, format: '"$"#,##0.00;("$"#,##0.00)' }, -5.5],
  [{ value: 1e-13, format: '"$"0.00' }, 0],
  [{ value: 0.45, format: "0%" }, 0.45],
  [{ value: days(81.072), format: "mm:ss.0" }, 81.072],
  [{ value: days(93_603), format: "[h]:mm:ss" }, 93_603],
  [{ value: days(93_603), format: "d hh:mm:ss" }, 93_603],
  [{ value: days(4000), format: "[s]" }, 4000],
  [{ value: 2, format: '0" min"' }, 120],
  [{ value: 3, formula: "<f>1+2</f>" }, 3],
  [{ value: 3, formula: '<f t="array" ref="B2:XFD1048576">1+2</f>' }, 3],
])("the cell %j is the score %d", async (cell, score) => {
  expect(brief(await read(workbook({ Results: [HEADER, ["zoë", cell]] })))).toEqual([`zoë=${score}`]);
});

test.each([
  [["ana", { formula: "<f>1+2</f>" }], "a formula with no saved result"],
  [["ana", { value: "#DIV/0!", type: "e" }], "the error #DIV/0!"],
  [["ana", { value: days(45_240), format: "h:mm" }], "shown as 12:34 but stored as hours and minutes"],
  [["ana", { value: 46_000, format: "d-mmm" }], '"2025-12-09": it must be a number'],
  [[7.6561198e16, 1], "a spreadsheet has rounded this id"],
])("the row %j is bad", async (row, cause) => {
  expect(brief(await read(workbook({ Results: [HEADER, row] })))).toEqual([expect.stringContaining(cause)]);
});

test("titles are skipped, merged cells fill their rows, and ids keep their zeros", async () => {
  const rows = [
    ["Club night"],
    [],
    ["Team", "Level", "Player ID", "Score"],
    ["red", 1, { value: 7, format: "000" }, 5],
    [null, 2, "bo", 4],
    ["blue", 2, "cy", { value: "#N/A", type: "e" }],
  ];
  const afterRows = '<mergeCells><mergeCell ref="A1:D1"/><mergeCell ref="A4:A5"/></mergeCells>';
  expect(
    await read(workbook({ Results: rows }, { afterRows }), { rules: { levels: true, teams: { count: null } } }),
  ).toMatchObject({
    scores: [
      { player_id: "007", level: "1", team: "red", score: 5 },
      { player_id: "bo", level: "2", team: "red", score: 4 },
    ],
    noResults: [6],
    problems: [],
  });
});

test.each([
  ["", 46_000.75],
  ['<workbookPr date1904="1"/>', 44_538.75],
])("a date is local time, in the workbook's own calendar %s", async (properties, value) => {
  const rows = [
    [...HEADER, "ended_at"],
    ["ana", 1, { value, format: "m/d/yy h:mm" }],
  ];
  const { scores } = await read(workbook({ Results: rows }, { properties }), { timeZone: "Europe/Paris" });
  expect(scores).toMatchObject([{ ended_at: "2025-12-09T17:00:00.000Z" }]);
});

test("the one shown sheet with scores is read, and several need a choice", async () => {
  const sheets = { Notes: [["Read me"]], Heats: ONE_ROW, Final: [HEADER, ["bo", 2]] };
  expect(brief(await read(workbook(sheets, { hidden: "Heats" })))).toEqual(["bo=2"]);
  expect(await refusal(read(workbook(sheets)))).toMatch(/"Heats", "Final"\. Name one with --sheet/);
  expect(brief(await read(workbook(sheets), { sheet: "heats" }))).toEqual(["ana=1"]);
  expect(await refusal(read(workbook(sheets), { sheet: "Semi" }))).toContain('no sheet "Semi"');
});

test.each([
  ["an .xls", Uint8Array.of(208, 207, 17, 224, 161, 177, 26, 225)],
  ["an .ods", zipSync({ "content.xml": strToU8("<document-content/>") })],
  ["half a workbook", workbook({ Results: ONE_ROW }).subarray(0, 300)],
])("%s is refused with the way out", async (_, content) => {
  expect(await refusal(read(content))).toContain("Save it as .xlsx with no password, or as CSV.");
});

test("a small file that unpacks past the limit is refused", async () => {
  const content = workbook({ Results: ONE_ROW }, { afterRows: " ".repeat(20e6) });
  expect(content.length).toBeLessThan(100_000);
  expect(await refusal(read(content))).toContain("is over 20 MB once unpacked");
});

test("a sheet with no header is told to name its columns, and not to try a format of text", async () => {
  const message = await refusal(read(workbook({ Results: [["ana", 1]] })));
  expect([message.includes("player_id=1"), message.includes("--format")]).toEqual([true, false]);
});
