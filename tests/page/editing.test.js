// Searching, hiding and outages, on a board whose posts the test pushes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLayout, eventually, follow, open, Sandbox } from "./fixture.js";

const SERVE = "serve --source push --data board --horizon 1h --predict-at 3 --viral-at 20 --stale-after 8s --http";
const MARKUP = "<img/src=x/onerror=alert(1)>";
const LONG = "long".repeat(16);

test("a board that is pushed to", async (t) => {
  const sandbox = new Sandbox(t);
  const { address, kill } = await sandbox.start(`${SERVE} 127.0.0.1:0`);
  const page = await open(t, address);
  let time = 1_750_000_000;
  /** @type {(hashtag: string, authors: number, prefix?: string) => Promise<void>} */
  const push = async (hashtag, authors, prefix = "user") => {
    const post = (/** @type {number} */ index) => ({ time: time++, user: `${prefix}${index}`, hashtags: [hashtag] });
    const body = Array.from({ length: authors }, (_, index) => `${JSON.stringify(post(index))}\n`).join("");
    assert.equal((await fetch(`${address}v1/boards/main/posts`, { method: "POST", body })).status, 200);
  };
  /** @param {string} name */
  const row = (name) => page.locator(".trends li", { has: page.getByRole("link", { name, exact: true }) });
  /** @param {string} name */
  const button = (name) => page.getByRole("button", { name, exact: true });
  const focused = () => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);

  await t.test("says why it is empty", async () => {
    await page.getByText("No hashtag has had 3 posts in the last hour.").waitFor();
    await checkLayout(page, "empty");
  });

  await t.test("shows any hashtag as text", async () => {
    for (const hashtag of [MARKUP, LONG, "שלום", "a/b?c&d%", "kites"]) await push(hashtag, 6);
    await push("kitesurf", 1);
    await row("#kites").waitFor();
    await checkLayout(page, "odd-hashtags");
    for (const hashtag of [MARKUP, LONG, "שלום", "a/b?c&d%"]) {
      await follow(page, `#${hashtag}`);
      assert.equal(await page.locator("img").count(), 0);
      await checkLayout(page, "odd-hashtag");
      await page.goBack();
    }
  });

  await t.test("searches from the keyboard", async () => {
    await row("#kites").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("KITE");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Search" }).waitFor();
    assert.deepEqual(await page.locator("tbody th").allInnerTexts(), ["#kites", "#kitesurf"]);
    await checkLayout(page, "search");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByText("It has too few posts for a forecast.").waitFor();
    await page.goto(`${address}#/hashtag?tag=unheard`);
    await page.getByRole("heading", { name: "Not found" }).waitFor();
  });

  await t.test("keeps the focus on a row that moves, and hides and undoes from the keyboard", async () => {
    await follow(page, "Rising now");
    await row("#שלום").getByRole("link").focus();
    await push("שלום", 12, "other");
    await page.locator(".trends li:first-child", { hasText: "#שלום" }).waitFor();
    await page.keyboard.press("Tab");
    assert.equal(await focused(), "Hide #שלום");
    await page.keyboard.press("Enter");
    await row("#שלום").waitFor({ state: "detached" });
    await eventually(async () => (await focused()) === "Undo");
    await checkLayout(page, "undo");
    await page.keyboard.press("Enter");
    await row("#שלום").waitFor();
  });

  await t.test("hides a hashtag and an account", async () => {
    await follow(page, "#kites");
    await button("Hide #kites").click();
    await button("Unhide #kites").waitFor();
    await follow(page, "Hidden");
    await page.getByLabel("The account to hide").fill("spammer0");
    await button("Hide account").click();
    await button("Unhide spammer0").waitFor();
    await page.getByLabel("The hashtag to hide").fill("#Spam");
    await page.keyboard.press("Enter");
    await button("Unhide #spam").waitFor();
    await checkLayout(page, "hidden");
    await push("boats", 5, "spammer");
    await follow(page, "Rising now");
    await row("#boats").getByText("4 posts").waitFor();
    assert.equal(await row("#kites").count(), 0);
  });

  await t.test("says that it is stale", async () => {
    await page.getByRole("alert").getByText("This board is stale").waitFor();
    await checkLayout(page, "stale");
  });

  await t.test("outlasts a restart, with what was hidden", async () => {
    await kill();
    await page.getByRole("alert").getByText("This page is not being updated").waitFor();
    assert.equal(await row("#boats").count(), 1);
    await checkLayout(page, "offline");
    await sandbox.start(`${SERVE} ${new URL(address).host}`);
    await page.getByText("Offline").waitFor({ state: "detached" });
    await follow(page, "Hidden");
    assert.deepEqual(await page.locator(".names bdi").allInnerTexts(), ["#kites", "#spam", "spammer0"]);
    await button("Unhide spammer0").click();
    await page.getByText("No account is hidden.").waitFor();
    await button("Unhide #kites").click();
    await follow(page, "Rising now");
    await row("#kites").waitFor();
  });

  await t.test("shows more of a long list", async () => {
    for (let number = 0; number < 30; number++) await push(`tag${number}`, 3);
    await page.getByRole("link", { name: "Show more" }).click();
    await page.locator(".trends li").nth(35).waitFor();
  });
});
