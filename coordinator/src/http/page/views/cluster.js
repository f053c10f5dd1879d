// The cluster: its boards, workers, graphs and jobs.

/** @import { Board, Job, Status } from "../messages.js" */
/** @import { Content } from "../view.js" */
import { call } from "../api.js";
import { html } from "../dom.js";
import { bytes, count, counted, moment } from "../format.js";
import { badge, heading, section, table } from "../parts.js";
import { href } from "../route.js";

/** @type {Record<string, {words: string, colour: string}>} */
const JOB_STATES = {
  JOB_STATE_RUNNING: { words: "Running", colour: "blue" },
  JOB_STATE_SUCCEEDED: { words: "Succeeded", colour: "teal" },
  JOB_STATE_FAILED: { words: "Failed", colour: "red" },
  JOB_STATE_CANCELLED: { words: "Cancelled", colour: "grey" },
};

/** @type {(isWell: boolean, well: string, unwell: string) => HTMLElement} */
const health = (isWell, well, unwell) =>
  badge(isWell ? { words: well, colour: "teal" } : { words: unwell, colour: "red" });

/** @param {Job} job */
const jobDetail = (job) =>
  [job.id, job.failure?.message || job.waiting_for || job.progress?.step].filter(Boolean).join(": ");

/** @type {(boards: Board[]) => Promise<Content>} */
export async function cluster(boards) {
  /** @type {Status} */
  const status = await call("status");
  const boardTable = table(
    boards,
    (it) => it.name,
    [
      ["Name", (it) => [html("a", { href: href("trends", it) }, it.name), html("small", {}, it.source)]],
      ["Posts", (it) => count(it.counts.posts)],
      ["Alerts", (it) => count(it.counts.alerts)],
      ["Memory", (it) => bytes(it.memory_bytes), "wide"],
      ["Disk", (it) => bytes(it.disk_bytes), "wide"],
      ["State", (it) => health(!it.stale, "Live", "Stale")],
    ],
    "No board is running. Add one with groundswell serve --coordinator.",
  );
  const workers = table(
    status.workers,
    (it) => it.address,
    [
      ["Address", (it) => [it.address, html("small", {}, it.problem)]],
      ["Shards", (it) => count(it.shards)],
      ["Stored", (it) => bytes(it.stored_bytes)],
      ["State", (it) => health(it.up, "Up", "Down")],
    ],
    "There is no worker. Only a follower graph needs any.",
  );
  const graphs = table(
    status.graphs,
    (it) => it.name,
    [
      ["Name", (it) => it.name],
      ["Users", (it) => count(it.users)],
      ["Follows", (it) => count(it.edges)],
      ["Copies", (it) => count(it.copies), "wide"],
      ["State", (it) => health(it.usable, "Usable", "Unusable")],
    ],
    "No follower graph is loaded.",
  );
  const jobs = table(
    status.jobs,
    (it) => it.id,
    [
      ["Job", (it) => [it.kind, html("small", {}, jobDetail(it))]],
      ["Submitted", (it) => moment(it.submit_time)],
      ["State", (it) => badge(JOB_STATES[it.state] ?? { words: "Queued", colour: "amber" })],
    ],
    "No job has been submitted.",
  );
  const lead = `Groundswell ${status.version}, with ${bytes(status.free_bytes)} of free disk and ${counted(status.queued_jobs, "job")} waiting.`;
  return {
    title: "Cluster",
    body: [
      heading("Cluster", lead),
      section("Boards", boardTable),
      section("Workers", workers),
      section("Graphs", graphs),
      section("Jobs", jobs),
    ],
  };
}
