import { expect } from "vitest";
import type { api } from "../harness.ts";

/** The reply must be this problem document, with each of `words` in its detail. */
export function expectProblem(
  reply: Awaited<ReturnType<typeof api>>,
  status: number,
  code?: string,
  ...words: string[]
) {
  expect(reply.status, reply.text).toBe(status);
  expect(reply.headers.get("content-type")).toBe("application/problem+json");
  expect(reply.body).toMatchObject({
    status,
    title: expect.any(String),
    code: code ?? expect.stringMatching(/^[a-z_]+$/),
  });
  for (const word of words) expect(reply.body.detail).toContain(word);
  if (status === 429 || status === 503) expect(reply.headers.get("retry-after")).toMatch(/^[1-9]\d*$/);
}
