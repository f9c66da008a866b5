// Bundles the product for Node, with one deliberate bug if asked.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../..");

const runtime = {
  name: "runtime",
  setup(bundler) {
    bundler.onResolve({ filter: /^cloudflare:workers$/ }, ({ path }) => ({ path, namespace: "runtime" }));
    bundler.onLoad({ filter: /./, namespace: "runtime" }, () => ({
      contents: `
        export class DurableObject { constructor(ctx, env) { this.ctx = ctx; this.env = env; } }
        export function waitUntil() { throw new TypeError("waitUntil was reached around the Platform"); }`,
    }));
  },
};

function mutate({ file, edits }) {
  const target = join(ROOT, file);
  let contents = readFileSync(target, "utf8");
  for (const [from, to] of edits) {
    const pieces = contents.split(from);
    if (pieces.length !== 2)
      throw new Error(`${file} must hold this text once, not ${pieces.length - 1} times: ${from}`);
    contents = pieces.join(to);
  }
  return {
    name: "mutation",
    setup(bundler) {
      let applied = false;
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        if (path !== target) return undefined;
        applied = true;
        return { contents, loader: "ts" };
      });
      bundler.onEnd(() => (applied ? undefined : { errors: [{ text: `${file} is not part of the product` }] }));
    },
  };
}

/** Each call gives a separate copy, so changing its limits touches nothing else. `globals` stand in for those of Node. */
export async function buildProduct(mutation?, { entry = join(import.meta.dirname, "product.ts"), globals = {} } = {}) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    loader: { ".sql": "text" },
    logLevel: "silent",
    plugins: [runtime, ...[mutation, mutation?.also].filter(Boolean).map(mutate)],
  });
  const module = { exports: {} as any };
  const load = compileFunction(`"use strict";${outputFiles[0].text}`, ["module", "require", ...Object.keys(globals)], {
    filename: "product.js",
  });
  load(module, createRequire(import.meta.url), ...Object.values(globals));
  return { ...module.exports, defaultLimits: structuredClone({ ...module.exports.limits }) };
}
