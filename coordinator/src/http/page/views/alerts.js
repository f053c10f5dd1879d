// The log of alerts, a page at a time.

/** @import { Alerts } from "../messages.js" */
/** @import { View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { html } from "../dom.js";
import { chance, count, interval, moment, percent, sentence } from "../format.js";
import { hashtagLink, heading, table } from "../parts.js";
import { href } from "../route.js";

const ROWS = 25;

/** @type {View} */
export async function alerts({ board, query }) {
  const before = query.get("before");
  /** @type {Alerts} */
  const { alerts } = await call(boardPath(board, "alerts", { limit: `${ROWS + 1}`, ...(before && { before }) }));
  const log = table(
    alerts.slice(0, ROWS),
    (it) => `${it.number}`,
    [
      ["Hashtag", ({ alert }) => [hashtagLink(board, alert.hashtag), html("small", {}, sentence(alert.drivers))]],
      ["Raised", ({ alert, number }) => [moment(alert.time), html("small", {}, `alert ${count(number)}`)]],
      ["Posts", ({ alert }) => [count(alert.posts), html("small", {}, `usually ${count(alert.usual_posts)}`)], "wide"],
      ["Expected", ({ alert }) => [count(alert.expected_posts), html("small", {}, interval(alert))], "wide"],
      ["Chance", ({ alert }) => [chance(alert.probability), html("small", {}, `to reach ${count(alert.target)}`)]],
    ],
    "No alert has been raised yet.",
  );
  const older = alerts.length > ROWS && href("alerts", board, { before: `${alerts[ROWS - 1]?.number}` });
  const lead =
    board.settings && `One for each surge, when its chance first reaches ${percent(board.settings.alert_at)}.`;
  return {
    title: "Alerts",
    body: [
      heading("Alerts", lead),
      log,
      before !== null && html("a", { class: "more", href: href("alerts", board) }, "Newest alerts"),
      older && html("a", { class: "more", href: older }, "Older alerts"),
    ],
  };
}
