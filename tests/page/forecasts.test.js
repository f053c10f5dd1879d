// The parts of the page that show forecasts, on the demo's board.

/** @import { Alerts, Hashtag, TrackRecord, Trends } from "../../coordinator/src/http/page/messages.js" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLayout, eventually, follow, open, Sandbox } from "./fixture.js";

/**
 * Does something on a paused page, and gives what the page then fetched, once it shows that.
 * @template T
 * @param {Page} page
 * @param {string} path
 * @param {() => Promise<unknown>} action
 * @returns {Promise<T>}
 */
async function fetchedBy(page, path, action) {
  const [response] = await Promise.all([page.waitForResponse((it) => it.url().includes(`/main/${path}`)), action()]);
  return response.json();
}

test("the demo's board", async (t) => {
  const { address } = await new Sandbox(t).start("serve --source demo --data board --http 127.0.0.1:0");
  const page = await open(t, address);
  const rows = page.locator(".trends li");

  await t.test("learns and moves on without a reload", async () => {
    await rows.first().locator(".band").waitFor({ state: "attached" });
    const time = await page.locator("time").innerText();
    await eventually(async () => (await page.locator("time").innerText()) !== time);
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByText("Paused").waitFor();
    await checkLayout(page, "list");
  });

  await t.test("lists each hashtag's chance, counts, state and reasons", async () => {
    await follow(page, "Alerts");
    /** @type {Trends} */
    const { hashtags } = await fetchedBy(page, "trends", () => follow(page, "Rising now"));
    assert.ok(hashtags.length > 3);
    const texts = await rows.allInnerTexts();
    for (const [index, trend] of hashtags.entries()) {
      const state = trend.phase.replace("TREND_PHASE_", "").replace("_", " ");
      const percent = Math.max(1, Math.min(99, Math.round(100 * (trend.probability ?? Number.NaN))));
      const facts = [trend.hashtag, state, trend.drivers, `${trend.posts} posts`, `${percent}%`];
      for (const fact of [...facts, `usually ${Math.round(trend.usual_posts)}`, `to reach ${trend.target}`]) {
        assert.ok(
          texts[index]?.replace(/(\d),/g, "$1").toLowerCase().includes(fact.toLowerCase()),
          `${fact}: ${texts[index]}`,
        );
      }
    }
  });

  await t.test("draws a hashtag's curve", async () => {
    const name = await rows.first().getByRole("link").innerText();
    /** @type {Hashtag} */
    const { curve, posts } = await fetchedBy(page, "hashtags/", () => follow(page, name));
    assert.equal(await page.locator(".tiles dd").first().innerText(), posts.toLocaleString("en"));
    const points = (await page.locator(".past").getAttribute("points")) ?? "";
    const heights = points.split(" ").map((point) => 100 - Number(point.split(",")[1]));
    const scale = Math.max(...curve) / Math.max(...heights);
    assert.deepEqual(
      heights.map((height) => Math.round(height * scale)),
      curve,
    );
    await checkLayout(page, "hashtag");
  });

  await t.test("shows alerts as they are raised", async () => {
    await follow(page, "Alerts");
    await page.getByRole("button", { name: "Resume" }).click();
    const before = await page.locator("tbody tr").first().or(page.locator(".empty")).innerText();
    await eventually(async () => (await page.locator("tbody tr").first().innerText()) !== before);
    /** @type {Alerts} */
    const { alerts } = await (await fetch(`${address}v1/boards/main/alerts`)).json();
    const latest = page.locator("tbody tr", { has: page.getByText(`alert ${alerts[0]?.number}`, { exact: true }) });
    assert.equal(await latest.getByRole("link").innerText(), alerts[0]?.alert.hashtag);
    await checkLayout(page, "alerts");
  });

  await t.test("scores its forecasts", async () => {
    await follow(page, "Track record");
    await page.getByText("Do the chances come true?").waitFor();
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByText("Paused").waitFor();
    await follow(page, "Alerts");
    /** @type {TrackRecord} */
    const record = await fetchedBy(page, "record", () => follow(page, "Track record"));
    assert.deepEqual((await page.locator(".tiles dd").allInnerTexts()).slice(0, 3), [
      record.forecasts.toLocaleString("en"),
      `${record.true_alerts} of ${record.alerts}`,
      `${Math.round(100 * record.coverage)}%`,
    ]);
    await page.getByText("Adopted").first().waitFor();
    await checkLayout(page, "record");
  });
});
