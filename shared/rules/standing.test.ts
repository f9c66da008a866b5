import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { fc } from "../../test/workerd/support/properties.ts";
import { combine, decodeDetails, encodeDetails, standingOf } from "./standing.ts";

// Small ranges, so that every kind of tie comes up.
const small = fc.integer({ min: -1, max: 1 });
const match = fc.string({ unit: fc.constantFrom("a", "b", "\uff5e", "😀"), minLength: 1, maxLength: 2 });
const scores = fc.uniqueArray(fc.record({ match, value: small, deaths: small, endedAt: fc.nat(3) }), {
  minLength: 1,
  selector: (score) => score.match,
});
const order = fc.constantFrom("asc", "desc");

const greaterMatch = (a, b) => Buffer.compare(Buffer.from(b.match), Buffer.from(a.match));
const lead = (direction, a, b) => (direction === "asc" ? a - b : b - a);
const latestOf = (list) => list.toSorted((a, b) => b.endedAt - a.endedAt || greaterMatch(a, b))[0];
const shownFor = ({ value, deaths, endedAt, match: id }) => ({
  columns: [value, deaths],
  achievedAt: endedAt,
  metadata: id,
});

/** The contract's table, computed from the whole set. */
const MODELS = {
  best: (list, rules) =>
    shownFor(
      list.toSorted(
        (a, b) =>
          lead(rules.order, a.value, b.value) ||
          lead(rules.tiebreakers[0].order, a.deaths, b.deaths) ||
          a.endedAt - b.endedAt ||
          greaterMatch(a, b),
      )[0],
    ),
  latest: (list) => shownFor(latestOf(list)),
  sum(list) {
    const scoring = list.filter(({ value, deaths }) => value !== 0 || deaths !== 0);
    return {
      columns: ["value", "deaths"].map((column) => list.reduce((sum, score) => sum + score[column], 0)),
      achievedAt: scoring.length > 0 ? latestOf(scoring).endedAt : Math.min(...list.map(({ endedAt }) => endedAt)),
      metadata: latestOf(list).match,
    };
  },
};

test.for(Object.keys(MODELS))("%s gives the contract's standing, in any order and grouping", async (operator) => {
  await fc.assert(
    fc.property(scores, order, order, fc.nat(), (list, first, second, cut) => {
      const rules = {
        operator,
        order: first,
        decimals: 0,
        tiebreakers: [{ name: "deaths", order: second }],
        rescore: [],
      };
      const own = list.map((score) =>
        standingOf({ ...score, tiebreakers: { deaths: score.deaths }, metadata: score.match }, rules),
      );
      const fold = (standings) => standings.reduce((a, b) => combine(rules, a, b));
      const at = cut % own.length;
      const grouped = fold([fold(own.slice(at)), ...own.slice(0, at)].toReversed());
      for (const standing of [fold(own), fold(own.toReversed()), grouped])
        expect(standing).toMatchObject(MODELS[operator](list, rules));
    }),
    { numRuns: 400 },
  );
});

test("an entry's name and metadata survive encoding, and either may be absent", () => {
  for (const name of [null, "Zoë 😀"]) {
    for (const metadata of [undefined, JSON.stringify({ note: "a\nb é" })])
      expect(decodeDetails(encodeDetails(name, metadata))).toEqual({ name, metadata });
  }
});
