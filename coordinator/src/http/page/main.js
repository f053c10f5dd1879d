// Draws the view that the address names, and draws it again every two seconds.

/** @import { Child } from "./dom.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Board, Session } from "./messages.js" */
/** @import { Content, Subject, View } from "./view.js" */
import { ApiError, boardPath, call } from "./api.js";
import { html, show } from "./dom.js";
import { sentence } from "./format.js";
import { footer, header, warnings } from "./frame.js";
import { heading, nameOf } from "./parts.js";
import { currentRoute } from "./route.js";
import { alerts } from "./views/alerts.js";
import { cluster } from "./views/cluster.js";
import { hashtag } from "./views/hashtag.js";
import { hidden } from "./views/hidden.js";
import { record } from "./views/record.js";
import { search } from "./views/search.js";
import { signIn } from "./views/sign-in.js";
import { trends } from "./views/trends.js";

const REFRESH_MS = 2000;

/** @type {Map<string, View>} */
const VIEWS = new Map(Object.entries({ trends, hashtag, search, alerts, record, hidden }));

/** @type {Frame} */
let frame = { view: "", boards: [], isPaused: false, togglePause, signOut };

/** Counts the refreshes, so that a slow one cannot overwrite a later one. */
let latestRefresh = 0;

function togglePause() {
  frame.isPaused = !frame.isPaused;
  refresh();
}

function signOut() {
  change("session", "DELETE");
}

/** @param {Child[]} content */
function say(...content) {
  const close = html("button", { type: "button", "data-key": "close", onclick: () => show("message") }, "Close");
  show("message", html("div", {}, ...content, close));
}

/**
 * Makes a call that changes something, shows its effect or its failure, and tells whether it succeeded.
 * @type {(path: string, method: string, body?: object) => Promise<boolean>}
 */
async function change(path, method, body) {
  try {
    await call(path, method, body);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    say(html("p", {}, sentence(error.message)));
    return false;
  }
  show("message");
  await refresh();
  return true;
}

/** @type {(board: Board, subject: Subject, hidden: boolean) => Promise<boolean>} */
async function setHidden(board, subject, hidden) {
  if (!(await change(boardPath(board, "hidden"), "POST", { ...subject, hidden }))) return false;
  const undo = html(
    "button",
    { type: "button", id: "undo", onclick: () => setHidden(board, subject, !hidden) },
    "Undo",
  );
  say(html("p", {}, html("bdi", {}, nameOf(subject)), hidden ? " is hidden." : " is shown again."), undo);
  // The button that was pressed may have gone with its row.
  if (document.activeElement === document.body) document.getElementById("undo")?.focus();
  return true;
}

/** @type {(title: string, text: string) => Content} */
const notice = (title, text) => ({ title, body: heading(title, text) });

/**
 * Fetches and draws the current view, and notes in `next` what the frame needs.
 * @param {Frame} next
 * @returns {Promise<Content>}
 */
async function load(next) {
  const { name, query } = currentRoute();
  next.view = name;
  /** @type {[Session, {boards: Board[]}]} */
  const [session, { boards }] = await Promise.all([call("session"), call("boards")]);
  const board = query.has("board") ? boards.find((it) => it.name === query.get("board")) : boards[0];
  Object.assign(next, { session, boards, board });
  if (name === "cluster") return cluster(boards);
  const view = VIEWS.get(name);
  if (!view) return notice("Not found", "There is no such page.");
  if (!board)
    return notice("No board", query.has("board") ? "No board of that name is running." : "No board is running.");
  return view({ board, query, setHidden: session.role === "viewer" ? undefined : setHidden.bind(null, board) });
}

/**
 * What to show in place of a view that failed. While the server is away, the last view stays.
 * @type {(error: unknown, next: Frame) => Content | undefined}
 */
function explain(error, next) {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 401) {
    Object.assign(next, { session: undefined, boards: [], board: undefined });
    return signIn((token) => change("session", "POST", { token }));
  }
  if (error.status >= 400 && error.status < 500) {
    return notice(error.status === 404 ? "Not found" : "Not available", sentence(error.message));
  }
  next.problem = error.message;
  return undefined;
}

async function refresh() {
  const number = ++latestRefresh;
  const next = { ...frame, problem: undefined };
  const content = await load(next).catch((error) => explain(error, next));
  if (number !== latestRefresh) return;
  frame = next;
  show("header", header(frame));
  show("warnings", warnings(frame));
  show("footer", footer(frame));
  if (!content) return;
  document.title = `${content.title} · Groundswell`;
  show("main", html("div", { "data-key": content.title }, content.body));
}

addEventListener("hashchange", async () => {
  await refresh();
  // A longer list is the same page, so its reader keeps their place.
  if (currentRoute().query.has("limit")) return;
  scrollTo(0, 0);
  document.getElementById("main")?.focus({ preventScroll: true });
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") show("message");
  if (event.key !== "/" || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

for (;;) {
  if (latestRefresh === 0 || !(frame.isPaused || document.hidden)) await refresh().catch(reportError);
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}
