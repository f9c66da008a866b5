import { expect, test } from "vitest";
import { ARCHIVE, COMPETITION, REQUEST } from "../limits.ts";

test("the largest group fits a pack, which is the only place where moves are looked for", () => {
  // The columns, the time, an attachment's token and the lengths.
  const rest = 200;
  const entryBytes = REQUEST.idBytes + REQUEST.nameBytes + REQUEST.metadataBytes + rest;
  expect(COMPETITION.groupSize * entryBytes).toBeLessThan(ARCHIVE.chunkBytes);
});
