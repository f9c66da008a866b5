import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { FrameLocator, Page } from "playwright-core";
import { expect } from "vitest";
import type { ModeSettings } from "../../client/index.ts";
import {
  button,
  eventually,
  expectFocus,
  expectMention,
  expectText,
  expectTexts,
  figure,
  HOSTILE_NAMES,
  PHONE,
  sidewaysScroll,
  useSite,
} from "./support.ts";

const DAY_MS = 86_400_000;
const { site, test } = useSite();

/** Players p1 to p<count>, named "Player 1" and so on, in that order on the board. Odd ones are in region eu. */
async function createBoard(mode: string, count: number, settings: Partial<ModeSettings> = {}) {
  await site.operator.admin.putMode(mode, {
    visibility: "public",
    windows: ["all-time"],
    segments: ["region"],
    ...settings,
  });
  const scores = Array.from({ length: count }, (_, index) => ({
    mode,
    player_id: `p${index + 1}`,
    name: `Player ${index + 1}`,
    match_id: "first",
    score: (count - index) * 100,
    segments: { region: index % 2 ? "na" : "eu" },
  }));
  await site.operator.submitAll(scores);
  await site.expectBoard(
    mode,
    scores.map(({ player_id, score }) => [player_id, score]),
  );
}

const players = (...numbers: number[]) => numbers.map((number) => `Player ${number}`);
const names = (page: Page | FrameLocator, list = "Top") => page.getByRole("list", { name: list }).locator(".name");
const connection = (page: Page) => page.locator(".connection");

test("a new score slides its row to the top, and the row keeps the focus", async ({ open }) => {
  await createBoard("moving", 4, { tiers: [{ name: "Gold", top: 1 }] });
  const page = await open("/board/?mode=moving");
  await expectTexts(names(page), players(1, 2, 3, 4));
  await expectText(connection(page), "Live");
  await button(page, "Player 4").focus();
  const slid = await page.evaluateHandle(() => {
    const rows: string[] = [];
    new MutationObserver(() => {
      for (const row of document.querySelectorAll(".top li")) {
        if (row.getAnimations().some(({ id }) => id === "slide")) rows.push(row.querySelector(".name")!.textContent);
      }
    }).observe(document.querySelector(".top ol")!, { childList: true });
    return rows;
  });

  await site.operator.submit({ mode: "moving", player_id: "p4", match_id: "second", score: 9000 });
  await expectTexts(names(page), players(4, 1, 2, 3));
  await expectText(page.locator(".top li").first(), "1Player 4Gold9,000");
  expect(await slid.jsonValue()).toContain("Player 4");
  await expectFocus(button(page, "Player 4"));
});

test("a player is found by id or name, with their neighbours and their place on the histogram", async ({ open }) => {
  await createBoard("finding", 40);
  const page = await open("/board/?mode=finding");
  const find = async (text: string) => {
    await page.getByLabel("Name or player id").fill(text);
    await page.keyboard.press("Enter");
  };

  await find("p30");
  await expectTexts(names(page, "Neighbours"), players(28, 29, 30, 31, 32));
  await expectText(figure(page, "Rank"), "30 of 40");
  await expectText(figure(page, "Ahead of"), "25.0%");
  await page.getByRole("img", { name: "40 players, with scores from 100 to 4,000. Marked at 1,100." }).waitFor();
  expect(new URL(page.url()).searchParams.get("player")).toBe("p30");

  await find("player 40");
  await expectTexts(names(page, "Neighbours"), players(38, 39, 40));
  await site.operator.submit({ mode: "finding", player_id: "p40", match_id: "second", score: 2050 });
  await expectText(figure(page, "Rank"), "21 of 40");

  await find("nobody");
  await expectText(page.getByRole("alert"), "No “nobody” on this board.");
});

test("the pickers change the window and the segment, and a reload keeps them", async ({ open }) => {
  const seasons = [{ key: "next", starts_at: "2200-01-01T00:00:00Z", ends_at: "2200-02-01T00:00:00Z" }];
  await createBoard("picking", 4, { windows: ["monthly", "all-time"], seasons });
  const page = await open("/board/?mode=picking");
  await expectText(figure(page, "Resets in"), /^\d+[dhms]/);

  await page.getByLabel("Other windows").selectOption("next");
  await page.getByText("No scores yet").waitFor();
  await expectText(figure(page, "Starts in"), /^\d+d \d\dh$/);

  await button(page, "All time").click();
  await page.getByLabel("Segment").selectOption("region:na");
  await expectTexts(names(page), players(2, 4));
  await page.reload();
  await expectTexts(names(page), players(2, 4));
  expect(await button(page, "All time").getAttribute("aria-pressed")).toBe("true");
});

test("the daily board turns over at midnight", async ({ newPage }) => {
  const midnight = (Math.floor(Date.now() / DAY_MS) - 1) * DAY_MS;
  await site.operator.admin.putMode("nightly", { visibility: "public", windows: ["daily"], late_hours: 96 });
  const scoreAt = (name: string, time: number) => ({
    mode: "nightly",
    player_id: name,
    match_id: "m",
    score: 1,
    ended_at: new Date(time).toISOString(),
  });
  await site.operator.submitAll([scoreAt("owl", midnight - 1), scoreAt("lark", midnight)]);

  // The server's clock cannot be moved, so the page's question is put to it about another time.
  let at = midnight - 1;
  const page = await newPage();
  await page.route("**/v1/modes/nightly", (route) =>
    route.continue({ url: `${route.request().url()}?at=${new Date(at).toISOString()}` }),
  );
  await page.clock.install({ time: midnight - 30_000 });
  await page.goto("/board/?mode=nightly&window=daily");
  await expectTexts(names(page), ["owl"]);

  at = midnight;
  await page.clock.fastForward(35_000);
  await expectTexts(names(page), ["lark"]);
  await expectText(figure(page, "Resets in"), /^23h/);
});

