import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { REQUEST } from "../shared/limits.ts";
import { Problem, quote } from "../shared/problem.ts";
import { json, preflight, problemResponse } from "./http/reply.ts";
import { type AppEnv, serve } from "./http/route.ts";
import { openApiDocument } from "./openapi.ts";
import { ROUTES } from "./routes/index.ts";
import { serveSite, SITE_PATHS } from "./site.ts";

const limitBody = bodyLimit({
  maxSize: REQUEST.bodyBytes,
  onError: () => {
    throw new Problem(413, "body_too_large", `the body is over the limit of ${REQUEST.bodyBytes} bytes`);
  },
});

export const app = new Hono<AppEnv>();

app.get("/healthz", () => json({ ok: true }));

/** Without the operator's key, a deployment answers nothing but /healthz. */
function configured(handle: (c: Context<AppEnv>) => Response | Promise<Response>): typeof handle {
  return (c) => {
    c.env.auth.adminKey();
    return handle(c);
  };
}

let document: object | undefined;
app.get(
  "/openapi.json",
  configured(() => json((document ??= openApiDocument()))),
);
app.get(
  "/",
  configured((c) => c.redirect("/console/")),
);
app.on(
  "GET",
  SITE_PATHS,
  configured((c) => serveSite(c.req.raw, c.env)),
);

for (const route of ROUTES) {
  if (route.method === "GET") app.get(route.path, (c) => serve(route, c));
  else app.on(route.method, route.path, limitBody, (c) => serve(route, c));
}

for (const path of new Set(ROUTES.filter(({ who }) => who.players).map((route) => route.path)))
  app.options(path, preflight);

app.notFound((c) =>
  problemResponse(
    new Problem(404, "unknown_route", `there is no route ${c.req.method} ${quote(c.req.path)}`),
    c.env.platform,
  ),
);

app.onError((error, c) => problemResponse(error, c.env.platform));
