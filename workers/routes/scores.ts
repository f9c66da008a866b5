import * as replies from "../../shared/api/replies.ts";
import { parseScores } from "../../shared/api/metadata.ts";
import { parse } from "../../shared/api/parse.ts";
import { WaitQuery } from "../../shared/api/queries.ts";
import { BatchBody, ImportBody, ImportedScore, ScoreBody, toSubmission } from "../../shared/api/score.ts";
import { REQUEST } from "../../shared/limits.ts";
import { attempt, attemptAsync, invalid, type Outcome, unwrap } from "../../shared/problem.ts";
import type { Detail } from "../../shared/protocol/ledger.ts";
import { windowOf } from "../../shared/reading/boards.ts";
import { type LookupGuard, unknownMode } from "../../shared/reading/directory.ts";
import type { Origin } from "../../shared/rules/admission.ts";
import type { Mode } from "../../shared/rules/mode.ts";
import { checkCovers, checkSubmit, covers, nameScopeOf, OPERATOR, senderOf } from "../auth/caller.ts";
import type { Basics } from "../services.ts";
import { type Posted, submitScores } from "../submit.ts";
import { edgeRoute, route, type Visit } from "./route.ts";

const SUBMITTERS = { scope: "submit", players: true } as const;

async function modeFor({ services, caller }: Visit<Basics>, name: string, guard?: LookupGuard): Promise<Mode> {
  checkCovers(caller, name);
  return services.directory.mode(name, guard);
}

function post({ caller }: Visit<Basics>, mode: Mode, score: ScoreBody): Posted {
  checkSubmit(caller, mode, score.player_id, score.team);
  return { mode, submission: toSubmission(score) };
}

function liveOrigin({ caller }: Visit<Basics>): Origin {
  return { source: "live", sender: senderOf(caller), modes: nameScopeOf(caller) };
}

/** Of scores that have not been checked. */
function modesNamed(scores: unknown[]): string[] {
  const names = new Set(scores.map((score) => (Object(score) as { mode?: unknown }).mode));
  return [...names].filter((name) => typeof name === "string");
}

/** Looks each mode up once. Trouble that is not one score's fault fails the whole batch. */
async function modesFor(visit: Visit<Basics>, scores: Outcome<ScoreBody>[]): Promise<Map<string, Outcome<Mode>>> {
  const { services, caller, guard } = visit;
  const names = [...new Set(scores.flatMap((score) => (score.refusal ? [] : score.value.mode)))];
  const covered = names.filter((name) => covers(caller, name));
  // A lone name is looked up as a single score's is, with no call to ask whether it exists.
  const isAlone = names.length === 1;
  const { existing, refusal } = isAlone
    ? { existing: covered }
    : await services.directory.existingModes(covered, guard);
  if (existing.length > REQUEST.batchModes)
    throw invalid("scores", `${existing.length} modes`, `a batch may name ${REQUEST.batchModes}`);
  if (refusal?.status === 503) unwrap({ refusal });
  const modes = new Map<string, Outcome<Mode>>();
  for (const name of names) {
    if (covers(caller, name) && !existing.includes(name)) {
      modes.set(name, { refusal: refusal ?? unknownMode(name).refusal });
      continue;
    }
    const mode = await attemptAsync(() => modeFor(visit, name, isAlone ? guard : undefined));
    if (mode.refusal?.retryAfter !== undefined) unwrap(mode);
    modes.set(name, mode);
  }
  return modes;
}

async function batchReply(
  { services }: Visit<Basics>,
  posted: Outcome<Posted>[],
  origin: Origin,
  detail: Detail,
): Promise<replies.Results> {
  const answers = await submitScores(services, posted, origin, detail);
  const results = answers.map((reply): replies.Results["results"][number] => {
    if (reply.refusal) return { accepted: false, code: reply.refusal.code, detail: reply.refusal.detail };
    const { standings, closed, exhausted, ...rest } = reply.value;
    return {
      ...rest,
      standings: detail === "none" ? undefined : standings,
      closed: closed.length > 0 ? closed : undefined,
      exhausted: exhausted.length > 0 ? exhausted : undefined,
    };
  });
  return { results };
}

export const scoreRoutes = [
  edgeRoute({
    method: "POST",
    path: "/v1/scores",
    summary: "Submit a score",
    who: SUBMITTERS,
    query: WaitQuery,
    body: ScoreBody,
    parseBody: parseScores,
    reply: [202, replies.Accepted],
    modes: ({ body }) => [body.mode],
    needsPool: ({ query }) => query.wait,
    async handle(call) {
      const { services, query, body } = call;
      const posted = post(call, await modeFor(call, body.mode, call.guard), body);
      const detail = query.wait ? "wait" : "standings";
      const [reply] = await submitScores(services, [{ value: posted }], liveOrigin(call), detail);
      return unwrap(reply);
    },
  }),
  edgeRoute({
    method: "POST",
    path: "/v1/scores/batch",
    summary: "Submit up to 1,000 scores",
    who: SUBMITTERS,
    query: WaitQuery,
    body: BatchBody,
    parseBody: parseScores,
    reply: [202, replies.Results],
    modes: ({ body }) => modesNamed(body.scores),
    needsPool: ({ query }) => query.wait,
    async handle(call) {
      const { query, body } = call;
      const scores = body.scores.map((score) => attempt(() => parse(ScoreBody, score, "the score")));
      const modes = await modesFor(call, scores);
      const posted = scores.map((score) =>
        attempt(() => {
          const valid = unwrap(score);
          return post(call, unwrap(modes.get(valid.mode) ?? unknownMode(valid.mode)), valid);
        }),
      );
      return batchReply(call, posted, liveOrigin(call), query.wait ? "wait" : "none");
    },
  }),
  route({
    method: "POST",
    path: "/v1/modes/:mode/import",
    summary: "Import past scores",
    who: OPERATOR,
    body: ImportBody,
    parseBody: parseScores,
    reply: [202, replies.Results],
    async handle(call) {
      const { services, caller, params, body } = call;
      const { windows } = body;
      let mode = await services.directory.currentMode(params.mode);
      if (windows) {
        for (const window of windows) windowOf(mode, window);
        mode = unwrap(await services.platform.registry.holdWindows(mode.id, windows));
        await services.directory.currentMode(mode.name);
      }
      const posted = body.scores.map((score) =>
        attempt(() => {
          const valid = parse(ImportedScore, score, "the score");
          if ((valid.mode ?? mode.name) !== mode.name)
            throw invalid("mode", valid.mode, `this import is into ${mode.name}`);
          return { mode, submission: toSubmission(valid) };
        }),
      );
      return batchReply(
        call,
        posted,
        { source: windows ? "pinned" : "import", sender: senderOf(caller), windows },
        "none",
      );
    },
  }),
];
