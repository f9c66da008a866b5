// Jobs that 0.1.0 left half done, with the locks, phases and cursors that it stored.
import { runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { writeJson } from "../../../shared/archive/bucket.ts";
import { writeEntries } from "../../../shared/archive/chunks.ts";
import { finalEntry, FinalFiles } from "../../../shared/archive/final-files.ts";
import { PlayerIndex } from "../../../shared/archive/player-index.ts";
import { changesByBoard, reviseBoard } from "../../../shared/archive/revisions.ts";
import { pack } from "../../../shared/ranking/records.ts";
import { activeRules } from "../../../shared/rules/mode.ts";
import { fail, get, jobEnd, logs, makeMode, platform, settle, stubOf, submitAll, until } from "../harness.ts";
import { bucketPaths, placesHolding } from "./storage.ts";
import { board, close, erase, start, TODAY, voidScore } from "./support.ts";

const ID = "zed-the-forgotten";

async function play() {
  await makeMode("arena", { operator: "sum", windows: ["daily", "all-time"], segments: ["region"] });
  await submitAll("arena", [
    [ID, 50, { match_id: "bugged", segments: { region: "eu" } }],
    [ID, 10, { segments: { region: "eu" } }],
    ["bo", 30],
  ]);
  await settle();
  const mode = (await platform.registry.mode("arena"))!;
  return { mode, files: new FinalFiles(platform.bucket, mode.id, TODAY) };
}

/** Holds the job that `begin` starts at a call, and stores it again with this lock and these fields of its work. */
async function storeAs(stuckAt: string, begin: () => Promise<unknown>, lock: string, work: () => Promise<object>) {
  const mend = fail(({ from, method }) => from === "jobs" && method === stuckAt);
  await begin();
  const { job } = await until(() => logs.find(({ event }) => event === "job_retry"));
  const patch = JSON.stringify(await work());
  await runInDurableObject(stubOf("jobs", "jobs"), (_jobs, { storage }) => {
    const statement = "UPDATE jobs SET lock = ?, work = json_patch(json_remove(work, '$.cursor'), ?) WHERE id = ?";
    storage.sql.exec(statement, lock, patch, job);
  });
  await runInDurableObject(stubOf("jobs", "jobs"), (_jobs, state) => state.abort()).catch(() => {});
  mend();
  await platform.jobs.wake();
  return jobEnd(job as string);
}

test("a closing that was writing a board of its own starts again, and leaves none of those files", async () => {
  const { mode, files } = await play();
  const begin = () => start("POST", `/v1/boards/arena/${TODAY}/close`);
  const job = await storeAs("progress", begin, mode.id, async () => {
    const standing = { segment: "region:eu", columns: [60], achievedAt: 0 };
    const { key } = finalEntry(activeRules(mode), { player: ID, name: null, banned: false, standings: [] }, standing);
    const chunk = { id: 0, revision: 1, count: 1, low: "" };
    await writeEntries(platform.bucket, files.chunkPath("region:eu", chunk), pack(key, ""));
    await writeJson(platform.bucket, `${files.prefix}drafts/region:eu/1.json`, [chunk]);
    const row = { modeId: mode.id, window: TODAY, rules: 1 };
    const walk = { after: { ...row, segment: "" }, board: { ...row, segment: "region:eu" } };
    return {
      phase: "standings",
      cursor: { ...walk, state: { last: key, chunks: 1 } },
      memo: { boards: 1, entries: 2 },
    };
  });
  expect(job.result).toEqual({ closed: true, boards: 2, entries: 2 });
  expect([(await board("arena", TODAY)).join(" "), await board("arena", TODAY, "region:eu")]).toEqual([
    `${ID},60 bo,30`,
    [[ID, 60]],
  ]);
  expect(await bucketPaths(files.boardPrefix("region:eu"))).toEqual([]);
});

test("a correction that had revised one board and not the index finishes, though the ledger has moved on", async () => {
  const { mode, files } = await play();
  await close("arena", TODAY);
  const window = (await files.window())!;
  const [old] = await new PlayerIndex(files).find(window, [ID]);
  const job = await storeAs(
    "activeSpan",
    () => voidScore("arena", ID, "bugged"),
    mode.id,
    async () => {
      const standings = old!.standings.map((standing) => ({ ...standing, columns: [55] }));
      const record = { ...old!, standings, former: old!.standings };
      await reviseBoard(files, window.rules, changesByBoard(window.rules, [record], undefined)[0]!, "");
      const before = standings.map(({ segment }) => [segment, 1]);
      return { phase: "revise", cursor: { plan: { window: TODAY, record, before } } };
    },
  );
  expect(job.state).toBe("done");
  expect([(await board("arena", TODAY)).join(" "), await board("arena", TODAY, "region:eu")]).toEqual([
    `bo,30 ${ID},10`,
    [[ID, 10]],
  ]);
  const announced = logs.filter(({ event }) => event === "board_revised");
  expect(announced.map(({ segment, revision }) => `${segment}/${revision}`).sort()).toEqual([
    "/2",
    "/3",
    "region:eu/2",
  ]);
  await erase(ID);
  expect(await placesHolding(ID)).toEqual([]);
});

test("an erasure that was walking every mode's boards, alone, finishes", async () => {
  const { mode } = await play();
  await close("arena", TODAY);
  const job = await storeAs(
    "scrub",
    () => start("DELETE", `/v1/players/${ID}`),
    "*",
    () => {
      const row = { modeId: mode.id, window: "all-time", rules: 1, segment: "" };
      return Promise.resolve({ phase: "shards", cursor: { board: row, state: { from: "" } }, memo: { spans: null } });
    },
  );
  expect(job.state).toBe("done");
  expect(await placesHolding(ID)).toEqual([]);
  expect((await get(`/v1/boards/arena/${TODAY}`)).total).toBe(2);
});
