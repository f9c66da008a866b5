// The Worker's half of taking scores: one call to each ledger that they fall in.
import { MODE_GONE } from "../durable-objects/ledger/known-modes.ts";
import type { Detail } from "../durable-objects/ledger/ledger.ts";
import type { Accepted } from "../durable-objects/ledger/submit.ts";
import type * as replies from "../shared/api/replies.ts";
import type { Bytes } from "../shared/bytes.ts";
import { ensure } from "../shared/collections.ts";
import { REQUEST } from "../shared/limits.ts";
import { attemptAsync, type Outcome, unwrap } from "../shared/problem.ts";
import { fanOut, ledgerAt } from "../shared/protocol/fan-out.ts";
import { errorFields } from "../shared/protocol/platform.ts";
import { decodeColumn, tieOf } from "../shared/ranking/sort-key.ts";
import { LiveBoard } from "../shared/reading/live-board.ts";
import { positionsOf } from "../shared/reading/source.ts";
import type { Origin, Submission } from "../shared/rules/admission.ts";
import { type BoardKey, parseBoardKey } from "../shared/rules/board-id.ts";
import { fromUnits } from "../shared/rules/decimal.ts";
import { ledgerOf } from "../shared/rules/ledger-map.ts";
import { findRules, type Mode, refOf } from "../shared/rules/mode.ts";
import type { Services } from "./services.ts";

export interface Posted {
  mode: Mode;
  submission: Submission;
}

interface Stored {
  mode: Mode;
  accepted: Accepted;
  /** Whether the boards show it. */
  shown: boolean;
}

export function describeStanding(mode: Mode, board: BoardKey, key: Bytes): replies.Standing {
  const { rules, window, segment } = parseBoardKey(board);
  const { order, decimals } = findRules(mode, rules)!;
  return { window, segment: segment || undefined, score: fromUnits(decodeColumn(key, 0, order), decimals) };
}

/** Stores one ledger's scores, and answers in their order. */
async function store(services: Services, posted: Posted[], origin: Origin, detail: Detail): Promise<Outcome<Stored>[]> {
  const { mode: first, submission } = posted[0]!;
  const byMode = [...Map.groupBy(posted.keys(), (i) => posted[i]!.mode)];
  const groups = byMode.map(([mode, members]) => ({
    mode: refOf(mode),
    origin,
    submissions: members.map((i) => posted[i]!.submission),
  }));
  const answer = await ledgerAt(services.platform, first, ledgerOf(submission.player, first)).submit(groups, detail);
  if (answer.refusal?.code === MODE_GONE) return storeAgain(services, posted, origin, detail, answer);
  const { groups: judged, shown } = unwrap(answer);
  const outcomes: Outcome<Stored>[] = [];
  for (const [g, [known, members]] of byMode.entries()) {
    const { version, results } = judged[g]!;
    // The standings are under the ledger's rules, which this copy of the mode may not know yet.
    const mode =
      version > known.version && detail !== "none" ? await services.directory.currentMode(known.name) : known;
    for (const [i, result] of results.entries())
      outcomes[members[i]!] = result.refusal ? result : { value: { mode, accepted: result.value, shown } };
  }
  return outcomes;
}

/** A cached mode has been deleted, and perhaps made again. Nothing was stored. */
async function storeAgain(
  services: Services,
  posted: Posted[],
  origin: Origin,
  detail: Detail,
  gone: Outcome<unknown>,
): Promise<Outcome<Stored>[]> {
  const outcomes: Outcome<Stored>[] = [];
  for (const [known, members] of Map.groupBy(posted.keys(), (i) => posted[i]!.mode)) {
    const current = await attemptAsync(() => services.directory.currentMode(known.name));
    const unchanged = !current.refusal && current.value.id === known.id;
    if (unchanged && members.length === posted.length) unwrap(gone);
    const theirs = members.map((i) => posted[i]!.submission);
    const results = current.refusal
      ? undefined
      : await store(
          services,
          theirs.map((submission) => ({ mode: current.value, submission })),
          origin,
          detail,
        );
    members.forEach((member, i) => (outcomes[member] = results?.[i] ?? (current as Outcome<never>)));
  }
  return outcomes;
}

/** The score is stored whatever happens here, so a board that cannot be read only goes without ranks. */
async function addRanks(
  { platform }: Services,
  mode: Mode,
  board: BoardKey,
  wanted: [replies.Standing, Bytes][],
): Promise<void> {
  const live = new LiveBoard(platform, { mode, ...parseBoardKey(board) });
  const keys = wanted.map(([, key]) => (mode.settings.ties === "shared" ? tieOf(live.ranking.rules, key) : key));
  const positions = await live
    .read(async (source) => (source.stale ? [] : positionsOf(source, keys)))
    .catch((error: unknown) => {
      platform.log("ranks_failed", { board: live.id, ...errorFields(error) });
      return [];
    });
  positions.forEach((position, i) => (wanted[i]![0].rank = position + 1));
}

/** Throws if any ledger is overloaded or down, when the others may have stored their part. */
export async function submitScores(
  services: Services,
  posted: Posted[],
  origin: Origin,
  detail: Detail,
): Promise<Outcome<replies.Accepted>[]> {
  const answers: Outcome<replies.Accepted>[] = [];
  const toRank = new Map<string, { mode: Mode; board: BoardKey; wanted: [replies.Standing, Bytes][] }>();
  const reply = ({
    mode,
    accepted: { duplicate, counted, closed, standings = [], banned },
    shown,
  }: Stored): replies.Accepted => ({
    accepted: true,
    duplicate,
    counted,
    standings: standings.map(([board, key]) => {
      const standing = describeStanding(mode, board, key);
      if (shown && !banned)
        ensure(toRank, `${mode.id}/${board}`, () => ({ mode, board, wanted: [] })).wanted.push([standing, key]);
      return standing;
    }),
    closed,
  });
  const byLedger = Map.groupBy(posted.keys(), (i) => ledgerOf(posted[i]!.submission.player, posted[i]!.mode));
  await Promise.all(
    byLedger.values().map(async (members) => {
      const outcomes = await store(
        services,
        members.map((i) => posted[i]!),
        origin,
        detail,
      );
      outcomes.forEach(
        (outcome, i) => (answers[members[i]!] = outcome.refusal ? outcome : { value: reply(outcome.value) }),
      );
    }),
  );
  if (toRank.size > 0)
    await fanOut(toRank.values().take(REQUEST.waitBoards), ({ mode, board, wanted }) =>
      addRanks(services, mode, board, wanted),
    );
  return answers;
}
