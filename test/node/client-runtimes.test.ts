// The client, bundled as a game would bundle it, outside Node.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, run, useServer } from "./support.ts";

const context = useServer();

async function bundle(source: string) {
  const contents = `import { Rostrum } from "./client/index.ts";\n${source}`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    format: "esm",
    write: false,
  });
  return outputFiles[0]!.text;
}

test("a Worker signs a score and follows the board", async () => {
  await context.operator.admin.putMode("edge", { visibility: "public" });
  const { url } = context.server;
  const key = await context.operator.admin.createKey({ name: "worker" });
  const script = await bundle(`export default {
    async fetch(request) {
      const rostrum = new Rostrum(await request.json());
      await rostrum.submit({ mode: "edge", player_id: "zoë", match_id: "m", score: 5 });
      return new Promise((resolve, onError) => {
        const onView = ({ top }) => top.length > 0 && (live.close(), resolve(Response.json(top)));
        const live = rostrum.board("edge", "all-time").subscribe({ onView, onError });
      });
    },
  };`);
  const worker = new Miniflare(
    convertV4MiniflareOptions({ script, modules: true, compatibilityDate: "2026-12-01", cf: false }),
  );
  onTestFinished(() => worker.dispose());

  const response = await worker.dispatchFetch("http://game/", { method: "POST", body: JSON.stringify({ url, key }) });
  expect(await response.json()).toMatchObject([{ player_id: "zoë", score: 5 }]);
});

test("a page on another origin plays as a guest and follows its rank", async () => {
  await context.operator.admin.putMode("web", { client_scores: true, guests: true });
  const script = await bundle(`globalThis.play = async (url) => {
    const { player_id, token } = await new Rostrum({ url }).createGuest("web");
    const rostrum = new Rostrum({ url, token });
    await rostrum.submit({ mode: "web", player_id, match_id: "m", score: 5 });
    return new Promise((resolve, onError) => {
      const onView = ({ player }) => player && resolve(player);
      rostrum.board("web", "all-time").subscribe({ playerId: player_id, onView, onError });
    });
  };`);
  const site = createServer((_, response) => response.end("A game")).listen(0, "127.0.0.1");
  onTestFinished(() => void site.close());
  await once(site, "listening");

  const executablePath = process.env.CHROMIUM ?? (await run("sh", ["-c", "command -v chromium"])).stdout.trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  await page.addScriptTag({ content: script });
  expect(await page.evaluate(`play(${JSON.stringify(context.server.url)})`)).toMatchObject({ rank: 1, score: 5 });
});
