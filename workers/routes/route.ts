// A route declares who may call it and the schemas of its input. `serve` does the rest before its
// handler runs, always in one order: authenticate, authorise, parse. The handler returns the type
// of the route's reply schema, so the compiler holds it to what the API documents.
import type { Context } from "hono";
import type { z } from "zod";
import type { LookupGuard } from "../../shared/reading/directory.ts";
import { invalid, Problem } from "../../shared/problem.ts";
import { Id, Name } from "../../shared/api/fields.ts";
import { parse } from "../../shared/api/parse.ts";
import { NoQuery } from "../../shared/api/queries.ts";
import { type Caller, checkKind, isTrusted, senderOf, type Who } from "../auth/caller.ts";
import { json } from "../reply.ts";
import type { Services } from "../services.ts";
import { clientOf } from "../auth/throttle.ts";

export interface AppEnv {
  Bindings: Services;
}

/** The schema of each path parameter, by name. */
export const PARAMS = {
  mode: Name,
  window: Name,
  player_id: Id,
  match_id: Id,
  key_id: Name,
  season: Name,
  job_id: Name,
  webhook_id: Name,
};

type ParamsOf<Path extends string> = {
  [Key in keyof typeof PARAMS as Path extends `${string}:${Key}${string}` ? Key : never]: string;
};

/** A request, as much of it as code outside a route's own handler needs. */
export interface Visit {
  services: Services;
  caller: Caller;
  request: Request;
  /** For look-ups of names that the caller chose. */
  guard: LookupGuard;
}

export interface Call<Path extends string, Query, Body> extends Visit {
  params: ParamsOf<Path>;
  query: Query;
  body: Body;
}

interface Declaration<Path extends string, Query, Body, Content> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: Path;
  summary: string;
  who: Who;
  query?: Query;
  body?: Body;
  /** Reads the body's text, in place of JSON.parse. */
  parseBody?: (text: string) => unknown;
  /** The status of success, and the schema or the media types of its body, if it has one. */
  reply: [status: number, content?: Content];
}

export interface Route<
  Path extends string = string,
  Query extends z.ZodType = z.ZodType,
  Body extends z.ZodType = z.ZodType,
> extends Declaration<Path, Query, Body, z.ZodType | string[]> {
  handle(call: Call<Path, z.output<Query>, z.output<Body>>): Promise<Response>;
}

/** The headers of a successful reply, to which its handler may add. */
export type ReplyHeaders = Record<string, string>;

/** A route that answers with JSON, or with no body if it declares no schema. */
export function route<
  Path extends string,
  Query extends z.ZodType,
  Body extends z.ZodType,
  Reply extends z.ZodType = z.ZodVoid,
>(
  definition: Declaration<Path, Query, Body, Reply> & {
    handle(call: Call<Path, z.output<Query>, z.output<Body>>, headers: ReplyHeaders): Promise<NoInfer<z.output<Reply>>>;
  },
): Route {
  const [status, schema] = definition.reply;
  return rawRoute<Path, Query, Body>({
    ...definition,
    async handle(call) {
      const headers: ReplyHeaders = {};
      const reply = await definition.handle(call, headers);
      return schema ? json(reply, status, headers) : new Response(null, { status, headers });
    },
  });
}

/** A route that makes its own Response: a stream, a socket, or text that is already written out. */
export function rawRoute<Path extends string, Query extends z.ZodType, Body extends z.ZodType>(
  definition: Route<Path, Query, Body>,
): Route {
  return definition as unknown as Route;
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

/** No body is the same as an empty object, since every field of some bodies is optional. */
function parseJson(bytes: Uint8Array, { parseBody = JSON.parse }: Route): unknown {
  try {
    return bytes.length === 0 ? {} : parseBody(utf8.decode(bytes));
  } catch (error) {
    throw new Problem(400, "invalid_json", `the body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

/** Hono passes a malformed escape through as it stands, which would make it part of an id. */
function checkEscapes(url: string): void {
  try {
    decodeURIComponent(url);
  } catch {
    throw invalid("the URL", url.slice(url.indexOf("/", 8)), "each % must start an escape of UTF-8");
  }
}

/** A name that is given once has a text, and one that is repeated has a list. */
function queryOf(c: Context<AppEnv>): Record<string, unknown> {
  const fields = Object.entries(c.req.queries());
  return Object.fromEntries(fields.map(([name, values = []]) => [name, values.length === 1 ? values[0] : values]));
}

export async function serve(definition: Route, c: Context<AppEnv>): Promise<Response> {
  const services = c.env;
  const request = c.req.raw;
  const bytes = definition.method === "GET" ? new Uint8Array() : await c.req.bytes();
  const byAddress = services.unknownNames.guard(() => clientOf(request));
  const caller = await services.auth.callerOf(request, bytes, byAddress);
  checkKind(caller, definition.who);
  // A server has an allowance of its own, so that strangers at its address cannot use it up.
  const guard = isTrusted(caller) ? services.unknownNames.guard(() => senderOf(caller)) : byAddress;

  checkEscapes(request.url);
  const params = c.req.param() as Record<keyof typeof PARAMS, string>;
  for (const name of Object.keys(params) as (keyof typeof PARAMS)[]) parse(PARAMS[name], params[name], name);
  const query = parse(definition.query ?? NoQuery, queryOf(c), "the query");
  const body =
    definition.body || bytes.length > 0 ? parse(definition.body ?? NoQuery, parseJson(bytes, definition)) : undefined;
  return definition.handle({ services, caller, request, guard, params, query, body });
}
