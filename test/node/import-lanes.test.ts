// The order in which an import's batches reach the server, which a stand-in for `fetch` records.
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { fileAt, host } from "../../cli/import-host.ts";
import { type ImportedScore, type Mode, Rostrum } from "../../client/index.ts";
import { runImport } from "../../importer/run.ts";
import { Summary } from "../../importer/summary.ts";
import { range } from "../../shared/collections.ts";
import { DEFAULT_SETTINGS } from "../../shared/rules/mode-defaults.ts";
import { scratch } from "./support.ts";

const ROWS = 9500;
const { write } = scratch();
const file = write(
  "scores.csv",
  ["player_id,score,ended_at", ...range(ROWS).map((i) => `p${i % 700},${i},2026-10-16T19:04:11Z`)].join("\n"),
);

interface Server {
  rules?: Partial<Mode>;
  refuses?: (score: number) => boolean;
  failsAt?: number;
}

async function importInto({ rules, refuses, failsAt }: Server) {
  const stored: ImportedScore[] = [];
  /** How many requests were under way as each arrived, itself included. */
  const underWay: number[] = [];
  let open = 0;
  const fetch = async (_url: string, { body }: RequestInit): Promise<Response> => {
    if (!body) return Response.json({ name: "laps", ...DEFAULT_SETTINGS, current: [], ...rules });
    const number = underWay.push(++open);
    // Later requests overtake earlier ones.
    for (let turns = 20 - number; turns > 0; turns--) await nextTurn();
    open--;
    if (number === failsAt) return Response.json({ code: "forbidden", detail: "no" }, { status: 403 });
    const { scores } = JSON.parse(body as string) as { scores: ImportedScore[] };
    stored.push(...scores);
    const results = scores.map(({ score }) =>
      refuses?.(Number(score)) ? { accepted: false, detail: "no" } : { accepted: true, counted: true },
    );
    return Response.json({ results });
  };
  const summary = new Summary();
  const client = new Rostrum({ url: "http://127.0.0.1", fetch });
  const error = await runImport(host, client, await fileAt(file), { mode: "laps" }, summary).catch((e: unknown) => e);
  return { stored, underWay, open, summary, error };
}

const scoresOf = (scores: ImportedScore[]): number[] => scores.map(({ score }) => Number(score));

test("after the first batch several go at once, and each player's rows keep their order", async () => {
  const { stored, underWay, summary } = await importInto({ refuses: (score) => score % 300 === 299 });
  expect(underWay.slice(0, 9)).toEqual([1, 1, 2, 3, 4, 5, 6, 7, 8]);
  expect(scoresOf(stored).sort((a, b) => a - b)).toEqual(range(ROWS));
  for (const theirs of Map.groupBy(stored, ({ player_id }) => player_id).values())
    expect(scoresOf(theirs)).toEqual(scoresOf(theirs).sort((a, b) => a - b));
  expect(summary.problems.map(({ line }) => line)).toEqual(range(20).map((i) => 300 * i + 301));
});

test("a league gets the whole file in order", async () => {
  const { stored } = await importInto({ rules: { league: {} as Mode["league"] } });
  expect(scoresOf(stored)).toEqual(range(ROWS));
});

test("a failure stops every lane, and the count is of what was stored", async () => {
  const { stored, underWay, open, summary, error } = await importInto({ failsAt: 9 });
  expect(error).toMatchObject({ status: 403 });
  expect([underWay.length, open, summary.imported]).toEqual([9, 0, stored.length]);
});