test("hostile names, metadata and options stay text, and fit a phone", async ({ open }) => {
  await site.operator.admin.putMode("hostile", {
    visibility: "public",
    windows: ["all-time"],
    tiers: [{ name: "<b>tier</b>", top: 9 }],
  });
  const markup = HOSTILE_NAMES[0]!;
  await site.operator.submitAll(
    HOSTILE_NAMES.map((name, index) => ({
      mode: "hostile",
      player_id: `<i>/?#%${index}`,
      match_id: "m",
      name,
      score: 9e9 - index,
      metadata: { [markup]: [markup] },
    })),
  );
  const page = await open(`/board/?mode=hostile&title=${encodeURIComponent(markup)}`, PHONE);
  await expectTexts(names(page), HOSTILE_NAMES);
  await names(page).nth(2).click();
  await expectTexts(names(page, "Neighbours"), HOSTILE_NAMES);

  expect(await page.locator("h1").textContent()).toBe(markup);
  expect(await page.locator(".details").first().textContent()).toBe(`${markup}: ${JSON.stringify([markup])}`);
  expect(await page.locator("main :is(img, script, b)").count()).toBe(0);
  expect(await sidewaysScroll(page)).toBe(0);
  const heights = await page.locator(".top li").evaluateAll((rows) => rows.map((row) => row.clientHeight));
  expect(new Set(heights).size).toBe(1);
});

test("a private board needs a token in the fragment", async ({ open }) => {
  await createBoard("secret", 2, { visibility: "private" });
  const { token } = await site.operator.playerToken("p2");
  const page = await open(`/board/?mode=secret&token=${token}`);
  await page.getByText("This board is private").waitFor();

  await page.goto("/board/?mode=secret");
  await page.goto(`/board/?mode=secret#token=${token}&player=p2`);
  await expectText(figure(page, "Rank"), "2 of 2");
  await expectText(connection(page), "Live");
});

test("a board that turns private is taken down, and comes back when it is public again", async ({ open }) => {
  await createBoard("fickle", 2);
  const page = await open("/board/?mode=fickle");
  await expectText(connection(page), "Live");

  await site.operator.admin.putMode("fickle", { visibility: "private" });
  await expectText(connection(page), "Unavailable");
  expect(await names(page).count()).toBe(0);

  await site.operator.admin.putMode("fickle", { visibility: "public" });
  await expectText(connection(page), "Live");
  await expectTexts(names(page), players(1, 2));
});

test("without a WebSocket the board is polled", async ({ newPage }) => {
  await createBoard("polled", 2);
  const page = await newPage();
  await page.routeWebSocket(/\/live/, (socket) => socket.close());
  await page.goto("/board/?mode=polled");
  await expectTexts(names(page), players(1, 2));
  await expectText(connection(page), "Reconnecting");
});

test("a closed board is final, and keeps the place of an erased player", async ({ open }) => {
  await createBoard("ended", 0);
  const { admin } = site.operator;
  await site.operator.submitAll(
    ["gone", "stays"].map((player_id, index) => ({
      mode: "ended",
      player_id,
      match_id: "m",
      score: -index,
    })),
  );
  await admin.waitForJob(await admin.close("ended", "all-time"));
  await admin.waitForJob(await admin.erasePlayer("gone"));

  const page = await open("/board/?mode=ended");
  await expectTexts(names(page), ["Erased player", "stays"]);
  await expectText(connection(page), "Final");
  expect(await page.locator(".top button").allTextContents()).toEqual(["stays"]);
});

test("with no mode it asks for one, and says when there is none such or no server", async ({ open }) => {
  const page = await open("/board/", PHONE);
  await page.route("**/v1/**", (route) => route.abort());
  await page.getByLabel("Mode").fill("missing");
  expect(await sidewaysScroll(page)).toBe(0);
  await page.keyboard.press("Enter");
  await expectMention(page.getByRole("alert"), "The connection to");

  await page.unrouteAll();
  await button(page, "Try again").click();
  await expectMention(page.getByRole("alert"), "No such board");
});

test("another site can frame the embed and the see-through overlay", async ({ open, onTestFinished }) => {
  await createBoard("framed", 6);
  const frame = (view: string) =>
    `<iframe id="${view}" src="${site.server.url}/board/?mode=framed&view=${view}&limit=2&player=p5&theme=dark"></iframe>`;
  const host = createServer((_request, response) =>
    response.setHeader("content-type", "text/html").end(frame("embed") + frame("overlay")),
  );
  await once(host.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void host.close());
  const page = await open(`http://127.0.0.1:${(host.address() as AddressInfo).port}/`);

  for (const [view, background] of [
    ["embed", "rgb(23, 24, 30)"],
    ["overlay", "rgba(0, 0, 0, 0)"],
  ]) {
    const board = page.frameLocator(`#${view}`);
    await expectTexts(names(board), players(1, 2, 5));
    expect(await board.locator("button, input, select").count()).toBe(0);
    await eventually(
      () => board.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor),
      background,
    );
  }
});
