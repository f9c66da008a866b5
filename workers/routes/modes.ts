import { activeRules, type Mode } from "../../shared/mode.ts";
import { unwrap } from "../../shared/problem.ts";
import { ModeChanges } from "../../shared/schemas/mode.ts";
import { ModeListQuery, ModeQuery } from "../../shared/schemas/queries.ts";
import { describeWindow, isoTime, windowsAt } from "../../shared/windows.ts";
import * as replies from "../../shared/schemas/replies.ts";
import { checkRead, OPERATOR, READERS } from "../auth/caller.ts";
import { json } from "../http/reply.ts";
import { route } from "../http/route.ts";

function describeMode(mode: Mode): object {
  const rescore = activeRules(mode).rescore.map((range) => ({
    ...range,
    from: isoTime(range.from),
    to: isoTime(range.to),
  }));
  return { name: mode.name, ...mode.settings, rescore: rescore.length > 0 ? rescore : undefined };
}

export const modeRoutes = [
  route({
    method: "PUT",
    path: "/v1/modes/:mode",
    summary: "Create or change a mode",
    who: OPERATOR,
    body: ModeChanges,
    reply: [200, replies.Mode],
    async handle({ services: { platform, directory }, params, body }) {
      unwrap(await platform.registry.putMode(params.mode, body));
      await platform.jobs.wake();
      return json(describeMode(await directory.currentMode(params.mode)));
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes",
    summary: "List the modes",
    who: OPERATOR,
    query: ModeListQuery,
    reply: [200, replies.Modes],
    async handle({ services, query: { limit, cursor = "" } }) {
      const modes = await services.platform.registry.modes(cursor, limit + 1);
      return json({
        modes: modes.slice(0, limit).map(describeMode),
        next_cursor: modes.length > limit ? modes[limit - 1]!.name : null,
      });
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes/:mode",
    summary: "A mode, and the windows that contain a time",
    who: READERS,
    query: ModeQuery,
    reply: [200, replies.ModeAt],
    async handle({ services: { directory, platform }, caller, guard, params, query }) {
      const mode = await (caller.kind === "operator"
        ? directory.currentMode(params.mode)
        : directory.mode(params.mode, guard));
      checkRead(caller, mode);
      const current = windowsAt(mode.settings, query.at ?? platform.now()).map((window) => ({
        key: window.key,
        ...describeWindow(window),
      }));
      return json({ ...describeMode(mode), current });
    },
  }),
  route({
    method: "GET",
    path: "/v1/modes/:mode/boards",
    summary: "A mode's open boards and closed windows",
    who: READERS,
    reply: [200, replies.Boards],
    async handle({ services: { directory, boardLists }, caller, guard, params }) {
      const mode = await directory.mode(params.mode, guard);
      checkRead(caller, mode);
      return json({ boards: (await Promise.all([boardLists.open(mode), boardLists.closed(mode)])).flat() });
    },
  }),
];
