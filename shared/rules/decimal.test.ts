import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { addWhole, fromUnits, parseScore, toUnits } from "./decimal.ts";

const MAX = Number.MAX_SAFE_INTEGER;
const units = fc.bigInt({ min: 1n - 10n ** 15n, max: 10n ** 15n - 1n });

function decimalText(value, decimals) {
  const digits = String(value < 0n ? -value : value).padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  return `${value < 0n ? "-" : ""}${digits.slice(0, point)}${decimals > 0 ? "." : ""}${digits.slice(point)}`;
}

test("every score of 15 digits survives as a string, as a JSON number and as units", async () => {
  await fc.assert(
    fc.property(units, fc.nat(6), (value, decimals) => {
      const text = decimalText(value, decimals);
      expect(parseScore(text, decimals)).toBe(Number(text));
      expect(parseScore(Number(text), decimals)).toBe(Number(text));
      expect(toUnits(Number(text), decimals)).toBe(Number(value));
      expect(fromUnits(Number(value), decimals)).toBe(Number(text));
    }),
    { numRuns: 1000 },
  );
});

test("sums agree with BigInt, also while they are past 2^53", async () => {
  await fc.assert(
    fc.property(fc.array(fc.maxSafeInteger()), (values) => {
      expect(BigInt(values.reduce(addWhole, 0))).toBe(values.reduce((sum, value) => sum + BigInt(value), 0n));
    }),
  );
  expect([MAX, MAX, -MAX, -1].reduce(addWhole)).toBe(MAX - 1);
});

test.for([
  [83.456001, 3, 83.456],
  [0.1 + 0.2, 1, 0.3],
  ["-1.00999", 0, -1],
  ["1e3", 0, 1000],
  [1e-7, 2, 0],
  [-0, 0, 0],
  ["-0.0", 1, 0],
  [String(MAX), 0, MAX],
  [-MAX, 0, -MAX],
])("%j at %i decimals is read as %d", ([value, decimals, expected]) => {
  expect(parseScore(value, decimals)).toBe(expected);
});

test.for([
  [83.45602, 3, "3 decimal places"],
  [1.5, 0, "0 decimal places"],
  [MAX + 1, 0, "within"],
  ["9007199254740993", 0, "within"],
  [1e13, 2, "within"],
  ["1e999", 0, "within"],
])("%j at %i decimals is refused", ([value, decimals, reason]) => {
  expect(() => parseScore(value, decimals)).toThrow(reason);
});

test("a rescore is exact and rounds half away from zero", () => {
  expect(toUnits(5, 0, { multiply: 0.5, add: 0 })).toBe(3);
  expect(toUnits(-5, 0, { multiply: 0.5, add: 0 })).toBe(-3);
  expect(toUnits(1, 2, { multiply: 1.005, add: 0 })).toBe(101);
  expect(toUnits(0.1, 1, { multiply: 3, add: -0.05 })).toBe(3);
});
