import assert from "node:assert/strict";
import { join } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  chromiumSandbox: process.getuid?.() !== 0, // Chromium's sandbox does not start as root
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

/**
 * Opens loginURL in a new profile. The test fails if the page reports an error, such as a violation of its
 * Content-Security-Policy, or requests anything from another origin.
 * @param {import("node:test").TestContext} t
 * @param {string} loginURL
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @returns {Promise<Page>}
 */
export async function openPage(t, loginURL, options) {
  const baseURL = new URL(loginURL).origin;
  const context = await browser.newContext({ baseURL, viewport: { width: 1360, height: 860 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(`${baseURL}/`) || problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(loginURL);
  return page;
}

/**
 * Saves a picture of the page in $SCREENSHOTS, if that is set.
 * @param {Page} page
 * @param {string} name
 */
export async function saveScreenshot(page, name) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}

/**
 * Clicks a link, and waits for its page to load.
 * @param {Page} page
 * @param {import("playwright-core").Locator} link
 */
export async function followLink(page, link) {
  await Promise.all([page.waitForEvent("load"), link.first().click()]);
}
