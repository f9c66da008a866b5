import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { beforeAll, expect, onTestFinished } from "vitest";
import { EVENTUALLY, useServer } from "../node/support.ts";

export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: "dark" } as const;

/** Each would run, load something, or break the layout, were it taken as more than text. */
export const HOSTILE_NAMES = [
  '<img src=x onerror="document.title=1">',
  "</ol><script>document.title=1</script>",
  "\u202Eevil&amp;",
  "W".repeat(256),
  `Z${"\u0351\u036B".repeat(60)}`,
];

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("The browser tests need chromium on PATH, or its path in CHROMIUM.");
  return found;
}

/** The real server and a browser for one test file. */
export function useSite() {
  const context = useServer();
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
    return () => browser.close();
  });

  /** A page with storage of its own. An uncaught error or a breach of the content security policy fails the test. */
  async function newPage(options: BrowserContextOptions = {}) {
    const page = await browser.newPage({ baseURL: context.server.url, locale: "en-US", timezoneId: "UTC", ...options });
    page.setDefaultTimeout(EVENTUALLY.timeout);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  }

  async function open(path: string, options?: BrowserContextOptions) {
    const page = await newPage(options);
    await page.goto(path);
    return page;
  }

  return Object.assign(context, { newPage, open });
}

export function expectTexts(locator: Locator) {
  return expect.poll(() => locator.allTextContents(), EVENTUALLY);
}

export function expectText(locator: Locator) {
  return expect.poll(() => locator.textContent(), EVENTUALLY);
}

export function expectFocus(locator: Locator) {
  return expect.poll(() => locator.evaluate((element) => element === document.activeElement), EVENTUALLY).toBe(true);
}

export function button(within: Page | Locator, name: string) {
  return within.getByRole("button", { name, exact: true });
}

/** The value beside a label such as "Players". */
export function figure(page: Page, label: string) {
  return page.locator(`dt:text-is("${label}") + dd`);
}

export function sidewaysScroll(page: Page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}
