import { expect, test } from "vitest";
import { fail, get, jobEnd, listing, logs, makeMode, ok, settle, submit, submitAll, until } from "../harness.ts";
import {
  archived,
  ban,
  board,
  close,
  exported,
  gate,
  loseAndRestore,
  loseObjects,
  pairsOf,
  refusal,
  replay,
  start,
  TODAY,
  unban,
  voidScore,
} from "./support.ts";

const PATH = `/v1/boards/arena/${TODAY}`;
const revision = async (query = "") => (await settle(), await get(PATH + query)).revision;
const shown = async (window = TODAY, segment?: string) => (await board("arena", window, segment)).join(" ");

async function play() {
  await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"], segments: ["region"] });
  await submitAll("arena", [
    ["cheat", 90, { name: "Cheat", segments: { region: "us" } }],
    ["ana", 50, { match_id: "bugged" }],
    ["ana", 10],
    ["bo", 30, { segments: { region: "eu" } }],
  ]);
}

test("each ban, void and lifted ban writes a revision, and the earlier ones can still be exported", async () => {
  await play();
  await close("arena", TODAY);
  const paidOn = await exported("arena", TODAY);
  await ban("arena", "cheat");
  expect(await revision()).toBe(2);
  expect(await refusal("GET", `${PATH}/players/cheat`)).toEqual([404, "not_ranked"]);
  await voidScore("arena", "ana", "bugged");
  expect(await revision()).toBe(3);
  expect(await get(`${PATH}/players/ana`)).toMatchObject({ rank: 2, score: 10, total: 2 });
  const { total, buckets } = await get(`${PATH}/histogram`);
  expect([total, buckets.reduce((sum: number, { count }: any) => sum + count, 0)]).toEqual([2, 2]);
  await ok("PUT", "/v1/players/cheat", { name: "Reformed" });
  await unban("arena", "cheat");
  expect(await revision()).toBe(4);
  expect((await listing("arena", TODAY))[0]).toMatchObject({ rank: 1, name: "Cheat" });

  const at = async (n: number) => pairsOf(await exported("arena", TODAY, `&revision=${n}`)).join(" ");
  expect([await at(1), await at(2), await at(3), await at(4)]).toEqual([
    "cheat,90 ana,60 bo,30",
    "ana,60 bo,30",
    "bo,30 ana,10",
    "cheat,90 bo,30 ana,10",
  ]);
  expect(await exported("arena", TODAY, "&revision=1")).toEqual(paidOn);
  expect(await refusal("GET", `${PATH}/export?revision=5`)).toEqual([404, "unknown_revision"]);
  expect(await refusal("GET", "/v1/boards/arena/all-time/export?revision=1")).toEqual([404, "unknown_revision"]);
});

test("only a board that changes gets a revision", async () => {
  await play();
  await close("arena", TODAY);
  await submit("arena", "bo", 5, { match_id: "after" });
  await voidScore("arena", "bo", "after");
  await ban("arena", "stranger");
  expect(await revision()).toBe(1);
  await ban("arena", "cheat");
  await ban("arena", "cheat", "?reason=again");
  expect([await revision(), await revision("?segment=region:us"), await revision("?segment=region:eu")]).toEqual([
    2, 2, 1,
  ]);
});

test("a player who was banned at closing comes back, on a segment that had no one else too", async () => {
  await makeMode("arena", { windows: ["daily"], segments: ["region"] });
  await ban("arena", "cleared");
  await submitAll("arena", [
    ["cleared", 90, { segments: { region: "us" } }],
    ["bo", 30],
  ]);
  await close("arena", TODAY);
  expect([await shown(), await shown(TODAY, "region:us")]).toEqual(["bo,30", ""]);
  await unban("arena", "cleared");
  expect([await shown(), await shown(TODAY, "region:us")]).toEqual(["cleared,90 bo,30", "cleared,90"]);
  expect(await exported("arena", TODAY, "&segment=region:us&revision=1")).toEqual([]);
});

test.each(["boards/", "players/", "closed/"])("a ban and a void made while %s is written still show", async (part) => {
  await play();
  const writing = gate(({ method, args }) => method === "put" && args[0].includes(part));
  const job = await start("POST", `${PATH}/close`);
  await until(() => writing.waiting);
  await ban("arena", "cheat");
  await voidScore("arena", "ana", "bugged");
  writing.release();
  await jobEnd(job);
  expect(await shown()).toBe("bo,30 ana,10");
  expect(await get(`${PATH}/players/ana`)).toMatchObject({ rank: 2, score: 10 });
});

test("a void after a replay corrects the closed board by the rules that it closed with", async () => {
  await play();
  await submit("arena", "ana", 15);
  await close("arena", TODAY);
  await replay("arena", { operator: "best", order: "asc" });
  await voidScore("arena", "ana", "bugged");
  expect([await shown(), await shown("all-time")]).toEqual(["cheat,90 bo,30 ana,25", "ana,10 bo,30 cheat,90"]);
});

test("revisions go on after a restore into other partitions", async () => {
  await play();
  await close("arena", TODAY);
  await ban("arena", "cheat");
  await loseAndRestore(5);
  expect(await revision()).toBe(2);
  await voidScore("arena", "ana", "bugged");
  expect([await revision(), await shown()]).toEqual([3, "bo,30 ana,10"]);
});

test("a ban that was logged but had not reached a closed board does so in the restore", async () => {
  await play();
  await close("arena", TODAY);
  fail(({ method, args }) => method === "put" && args[0].startsWith("final/"));
  await ban("arena", "cheat");
  await until(() => logs.some(({ event }) => event === "job_retry"));
  expect((await get("/v1/status")).pending).toBeGreaterThan(0);
  await archived();
  await loseObjects(2);
  await jobEnd(await start("POST", "/v1/restore"));
  expect([await revision(), await shown()]).toEqual([2, "ana,60 bo,30"]);
});
