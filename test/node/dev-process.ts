import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { cleanEnv, EVENTUALLY } from "./support.ts";

/** Starts `rostrum dev`, or `npm start` if `cli` is "npm", on a free port, in its own process group, and waits for its banner. */
export async function startDev(cli: string, cwd: string, args: string[], env: Record<string, string> = {}) {
  const command = cli === "npm" ? ["npm", "start", "--"] : [process.execPath, cli, "dev"];
  const child = spawn(command[0]!, [...command.slice(1), "--port", "0", ...args], {
    cwd,
    env: cleanEnv({ LEDGER_PARTITIONS: "2", ...env }),
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  // Comes once every process that shares the output has gone.
  let isClosed = false;
  const closed = once(child, "close").then(() => (isClosed = true));
  const kill = async () => {
    if (!isClosed) process.kill(-child.pid!, "SIGKILL");
    await closed;
  };
  onTestFinished(kill);

  await expect.poll(() => /curl .*\n/.test(output) || child.exitCode !== null, EVENTUALLY).toBe(true);
  expect(output).toContain("Rostrum is running");
  return {
    output,
    kill,
    child,
    closed,
    url: /http:\/\/127\.0\.0\.1:\d+/.exec(output)![0],
    adminKey: /Admin key +(\S+)/.exec(output)![1]!,
    curl: /curl .*/.exec(output)![0],
  };
}
