import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isDeploymentOver } from "../shared/protocol/refusals.ts";
import { REQUEST } from "../shared/limits.ts";
import { Problem, quote } from "../shared/problem.ts";
import { json, preflight, problemResponse } from "./http/reply.ts";
import { type AppEnv, serve } from "./http/route.ts";
import { openApiDocument } from "./openapi.ts";
import { ROUTES } from "./routes/index.ts";
import type { Services } from "./services.ts";
import { serveSite, SITE_PATHS } from "./site.ts";

const countBody = bodyLimit({
  maxSize: REQUEST.bodyBytes,
  onError: () => {
    throw new Problem(413, "body_too_large", `the body is over the limit of ${REQUEST.bodyBytes} bytes`);
  },
});

/** Hono's check opens the body as a stream, which is slow, and needless where the length is declared and within the limit. */
const limitBody: MiddlewareHandler<AppEnv> = (c, next) =>
  Number(c.req.header("content-length") ?? Infinity) <= REQUEST.bodyBytes && !c.req.header("transfer-encoding")
    ? next()
    : countBody(c, next);

/** Apart, because some write paths overlap, and would put every route on Hono's slower router. */
const [reads, writes] = [new Hono<AppEnv>(), new Hono<AppEnv>()];

export const app = {
  fetch: (request: Request, services: Services): Response | Promise<Response> =>
    (request.method === "GET" || request.method === "HEAD" ? reads : writes).fetch(request, services),
};

reads.get("/healthz", () => json({ ok: true }));

/** Without the operator's key, a deployment answers nothing but /healthz. */
function configured(handle: (c: Context<AppEnv>) => Response | Promise<Response>): typeof handle {
  return (c) => {
    c.env.auth.adminKey();
    return handle(c);
  };
}

let document: object | undefined;
reads.get(
  "/openapi.json",
  configured(() => json((document ??= openApiDocument()))),
);
reads.get(
  "/",
  configured((c) => c.redirect("/console/")),
);
reads.on(
  "GET",
  SITE_PATHS,
  configured((c) => serveSite(c.req.raw, c.env)),
);

for (const route of ROUTES) {
  if (route.method === "GET") reads.get(route.path, (c) => serve(route, c));
  else writes.on(route.method, route.path, limitBody, (c) => serve(route, c));
}

for (const path of new Set(ROUTES.filter(({ who }) => who.players).map((route) => route.path)))
  writes.options(path, preflight);

for (const router of [reads, writes]) {
  router.notFound((c) =>
    problemResponse(
      new Problem(404, "unknown_route", `there is no route ${c.req.method} ${quote(c.req.path)}`),
      c.env.platform,
    ),
  );
  router.onError((error, c) => {
    if (isDeploymentOver(error)) c.env.directory.forgetDeployment();
    return problemResponse(error, c.env.platform);
  });
}
