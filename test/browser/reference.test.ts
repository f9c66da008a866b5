import { expect } from "vitest";
import { expectCount, expectTexts, PHONE, sidewaysScroll, useSite } from "./support.ts";

const { test } = useSite();

test("every route of the OpenAPI document opens, and fits a phone", async ({ open }) => {
  const page = await open("/reference/", PHONE);
  const { paths } = await (await page.request.get("/openapi.json")).json();
  const routes = Object.entries<object>(paths).flatMap(([path, methods]) => Object.keys(methods).map(() => path));
  await expectCount(page.locator(".endpoint > summary code"), routes.length);
  expect((await page.locator(".endpoint > summary code").allTextContents()).toSorted()).toEqual(routes.toSorted());

  await page.locator(".endpoint").evaluateAll((rows) => rows.forEach((row) => row.setAttribute("open", "")));
  await expectCount(page.getByRole("link", { name: "Link" }), routes.length);
  expect(await sidewaysScroll(page)).toBe(0);
});

test("a link opens its route, with the fields that it needs, and the filter narrows the list", async ({ open }) => {
  const page = await open("/reference/#post_scores");
  await expectTexts(page.locator("#post_scores .signature:has(.required) .field-name"), [
    "mode",
    "player_id",
    "match_id",
    "score",
  ]);

  await page.getByLabel("Filter routes").fill("delete webhook");
  await expectTexts(page.locator(".endpoint > summary code"), ["/v1/webhooks/{webhook_id}"]);
});
