import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium, startDashboard } from "../../bench/dashboard/browser.js";

const PATIENCE_MS = 60_000;

/** Serves the project's dashboard to Chromium. A page that errs or asks elsewhere fails its test. */
export function useDashboard(project) {
  const mishaps = [];
  const viewer = {
    /** In a new profile, with no token. */
    async blank() {
      const page = await viewer.browser.newPage({ viewport: { width: 1280, height: 900 } });
      page.setDefaultTimeout(PATIENCE_MS);
      return page;
    },
    async open(path = "/") {
      const { origin, token } = viewer.served;
      const page = await viewer.blank();
      page.on("pageerror", (error) => mishaps.push(error.message));
      page.on("console", (entry) => entry.type() === "error" && mishaps.push(entry.text()));
      page.on("request", (request) => {
        const url = request.url();
        if (!url.startsWith(`${origin}/`) && !url.startsWith("file:")) mishaps.push(url);
      });
      await page.goto(`${origin}${path}#token=${token}`);
      return page;
    },
  };
  beforeAll(async () => {
    viewer.served = await startDashboard(project.environment);
    viewer.browser = await launchChromium();
  });
  afterEach(async () => {
    const found = mishaps.splice(0);
    await Promise.all(viewer.browser.contexts().map((context) => context.close()));
    expect(found).toEqual([]);
  });
  afterAll(async () => {
    await viewer.browser?.close();
    await viewer.served?.stop();
    await project.dispose();
  });
  return viewer;
}

/** Waits until the page, or a part of it, shows the text. */
export function shows(part, text) {
  const locator = part.goto ? part.locator("main") : part;
  return expect
    .poll(() => locator.innerText(), { timeout: PATIENCE_MS, interval: 100 })
    [typeof text === "string" ? "toContain" : "toMatch"](text);
}

export const link = (part, name) => part.getByRole("link", { name }).first();
export const button = (part, name) => part.getByRole("button", { name, exact: true }).first();
export const tab = (page, name) => link(page.getByRole("navigation", { name: "Views" }), name);

/** Saves the report with the page's own button, and opens the file. */
export async function openReport(page, path) {
  const download = page.waitForEvent("download");
  await button(page, "↓ Report").click();
  await (await download).saveAs(path);
  await page.goto(`file://${path}`);
}
