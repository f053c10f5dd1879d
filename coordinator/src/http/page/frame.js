// What surrounds every view: the navigation, the search box, the warnings and the board's totals.

/** @import { Board, Session } from "./messages.js" */
import { html } from "./dom.js";
import { counted, fullMoment, moment, sentence } from "./format.js";
import { badge, withInput } from "./parts.js";
import { href } from "./route.js";

const TABS = { trends: "Rising now", alerts: "Alerts", record: "Track record", hidden: "Hidden" };

/**
 * @typedef {object} Frame
 * @property {string} view
 * @property {Session} [session]
 * @property {Board[]} boards
 * @property {Board} [board]
 * @property {boolean} isPaused
 * @property {string} [problem] why the page could not be updated
 * @property {() => void} togglePause
 * @property {() => void} signOut
 */

/** @param {Frame} frame */
function liveness({ board, isPaused, problem }) {
  if (problem) return { words: "Offline", colour: "red" };
  if (isPaused) return { words: "Paused", colour: "grey" };
  return board?.stale ? { words: "Stale", colour: "amber" } : { words: "Live", colour: "teal" };
}

/** @param {Board} board */
function searchBox(board) {
  const onsubmit = withInput((text) => location.assign(href("search", board, { text })));
  const label = "Search hashtags";
  const attributes = {
    id: "search",
    type: "search",
    placeholder: label,
    "aria-label": label,
    "aria-keyshortcuts": "/",
  };
  return html(
    "form",
    { role: "search", onsubmit },
    html("input", { ...attributes, required: true, autocapitalize: "none" }),
  );
}

/** @param {Frame} frame */
export function header(frame) {
  const { view, session, boards, board } = frame;
  /** @type {(address: string, words: string, isCurrent: boolean) => HTMLElement} */
  const tab = (address, words, isCurrent) => html("a", { href: address, "aria-current": isCurrent && "page" }, words);
  const status = html(
    "div",
    { class: "status" },
    badge(liveness(frame)),
    board?.as_of && html("time", { datetime: board.as_of }, fullMoment(board.as_of)),
    html("button", { type: "button", onclick: frame.togglePause }, frame.isPaused ? "Resume" : "Pause"),
    session?.needs_token && html("button", { type: "button", onclick: frame.signOut }, "Sign out"),
  );
  const boardTabs = boards.map((it) => tab(href("trends", it), it.name, it === board));
  const tabs = [
    board && Object.entries(TABS).map(([name, words]) => tab(href(name, board), words, name === view)),
    session?.role !== "viewer" && tab(href("cluster", board), "Cluster", view === "cluster"),
  ];
  return [
    html(
      "div",
      { class: "bar" },
      html("p", { class: "topic" }, "Groundswell", board && ` · ${board.name}`),
      session && status,
    ),
    boards.length > 1 && html("nav", { class: "boards", "aria-label": "Boards", "data-key": "boards" }, boardTabs),
    session &&
      html("div", { class: "bar tabs" }, html("nav", { "aria-label": "Sections" }, tabs), board && searchBox(board)),
  ];
}

/** @param {Frame} frame */
export function warnings({ board, problem }) {
  const silence = board?.last_receive_time ? `since ${moment(board.last_receive_time)}` : "yet";
  const texts = [
    problem && `This page is not being updated: ${problem}. It keeps trying.`,
    !problem && board?.stale && `This board is stale: no posts have come ${silence}.`,
  ];
  return texts.map((text) => text && html("p", { class: "warning" }, text));
}

/** @param {Frame} frame */
export function footer({ board }) {
  if (!board) return [];
  const { counts, notices, webhooks } = board;
  const skipped = counts.skipped_records ? `, ${counted(counts.skipped_records, "bad record")} skipped` : "";
  const lines = [
    `Source: ${board.source} (${board.source_state}). ${counted(counts.posts, "post")} counted${skipped}.`,
    board.model_time && ` The model dates from ${moment(board.model_time)}.`,
    board.graph &&
      ` The follower graph has ${counted(board.graph.users, "user")} and ${counted(board.graph.edges, "follow")}.`,
  ];
  const problems = [
    ...webhooks.filter((it) => it.problem).map((it) => `The webhook at ${it.host} is failing: ${it.problem}`),
    ...notices.slice(0, 5).map((it) => `${moment(it.time)}: ${sentence(it.text)}`),
  ];
  return [
    html("p", {}, lines),
    problems.length > 0 &&
      html(
        "ul",
        {},
        problems.map((text) => html("li", {}, text)),
      ),
  ];
}
