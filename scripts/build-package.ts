// Builds what the package ships in dist/: the command, the client with its types, and the pages.
import { execFileSync, execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { unstable_readConfig } from "wrangler";

for (const folder of ["dist/cli", "dist/client"]) rmSync(folder, { recursive: true, force: true });

await build({
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  // Keeps the command's late imports late.
  splitting: true,
  format: "esm",
  platform: "node",
  packages: "external",
});

// Output goes to stderr: `npm pack` prints the tarball's name on stdout.
const stdio = ["ignore", 2, 2] as ["ignore", number, number];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.client.json"], { stdio });

const { command } = unstable_readConfig({ config: "wrangler.toml" }).build;
if (command) execSync(command, { stdio });
