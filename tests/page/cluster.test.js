// Signing in, and the cluster's part of the page, on a coordinator with a worker, a graph and two boards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLayout, eventually, follow, open, Sandbox } from "./fixture.js";

const ADMIN = "the-token-of-the-admin";
const VIEWER = "the-token-of-a-viewer";
const LISTENING = /"listening".*?"address":"([^"]+)"/;

test("a cluster with tokens", async (t) => {
  const sandbox = new Sandbox(t);
  const server = "--listen 127.0.0.1:0 --log-format json";
  const worker = await sandbox.start(`worker --data worker ${server}`, LISTENING);
  const tokens = `--token the-token-of-a-client --admin-token ${ADMIN} --viewer-token ${VIEWER}`;
  const coordinator = await sandbox.start(
    `coordinator --data coordinator --workers ${worker.address} --replicas 1 --http 127.0.0.1:0 ${server} ${tokens}`,
    LISTENING,
  );
  const asAdmin = `--coordinator ${coordinator.address} --token ${ADMIN}`;
  sandbox.run("synth --size tiny --out .");
  sandbox.run(`graph load friends --follows follows.csv ${asAdmin}`);
  const board = "--source push --memory 512MiB --horizon 1h --predict-at 3 --viral-at 20";
  for (const name of ["north", "south"]) {
    sandbox.run(`serve --name ${name} ${board} ${asAdmin}`);
  }
  const address = await eventually(async () => /http:\/\/127\.0\.0\.1:\d+\//.exec(coordinator.output())?.[0]);
  const body = `time,user,hashtags\n${[1, 2, 3, 4, 5, 6].map((it) => `${1_750_000_000 + it},${it},snow\n`).join("")}`;
  const headers = { authorization: `Bearer ${ADMIN}` };
  assert.equal((await fetch(`${address}v1/boards/south/posts`, { method: "POST", headers, body })).status, 200);
  const page = await open(t, address);
  /** @param {string} token */
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };

  await t.test("refuses a wrong token", async () => {
    await signIn("a-token-that-is-wrong");
    await page.getByText("The token is missing or wrong.").waitFor();
    await checkLayout(page, "sign-in");
  });

  await t.test("lets a viewer read each board and change nothing", async () => {
    await signIn(VIEWER);
    await follow(page, "south", "Rising now");
    await page.getByRole("link", { name: "#snow" }).waitFor();
    assert.equal(await page.locator("main button").count(), 0);
    assert.equal(await page.getByRole("link", { name: "Cluster" }).count(), 0);
    await checkLayout(page, "viewer");
    await follow(page, "Hidden");
    assert.equal(await page.locator("main input").count(), 0);
    await page.reload();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    assert.doesNotMatch(await page.content(), /south/);
  });

  await t.test("shows the admin the boards, workers, graphs and jobs", async () => {
    await signIn(ADMIN);
    await follow(page, "Cluster");
    /** @param {string} name */
    const rows = (name) => page.locator("section", { has: page.getByRole("heading", { name }) }).locator("tbody tr");
    assert.deepEqual(await rows("Boards").getByRole("link").allInnerTexts(), ["north", "south"]);
    assert.match(await rows("Graphs").innerText(), /friends\s+1,000\s.*Usable/s);
    assert.equal(await rows("Jobs").filter({ hasText: "Running" }).count(), 2);
    assert.equal(await rows("Jobs").filter({ hasText: "Succeeded" }).count(), 1);
    await rows("Workers").filter({ hasText: worker.address }).getByText("Up", { exact: true }).waitFor();
    await checkLayout(page, "cluster");
    await worker.kill();
    await rows("Workers").getByText("Down", { exact: true }).waitFor();
  });
});
