// `npm run lint` keeps the layers apart. These plant each fault in a folder of their own, to show that it would be seen.
import { cpSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, run, scratch } from "./support.ts";

const { folder, write } = scratch();
const typeFrom = (path: string) => `import type { Thing as Other } from "${path}";\nexport type Thing = Other[];\n`;

const CYCLE = "import(no-cycle)";
const LAYER = "eslint(no-restricted-imports)";
const PLANTED = [
  ["workers/leaf.ts", "export type Thing = string;\n"],
  ["shared/leaf.ts", "export type Thing = string;\n"],
  ["durable-objects/uses-shared.ts", typeFrom("../shared/leaf.ts")],
  ["workers/uses-objects.ts", typeFrom("../durable-objects/uses-shared.ts")],
  ["shared/one.ts", typeFrom("./other.ts"), CYCLE],
  ["shared/other.ts", typeFrom("./one.ts"), CYCLE],
  ["shared/deep/uses-objects.ts", typeFrom("../../durable-objects/uses-shared.ts"), LAYER],
  ["shared/uses-workers.ts", typeFrom("../workers/leaf.ts"), LAYER],
  ["shared/uses-runtime.ts", typeFrom("cloudflare:workers"), LAYER],
  ["durable-objects/uses-workers.ts", typeFrom("../workers/leaf.ts"), LAYER],
];

test("the linter refuses a cycle of types, and an import from a higher layer or of the runtime into shared/", async () => {
  cpSync(join(ROOT, ".oxlintrc.json"), join(folder, ".oxlintrc.json"));
  for (const [path, source] of PLANTED) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    write(path, source);
  }
  const linter = join(ROOT, "node_modules/oxlint/bin/oxlint");
  // It finds its type checker on the path, since this folder has no node_modules.
  const env = { PATH: [join(ROOT, "node_modules/.bin"), process.env.PATH].join(delimiter) };
  const { code, stdout } = await run(process.execPath, [linter, "--format=json"], { cwd: folder, env });
  const found = JSON.parse(stdout).diagnostics.map(({ filename, code }) => `${filename} ${code}`);
  expect(new Set(found)).toEqual(new Set(PLANTED.flatMap(([path, , rule]) => (rule ? `${path} ${rule}` : []))));
  expect(code).toBe(1);
});
