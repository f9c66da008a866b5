import { expect, test } from "vitest";
import { expectTexts, PHONE, sidewaysScroll, useSite } from "./support.ts";

const site = useSite();

test("every route of the OpenAPI document opens, and fits a phone", async () => {
  const page = await site.open("/reference/", PHONE);
  const { paths } = await (await page.request.get("/openapi.json")).json();
  const routes = Object.entries<object>(paths).flatMap(([path, methods]) => Object.keys(methods).map(() => path));
  await expectTexts(page.locator(".endpoint > summary code")).toHaveLength(routes.length);
  expect((await page.locator(".endpoint > summary code").allTextContents()).toSorted()).toEqual(routes.toSorted());

  await page.locator(".endpoint").evaluateAll((rows) => rows.forEach((row) => row.setAttribute("open", "")));
  await expectTexts(page.getByRole("link", { name: "Link" })).toHaveLength(routes.length);
  expect(await sidewaysScroll(page)).toBe(0);
});

test("a link opens its route, with the fields that it needs, and the filter narrows the list", async () => {
  const page = await site.open("/reference/#post_scores");
  await expectTexts(page.locator("#post_scores .signature:has(.required) .field-name")).toEqual([
    "mode",
    "player_id",
    "match_id",
    "score",
  ]);

  await page.getByLabel("Filter routes").fill("delete webhook");
  await expectTexts(page.locator(".endpoint > summary code")).toEqual(["/v1/webhooks/{webhook_id}"]);
});
