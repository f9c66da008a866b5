import { expect, test } from "vitest";
import { toBlob } from "../bytes.ts";
import { Page } from "../ranking/page.ts";
import { packAll } from "../ranking/records.ts";
import { encodeKey } from "../ranking/sort-key.ts";
import { positionIn } from "./chunks.ts";

const rules = { order: "desc", tiebreakers: [] };

test("a player keeps their place in a tie, whichever of the others are erased", () => {
  const players = ["a", "b", "c", "d", "e", "f"];
  for (let erased = 0; erased < 2 ** players.length; erased++) {
    const keys = players.map((player, i) => encodeKey(rules, [22], 0, erased & (1 << i) ? "" : player));
    const chunk = new Page(toBlob(packAll(keys.map((key) => ({ key, value: "" })))));
    for (const [i, key] of keys.entries()) if (!(erased & (1 << i))) expect(positionIn(chunk, rules, key)).toBe(i);
  }
});
