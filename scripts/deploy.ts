// `npm run deploy`. Arguments go to `wrangler deploy`.
import { spawnSync } from "node:child_process";
import { deploy, type Wrangler } from "./deployment.ts";

const wrangler: Wrangler = (args, { input, capture } = {}) => {
  const { status, stdout } = spawnSync(process.execPath, ["node_modules/wrangler/bin/wrangler.js", ...args], {
    input,
    encoding: "utf8",
    stdio: [input === undefined ? "inherit" : "pipe", capture ? "pipe" : "inherit", "inherit"],
  });
  if (status !== 0) throw new Error(`wrangler ${args.join(" ")} failed. Running this again is safe.`);
  return stdout ?? "";
};

try {
  console.log(deploy(wrangler, process.argv.slice(2), process.env.ROSTRUM_ADMIN_KEY || undefined));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
