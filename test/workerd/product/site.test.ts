// The Worker's part of serving the pages.
import { expect, test } from "vitest";
import { Services } from "../../../workers/services.ts";
import { api, platform } from "../harness.ts";

const visit = (path: string, changes = {}) =>
  api("GET", path, undefined, { token: null, services: new Services({ ...platform, ...changes }) });

const policyOf = (headers: Headers) =>
  Object.fromEntries(
    headers
      .get("content-security-policy")!
      .split("; ")
      .map((rule) => rule.split(/ (.*)/).slice(0, 2)),
  );

const STRICT = {
  "default-src": "'none'",
  "script-src": "'self'",
  "style-src": "'self'",
  "img-src": "'self'",
  "connect-src": "'self' wss://rostrum.test",
  "base-uri": "'none'",
  "form-action": "'none'",
};

test.each(["/console/", "/reference/", "/assets/board.js"])(
  "%s runs only the site's own code, and cannot be framed",
  async (path) => {
    const { status, headers } = await visit(path);
    expect(status).toBe(200);
    expect(policyOf(headers)).toEqual({ ...STRICT, "frame-ancestors": "'none'" });
    expect([headers.get("x-content-type-options"), headers.get("referrer-policy")]).toEqual(["nosniff", "no-referrer"]);
  },
);

test("the board page has the same policy, but can be embedded", async () => {
  const { status, headers, text } = await visit("/board/?mode=arena");
  expect([status, policyOf(headers)]).toEqual([200, STRICT]);
  expect(text).toContain("/assets/board.js");
});

test.each(["/board/..%2Fconsole/", "/board/%2E%2E/console/", "/board/..%5Cconsole/"])(
  "%s does not give a console that can be framed",
  async (path) => {
    const { headers, text } = await visit(path);
    expect(text.includes("/assets/console.js") && !policyOf(headers)["frame-ancestors"]).toBe(false);
  },
);

test("the root and a page's address without its slash lead to a page", async () => {
  expect((await visit("/")).headers.get("location")).toBe("/console/");
  const { headers } = await visit("/board?mode=arena");
  expect(headers.get("location")).toBe("/board/?mode=arena");
});

test("a deployment with no admin key serves no page", async () => {
  for (const path of ["/", "/board/", "/console/", "/openapi.json"])
    expect((await visit(path, { adminKey: undefined })).status, path).toBe(503);
});
