import { expect, test } from "vitest";
import { compareUtf8 } from "../bytes.ts";
import { labelFromPath, labelToPath } from "./label-path.ts";

const CHARACTERS = ["", "\x01", " ", "!", '"', "/", "2", "7e", "}", "~", "é", "e\u0301", "\uffff", "😀"];
const LABELS = [...new Set(CHARACTERS.flatMap((a) => CHARACTERS.map((b) => `@${a}${b}`)))].sort(compareUtf8);

test("paths are printable ASCII, sort as their labels do, and give them back", () => {
  const paths = LABELS.map(labelToPath);
  expect(paths.join("")).toMatch(/^[!-~]+$/);
  expect(paths.toSorted()).toEqual(paths);
  expect(paths.map(labelFromPath)).toEqual(LABELS);
});

test("a segment of version 0.1.0 keeps its path", () => {
  expect(labelToPath("Region_2:eu-west_1")).toBe("Region_2:eu-west_1");
});
