// Checks which wrangler commands a deploy runs. Wrangler itself is replaced: the real one would need an account.
import { expect, test } from "vitest";
import { unstable_readConfig } from "wrangler";
import { RATE_LIMITS } from "../../shared/limits.ts";
import { deploy } from "../../scripts/deployment.ts";

function deployWith(args: string[], secrets: string[], givenKey?: string) {
  const calls: { command: string; input?: string }[] = [];
  const message = deploy(
    (command, { input } = {}) => {
      calls.push({ command: command.join(" "), input });
      return JSON.stringify(secrets.map((name) => ({ name })));
    },
    args,
    givenKey,
  );
  return { calls, message };
}

test("a first deploy sets a random key on the same Worker, through stdin, and shows it", () => {
  const { calls, message } = deployWith(["--name", "staging"], []);
  expect(calls).toEqual([
    { command: "deploy --name staging" },
    { command: "secret list --format json --name staging" },
    { command: "secret put ROSTRUM_ADMIN_KEY --name staging", input: expect.stringMatching(/^[0-9a-f]{48}$/) },
  ]);
  expect(message).toContain(calls[2]!.input);
});

test("the rate-limit bindings have the figures that refusals state", () => {
  const { ratelimits } = unstable_readConfig({ config: "wrangler.toml" });
  const stated = Object.values(RATE_LIMITS).map(({ limit, seconds }) => ({ limit, period: seconds }));
  expect(ratelimits.map(({ simple }) => simple)).toEqual(stated);
});

test("a given key is set but not shown", () => {
  const { calls, message } = deployWith([], [], "the-operators-own-key");
  expect(calls.at(-1)!.input).toBe("the-operators-own-key");
  expect(message).not.toContain("the-operators-own-key");
});

test("a key short enough to guess stops the deploy before it starts", () => {
  expect(() => deployWith([], [], "short")).toThrow("at least 16");
});

test("an existing key is never replaced", () => {
  const { calls } = deployWith([], ["ROSTRUM_ADMIN_KEY"], "a-local-development-key");
  expect(calls.map(({ command }) => command)).toEqual(["deploy", "secret list --format json"]);
});

test.each(["--dry-run", "--dryRun", "--dry-run=true"])("%s touches no secret", (flag) => {
  expect(deployWith([flag], []).calls).toEqual([{ command: `deploy ${flag}` }]);
});
