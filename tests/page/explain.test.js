// The page and the GraphML that `groundswell explain` writes.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { checkLayout, open, Sandbox } from "./fixture.js";

const MARKUP = "</title><img src=x onerror=alert(1)>&amp;]]>";
const LONG = "w".repeat(200);
const ADOPTERS = 20_000;

test("an explanation of a large hashtag with awkward names", async (t) => {
  const sandbox = new Sandbox(t);
  /** @param {number} rank */
  const name = (rank) => [MARKUP, LONG, "bell\u0007s"][rank] ?? `user${rank}`;
  const posts = Array.from({ length: ADOPTERS }, (_, rank) => {
    const original = rank ? name(Math.floor(Math.sqrt(rank) / 10)) : "";
    return `${1_700_000_000 + rank},${name(rank)},<b>${LONG},${original}\n`;
  });
  writeFileSync(join(sandbox.folder, "posts.csv"), `time,user,hashtags,repost_of\n${posts.join("")}`);
  writeFileSync(join(sandbox.folder, "users.csv"), `user,geography\nuser3,${MARKUP}\nuser4,${LONG}\n`);
  sandbox.run(`explain <b>${LONG} --posts posts.csv --users users.csv --out out`);
  const page = await open(t, pathToFileURL(join(sandbox.folder, "out/explain.html")).href);

  await t.test("fits a phone, and draws a sample", async () => {
    await checkLayout(page, "explain");
    const dots = await page.locator(".exposures circle").count();
    assert.ok(dots > 300 && dots <= 450, `${dots} dots`);
  });

  await t.test("shows names as text", async () => {
    assert.equal(await page.locator("h1").innerText(), `How did #<b>${LONG} spread?`);
    assert.equal(await page.getByRole("rowheader", { name: MARKUP, exact: true }).count(), 2);
    assert.equal(await page.locator("img").count(), 0);
  });

  await t.test("has every adopter in well-formed GraphML", async () => {
    const graphml = readFileSync(join(sandbox.folder, "out/adopters.graphml"), "utf8");
    const labels = await page.evaluate((text) => {
      const graph = new DOMParser().parseFromString(text, "application/xml");
      return [...graph.querySelectorAll("data[key=label]")].map((label) => label.textContent);
    }, graphml);
    assert.equal(labels.length, ADOPTERS);
    assert.deepEqual(labels.slice(0, 3), [MARKUP, LONG, "bell\ufffds"]);
  });
});
