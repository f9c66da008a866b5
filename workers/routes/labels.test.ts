// Levels and segment values are any text, and reach queries, cache keys and the names of objects.
import { expect, test } from "vitest";

import { api, get, makeMode, platform, runJob, settle, submit } from "../../test/workerd/harness.ts";
import { watch } from "../../test/workerd/product/viewers.ts";
import { BOARD, useFewLedgers } from "../../test/workerd/support/boards.ts";
import { expectProblem } from "../../test/workerd/support/replies.ts";
import { Services } from "../services.ts";

useFewLedgers();

const ROUTES = ["?", "/top?", "/players/ana?", "/rank?score=1&", "/histogram?", "/friends?id=ana&", "/live?"];
const TEXTS = ["a", "a/100/0/", "a#1", "a%2fb", "a/b", "?x&y=+ z", 'côte d\'ivoire: "1"', "日本😀", "&", "^a:1"];

test("every board route needs a level in a mode with levels, and refuses one in any other", async () => {
  await makeMode("arena", { levels: true });
  await makeMode("plain");
  for (const route of ROUTES) {
    expectProblem(await api("GET", BOARD + route), 400, "missing_field", "level");
    expectProblem(await api("GET", `/v1/boards/plain/all-time${route}level=a`), 400, "unknown_field", "level");
  }
});

test("each level and value has its own board on every route, open and closed", async () => {
  await makeMode("arena", { levels: true, segments: ["region"], visibility: "public" });
  for (const [score, text] of TEXTS.entries()) {
    const { standings } = await submit("arena", "ana", score, { level: text, segments: { region: text } });
    expect(standings).toEqual([
      { window: "all-time", level: text, score },
      { window: "all-time", level: text, segment: `region:${text}`, score },
    ]);
  }
  await settle();
  const check = async () => {
    for (const [score, level] of TEXTS.entries())
      for (const fields of [{ level }, { level, segment: `region:${level.toUpperCase()}` }]) {
        const query = new URLSearchParams(fields).toString();
        const entries = [{ player_id: "ana", score }];
        expect(await get(`${BOARD}/top?${query}`), query).toMatchObject({ total: 1, entries });
        expect(await get(`${BOARD}/players/ana?${query}`)).toMatchObject({ rank: 1, total: 1, score });
        expect(await get(`${BOARD}/friends?id=ana&ranks=true&${query}`)).toMatchObject({ entries });
        expect((await watch(query)).view.top).toMatchObject(entries);
      }
    expect(await get(`${BOARD}/top?level=A`)).toMatchObject({ total: 0 });
  };
  await check();
  await runJob("POST", `${BOARD}/close`);
  await check();
});

test("a value that the mode does not list is refused", async () => {
  await makeMode("arena", { segments: ["region", "constructor"], segment_rules: { region: { values: ["EU"] } } });
  for (const segment of ["region:Eu", "constructor:x"]) await get(`${BOARD}/top?segment=${segment}`);
  expectProblem(await api("GET", `${BOARD}/top?segment=region:us`), 400, "unknown_segment", "region:us");
});

test("an empty level is not counted as a board that does not exist, but an empty window is, once", async () => {
  await makeMode("arena", { levels: true, visibility: "public", windows: ["all-time", "daily"] });
  await submit("arena", "ana", 1, { level: "played" });
  await settle();
  const counted: string[] = [];
  const withinLimit = async (name) => counted.push(name) > 0;
  const from = { token: null, services: new Services({ ...platform, withinLimit }) };
  for (const level of TEXTS) await get(`${BOARD}/top?level=${encodeURIComponent(level)}`, from);
  expect(counted).toEqual([]);
  for (const level of ["a", "b"]) await get(`/v1/boards/arena/daily-2026-10-17/top?level=${level}`, from);
  expect(counted).toEqual(["unknownNames"]);
});
