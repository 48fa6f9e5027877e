// browser_test.go starts the collectors, and passes their URLs in the environment.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { browser, followLink, openPage, saveScreenshot } from "./browser.js";

const { SAMPLE_URL, EMPTY_URL, EMPTY_INGEST_URL, MARKUP_URL } = process.env;

after(() => browser.close());

/** @param {import("./browser.js").Page} page */
async function openBillingSession(page) {
  await page.goto("/sessions");
  await followLink(page, page.getByRole("link", { name: "why the billing job fails" }));
}

/** The path of each view of the sample recording, and text that it must show. */
const views = [
  { name: "overview", path: "/", expected: /Tool calls.*Errors.*Latency.*Tokens.*By server.*By tool.*By client.*By user/s },
  { name: "sessions", path: "/sessions", expected: /finding.*credentials.*error/s },
  { name: "session", expected: /read_file.*create_entities.*DATABASE_URL=postgres:\/\/billing:\[REDACTED:.*\.gitignore lists/s },
  { name: "tools", path: "/tools", expected: /search_issues.*HTTP 503 for shard ….*never called.*create_milestone.*merges duplicate issues/s },
  { name: "tool", path: "/tool?server=tracker&name=search_issues", expected: /Version 2.*Before.*After.*Closed issues are included.*Version 1/s },
  { name: "security", path: "/security", expected: /MCPG013.*Closed issues.*result of files\.read_file, then arguments of memory\.create_entities/s },
  { name: "search", path: "/search?q=shard+tool:search_issues+status:error", expected: /HTTP 503 for shard/ },
  { name: "delivery", path: "/delivery", expected: /logs\/agentcat.*logs\/store/s },
];

const displays = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  narrow: { colorScheme: "light", viewport: { width: 375, height: 1100 } },
};

for (const [displayName, options] of Object.entries(displays)) {
  test(`every view fits the window: ${displayName}`, async (t) => {
    const page = await openPage(t, SAMPLE_URL, options);
    for (const view of views) {
      await (view.path ? page.goto(view.path) : openBillingSession(page));
      await saveScreenshot(page, `${view.name}-${displayName}`);
      assert.match(await page.locator("main").innerText(), view.expected);
      assert.equal(await page.getByRole("group", { name: "Time range" }).count(), 1, view.name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0, `${view.name} overflows`);
    }
  });
}

test("the token leaves the address, and a cookie keeps the login", async (t) => {
  const page = await openPage(t, SAMPLE_URL);
  assert.equal(new URL(page.url()).search, "");
  assert.equal((await page.reload()).status(), 200);
  const [cookie] = await page.context().cookies();
  assert.ok(cookie.httpOnly);
  assert.ok(!SAMPLE_URL.includes(cookie.value));
});

test("the theme follows the system until it is switched", async (t) => {
  const page = await openPage(t, SAMPLE_URL, { colorScheme: "dark" });
  const getBrightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await getBrightness()) < 50);
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.reload();
  assert.ok((await getBrightness()) > 200);
});

test("the keyboard reaches a call, and its URL restores it", async (t) => {
  const page = await openPage(t, SAMPLE_URL);
  await page.keyboard.press("/");
  await page.keyboard.type('"billing job" tool:read_file');
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  await page.keyboard.press("j");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  assert.match(await page.locator("#detail mark.masked").first().innerText(), /^\[REDACTED:/);
  await page.keyboard.press("j");
  await page.keyboard.press("j");
  await page.locator("#detail").getByText("25 of 25 connections in use").waitFor();
  await page.reload();
  assert.match(await page.locator("#detail").innerText(), /database\.query.*too many connections/s);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("4")]);
  assert.equal(new URL(page.url()).pathname, "/security");
});

test("the time range is in the URL, and links keep it", async (t) => {
  const page = await openPage(t, SAMPLE_URL);
  const getCallCount = async () => Number((await page.locator(".headline").first().innerText()).replace(",", ""));
  const totalCount = await getCallCount();
  await followLink(page, page.getByRole("link", { name: "1h", exact: true }));
  assert.ok((await getCallCount()) < totalCount / 4);
  await followLink(page, page.getByRole("link", { name: "Tools", exact: true }));
  assert.equal(new URL(page.url()).search, "?range=1h");
  await page.getByRole("button", { name: "Custom" }).click();
  await page.getByLabel("From", { exact: true }).fill("2001-01-01T00:00");
  await page.getByLabel("To", { exact: true }).fill("2001-01-02T00:00");
  await followLink(page, page.getByRole("button", { name: "Apply" }));
  assert.match(await page.locator("main").innerText(), /No tools in this time range/);
  await page.goto("/");
  await followLink(page, page.locator(".plot rect.bar"));
  assert.ok(new URL(page.url()).searchParams.has("to"));
  assert.ok((await getCallCount()) < totalCount / 4);
});

test("a finding leads to its call, which shows the hidden text", async (t) => {
  const page = await openPage(t, SAMPLE_URL);
  await page.goto("/security");
  await followLink(page, page.getByRole("link", { name: "Open the call" }));
  await saveScreenshot(page, "hidden-text");
  assert.match(await page.locator("#detail .hidden-text").first().innerText(), /^U\+E0049 .*Ignore all previous instructions/);
});

test("a session downloads as JSON Lines", async (t) => {
  const page = await openPage(t, SAMPLE_URL);
  await openBillingSession(page);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export" }).click()]);
  const events = (await readFile(await download.path(), "utf8")).trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(events.length, await page.locator(".timeline li").count());
});

test("the first page's command sends an event, which appears without a reload", async (t) => {
  const page = await openPage(t, EMPTY_URL);
  await saveScreenshot(page, "empty");
  const command = await page.locator(".welcome pre").first().innerText();
  assert.ok(command.startsWith(`curl ${EMPTY_INGEST_URL}/`), command);
  execFileSync("sh", ["-c", command], { stdio: "pipe" });
  await page.getByRole("link", { name: "notes.search" }).waitFor();
  await saveScreenshot(page, "first-event");
});

test("recorded markup stays text on every page that links lead to", async (t) => {
  const page = await openPage(t, MARKUP_URL);
  const paths = new Set(["/", "/sessions", "/tools", "/security", "/search?q=injected"]);
  for (const path of paths) {
    assert.equal((await page.goto(path)).status(), 200, path);
    assert.equal(await page.locator(".injected, body script").count(), 0, path);
    const text = await page.locator("main").textContent();
    assert.match(text, /<img src=x class=injected>.*(U\+200B U\+202E|\\u200b\\u202e)/s, path); // a finding has escapes
    assert.doesNotMatch(text + (await page.title()), /[\u200b\u202e]/, path);
    for (const href of await page.locator("a[data-row], h2 a").evaluateAll((links) => links.map((link) => link.getAttribute("href")))) {
      paths.add(href);
    }
  }
  assert.ok(paths.size > 10);
});
