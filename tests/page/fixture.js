// Real Groundswell processes, and a headless Chromium to look at them.
//
// GROUNDSWELL names the binary, and CHROMIUM the browser. With SCREENSHOTS set to a folder, each part of the page
// is saved there at both widths.

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.GROUNDSWELL ?? "target/debug/groundswell");

/** Only a hang takes this long, however busy the machine is. */
const PATIENCE_MS = 300_000;

const SCREENS = { phone: { width: 375, height: 740 }, desktop: { width: 1100, height: 900 } };

/** A folder that commands run in. It and its processes end with the test. */
export class Sandbox {
  folder = mkdtempSync(join(tmpdir(), "groundswell-page-"));
  /** @type {(() => Promise<void>)[]} */
  #kills = [];

  /** @param {TestContext} test */
  constructor(test) {
    test.after(async () => {
      await Promise.all(this.#kills.map((kill) => kill()));
      rmSync(this.folder, { recursive: true });
    });
  }

  /** @param {string} command its words, with spaces between them */
  run(command) {
    return execFileSync(BINARY, command.split(" "), { cwd: this.folder, env: {}, encoding: "utf8", stdio: "pipe" });
  }

  /**
   * Starts a server, and waits until its output matches a pattern, whose first group is its address.
   * @param {string} command
   */
  async start(command, pattern = /is at (http\S+)\s/) {
    const child = spawn(BINARY, command.split(" "), { cwd: this.folder, env: {} });
    const ended = once(child, "exit");
    const kill = async () => {
      child.kill("SIGKILL");
      await ended;
    };
    this.#kills.push(kill);
    let output = "";
    /** @type {string} */
    const address = await new Promise((found, failed) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (data) => {
          output += data;
          const match = pattern.exec(output)?.[1];
          if (match) found(match);
        });
      }
      ended.then(() => failed(new Error(`${command} ended:\n${output}`)));
    });
    return { address, kill, output: () => output };
  }
}

/**
 * Opens a page. The test fails on a script's error, a breach of the content policy, or a request to another site.
 * @param {TestContext} test
 * @param {string} address
 */
export async function open(test, address) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: SCREENS.desktop, timezoneId: "UTC" });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(`${error.stack}`));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) => reportError(new Error(event.violatedDirective)));
  });
  test.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/**
 * Checks that the page fits a phone and a desktop and shows no missing value.
 * @param {Page} page
 * @param {string} name
 */
export async function checkLayout(page, name) {
  for (const [screen, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${screen}.png`), fullPage: true });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), size.width, `${name} on a ${screen}`);
  }
  assert.doesNotMatch(await page.locator("body").innerHTML(), /undefined|NaN|Infinity|\[object/);
}

/**
 * Follows a link, and waits for the heading of the part that it leads to.
 * @param {Page} page
 * @param {string} name
 */
export async function follow(page, name, heading = name) {
  await page.getByRole("link", { name, exact: true }).first().click();
  await page.getByRole("heading", { level: 1, name: heading, exact: true }).waitFor();
}

/**
 * Waits until `look` finds something.
 * @template T
 * @param {() => Promise<T | false | undefined>} look
 * @returns {Promise<T>}
 */
export async function eventually(look) {
  for (const began = Date.now(); Date.now() - began < PATIENCE_MS; ) {
    const found = await look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`gave up waiting for ${look}`);
}
