// What the pages say when the server, or a part of it, is down. The outage is staged between the page and the server.
import type { Status } from "../../client/index.ts";
import { useConsole } from "./console-support.ts";
import { eventually, expectCount, expectMention, expectText, figure } from "./support.ts";

const { site, test, openConsole } = useConsole();

test("a server that stops answering is not said to be keeping up", async ({ open }) => {
  const page = await openConsole(open, "overview");
  const delivery = page.getByRole("region", { name: "Delivery" });
  await expectText(delivery.locator(".badge"), "Keeping up");

  await page.route("**/v1/**", () => {});
  await expectText(delivery.locator(".badge"), "Not answering");
  await expectMention(delivery.locator(".warning"), "What is shown may be out of date.");
  await expectMention(delivery.getByRole("alert"), "did not answer");

  await page.unrouteAll();
  await expectText(delivery.locator(".badge"), "Keeping up");
});

test("the status's problems are listed", async ({ open }) => {
  const page = await openConsole(open, "jobs");
  await page.route("**/v1/status", async (route) => {
    const status = (await (await route.fetch()).json()) as Status;
    const problems = [{ code: "ledger_lost", detail: "the storage of ledger 1 is lost" }];
    await route.fulfill({ json: { ...status, healthy: false, problems } });
  });
  await page.getByRole("link", { name: "Overview" }).click();
  const delivery = page.getByRole("region", { name: "Delivery" });
  await expectText(delivery.getByRole("alert"), "The storage of ledger 1 is lost.");
  await expectText(delivery.locator(".badge"), "Needs attention");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a shard that is down far below the top shows on its board's screen", async ({ open }) => {
  const mode = "broken";
  await site.operator.admin.putMode(mode, { windows: ["all-time"], max_shard_entries: 16 });
  await site.operator.submitAll(
    Array.from({ length: 60 }, (_, score) => ({ mode, player_id: `p${score}`, match_id: "m", score })),
  );
  const shards = async () => (await site.operator.board(mode, "all-time").summary()).shards!;
  await eventually(async () => (await shards()).length >= 4, true);
  const page = await openConsole(open, "boards?mode=broken");
  await expectText(figure(page, "Entries"), "60");
  const warning = page.getByText("Part of this board is down");

  // The last shard holds at most 16 entries, so every read of it starts past the 44th.
  await page.route(
    (url) => Number(url.searchParams.get("offset")) >= 44,
    (route) => route.fulfill({ status: 503, json: { code: "board_unavailable", detail: "part of it is down" } }),
  );
  await expectText(warning, /including ranks \d+ to \d+/);
  await page.unrouteAll();
  await expectCount(warning, 0);

  await page.route("**/histogram", (route) => route.fulfill({ json: { total: 0, buckets: [], stale: true } }));
  await expectCount(warning, 1);
});

test("the reference gives up on a request that hangs", async ({ newPage }) => {
  const page = await newPage();
  await page.route("**/openapi.json", () => {});
  await page.goto("/reference/");
  await expectMention(page.getByRole("alert"), "timed out");
});
