import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRecentNode, needsInstall } from "../../scripts/toolchain.mjs";
import { ROOT, scratch } from "./support.ts";

const { folder, write } = scratch();

test("only a Node that the tools support is used", () => {
  const versions = ["20.20.2", "22.18.0", "22.19.0", "23.11.0", "24.0.0", "26.1.0"];
  expect(versions.filter(isRecentNode)).toEqual(["22.19.0", "24.0.0", "26.1.0"]);
});

test("dependencies are installed when missing or stale, and only then", () => {
  const lock = (packages: object) => JSON.stringify({ packages });
  write("package-lock.json", lock({ "": {}, a: { version: "2" }, forWindows: { version: "1", optional: true } }));
  expect(needsInstall(folder)).toBe(true);

  mkdirSync(join(folder, "node_modules"));
  for (const [installed, isNeeded] of [
    [{}, true],
    [{ a: { version: "1" } }, true],
    [{ a: { version: "2" } }, false],
    [{ a: { version: "2" }, extra: { version: "1" } }, false],
  ] as const) {
    write("node_modules/.package-lock.json", lock(installed));
    expect(needsInstall(folder)).toBe(isNeeded);
  }
});

test("the lock file names no registry", () => {
  expect(readFileSync(join(ROOT, "package-lock.json"), "utf8")).not.toContain('"resolved"');
});
