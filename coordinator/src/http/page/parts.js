// The pieces that several views share.

/** @import { Child } from "./dom.js" */
/** @import { Board, PastForecast, Trend } from "./messages.js" */
/** @import { Context, Subject } from "./view.js" */
import { html } from "./dom.js";
import { chance, count, interval, moment } from "./format.js";
import { href } from "./route.js";

/** @type {Record<string, {words: string, colour: string}>} */
const PHASES = {
  TREND_PHASE_RISING: { words: "Rising", colour: "red" },
  TREND_PHASE_TAKEN_OFF: { words: "Taken off", colour: "teal" },
  TREND_PHASE_FADING: { words: "Fading", colour: "grey" },
};

/** @param {Trend} [trend] */
export const phase = (trend) => PHASES[trend?.phase ?? ""] ?? { words: "Steady", colour: "blue" };

/** @param {{words: string, colour: string}} state */
export const badge = ({ words, colour }) => html("span", { class: `badge ${colour}` }, html("span", {}, words));

export const HIDDEN = { words: "Hidden", colour: "grey" };

/** @type {(board: Board, hashtag: string) => HTMLElement} */
export const hashtagLink = (board, hashtag) =>
  html("a", { class: "hashtag", href: href("hashtag", board, { tag: hashtag }) }, html("bdi", {}, hashtag));

/** @param {Subject} subject */
export const nameOf = (subject) => ("hashtag" in subject ? subject.hashtag : subject.account);

/**
 * A button that hides something or shows it again. A viewer gets none.
 * @param {Context} context
 * @param {Subject} subject
 * @param {boolean} isHidden
 */
export function hideButton({ setHidden }, subject, isHidden) {
  const verb = isHidden ? "Unhide" : "Hide";
  const attributes = { type: "button", "aria-label": `${verb} ${nameOf(subject)}` };
  return setHidden && html("button", { ...attributes, onclick: () => setHidden(subject, !isHidden) }, verb);
}

/**
 * A form's handler, which is given the text of the form's input.
 * @param {(text: string, form: HTMLFormElement) => unknown} handle
 * @returns {(event: Event) => void}
 */
export const withInput = (handle) => (event) => {
  event.preventDefault();
  const form = event.currentTarget;
  if (form instanceof HTMLFormElement) handle(form.querySelector("input")?.value.trim() ?? "", form);
};

/** @type {(title: Child, lead?: Child) => HTMLElement[]} */
export const heading = (title, lead) => [html("h1", {}, title), html("p", { class: "lead" }, lead)];

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const section = (title, ...content) => html("section", { "data-key": title }, html("h2", {}, title), ...content);

/** @param {string} text */
export const empty = (text) => html("p", { class: "empty" }, text);

/** @param {[value: string, label: string][]} figures */
export const tiles = (figures) =>
  html(
    "dl",
    { class: "tiles" },
    figures.map(([value, label]) => html("div", {}, html("dt", {}, label), html("dd", {}, value))),
  );

/**
 * A table, or some words if it has no rows. Its first column names the rows.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string} key
 * @param {[title: string, cell: (row: Row) => Child, classes?: string][]} columns
 * @param {string} ifEmpty
 */
export function table(rows, key, columns, ifEmpty) {
  if (rows.length === 0) return empty(ifEmpty);
  const titles = columns.map(([title, , classes]) => html("th", { scope: "col", class: classes }, title));
  /** @param {Row} row */
  const cells = (row) =>
    columns.map(([, cell, classes], index) =>
      index ? html("td", { class: classes }, cell(row)) : html("th", { scope: "row", class: "name" }, cell(row)),
    );
  const body = rows.map((row) => html("tr", { "data-key": key(row) }, cells(row)));
  return html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, body));
}

/** @param {PastForecast} forecast */
function outcome({ outcome, target }) {
  if (outcome === undefined) return html("small", {}, "not yet known");
  const verdict = outcome >= target ? html("small", { class: "teal" }, "took off") : html("small", {}, "fell short");
  return [count(outcome), verdict];
}

/**
 * @param {PastForecast[]} forecasts
 * @param {string} ifEmpty
 * @param {Board} [board] if the rows are to name their hashtags
 */
export const forecastTable = (forecasts, ifEmpty, board) =>
  table(
    forecasts,
    (it) => `${it.hashtag} ${it.time}`,
    [
      board
        ? ["Hashtag", (it) => [hashtagLink(board, it.hashtag), html("small", {}, moment(it.time))]]
        : ["Made", (it) => moment(it.time)],
      ["Chance", (it) => chance(it.probability)],
      ["Expected", (it) => [count(it.expected_posts), html("small", {}, interval(it))], "wide"],
      ["Target", (it) => count(it.target)],
      ["Outcome", outcome],
    ],
    ifEmpty,
  );
