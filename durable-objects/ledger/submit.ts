import type { Bytes } from "../../shared/bytes.ts";
import { LEDGER } from "../../shared/limits.ts";
import { attempt, type Outcome, Problem } from "../../shared/problem.ts";
import type { Origin, Submission } from "../../shared/rules/admission.ts";
import { boardId, type BoardKey } from "../../shared/rules/board-id.ts";
import { activeRules, type Mode, type ModeRef } from "../../shared/rules/mode.ts";
import { placesOf } from "../../shared/rules/places.ts";
import { keyOf } from "../../shared/rules/standing.ts";
import type { Account } from "./account.ts";
import type { Books } from "./books.ts";
import { isBanned } from "./career.ts";
import type { Engine } from "./engine.ts";
import { type Taken, takeScore } from "./scoring.ts";

export interface ScoreGroup {
  mode: ModeRef;
  origin: Origin;
  submissions: Submission[];
}

export interface SubmitCall {
  groups: ScoreGroup[];
  withStandings: boolean;
}

export interface Accepted {
  duplicate: boolean;
  counted: boolean;
  closed: string[];
  /** The player's sort key on each of the score's boards, if asked for. */
  standings?: [board: BoardKey, key: Bytes][];
  banned?: boolean;
}

export interface GroupResult {
  /** The version of the mode that judged these scores, which may be newer than the caller's. */
  version: number;
  results: Outcome<Accepted>[];
}

function describe(account: Account, { boards, ...taken }: Taken, withStandings: boolean): Accepted {
  if (!withStandings) return taken;
  const { mode, player, career } = account;
  const standings: Accepted["standings"] = [];
  for (const board of boards) {
    const standing = career.standings.get(board);
    if (standing) standings.push([board, keyOf(activeRules(mode), standing, player)]);
  }
  return { ...taken, standings, banned: isBanned(career) };
}

export function checkBacklog(engine: Engine): void {
  if (engine.outbox.backlogBytes < LEDGER.backlogBytes) return;
  throw new Problem(
    503,
    "overloaded",
    `a ledger has ${LEDGER.backlogBytes} bytes of changes waiting; send this again`,
    1,
  );
}

function takeGroup(books: Books, mode: Mode, { origin, submissions }: ScoreGroup, withStandings: boolean): GroupResult {
  const accounts = submissions.map(({ player }) => books.account(mode, player));
  const taken = submissions.map((submission, n) => attempt(() => takeScore(books, accounts[n]!, submission, origin)));
  // Described only now, so that a player's second score in the batch shows in the first one's result too.
  const results = taken.map((one, n) =>
    one.refusal ? one : { value: describe(accounts[n]!, one.value, withStandings) },
  );
  return { version: mode.version, results };
}

/** One pass over each mode's careers, whichever calls name them. */
function loadPlayers(books: Books, calls: SubmitCall[]): void {
  const groups = calls.flatMap((call) => call.groups);
  for (const [id, theirs] of Map.groupBy(groups, ({ mode }) => mode.id)) {
    const mode = books.stores.modes.get(id);
    const players = theirs.flatMap(({ submissions }) => submissions.map(({ player }) => player));
    if (mode) books.load(mode, players);
  }
  const scoped = groups.flatMap(({ origin, submissions }) => (origin.modes ? submissions : []));
  books.loadNames(scoped.flatMap(({ player, name }) => (name === undefined ? [] : player)));
}

/** One transaction for all the calls. A call with a mode that is gone is refused whole, and the others go on. */
export function submitAll(engine: Engine, calls: SubmitCall[]): Outcome<GroupResult[]>[] {
  checkBacklog(engine);
  const take = (books: Books, { groups, withStandings }: SubmitCall): GroupResult[] => {
    const modes = groups.map(({ mode }) => books.stores.modes.atLeast(mode));
    return groups.map((group, i) => takeGroup(books, modes[i]!, group, withStandings));
  };
  const answers = engine.write((books) => {
    loadPlayers(books, calls);
    return calls.map((call) => attempt(() => take(books, call)));
  }, "allOrReset");
  for (const { results } of answers.flatMap((answer) => (answer.refusal ? [] : answer.value))) {
    for (const result of results)
      engine.counters[result.refusal ? "refused" : result.value.duplicate ? "duplicate" : "accepted"]++;
  }
  return answers;
}

/** The boards that these results name, as prefixes of their addresses. */
export function boardsNamed(replies: GroupResult[], modes: Mode[]): string[] {
  const boards = replies.flatMap(({ results }, i) =>
    results.flatMap((result) =>
      result.refusal
        ? []
        : (result.value.standings ?? []).map(([board]) => `${boardId(modes[i]!, placesOf(modes[i]!, board)[0].host)}#`),
    ),
  );
  return [...new Set(boards)];
}
