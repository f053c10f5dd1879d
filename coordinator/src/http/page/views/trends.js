// The list of active hashtags.

/** @import { Board, Trend, Trends } from "../messages.js" */
/** @import { Context, View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { sparkline } from "../chart.js";
import { html } from "../dom.js";
import { chance, count, counted, period, sentence } from "../format.js";
import { badge, empty, hashtagLink, heading, hideButton, phase } from "../parts.js";
import { href } from "../route.js";

const FIRST_ROWS = 25;
const MOST_ROWS = 1000;

/** @type {(context: Context, trend: Trend) => HTMLElement} */
const row = (context, trend) =>
  html(
    "li",
    { "data-key": trend.hashtag },
    html(
      "div",
      { class: "about" },
      html("h2", {}, hashtagLink(context.board, trend.hashtag)),
      badge(phase(trend)),
      html("p", { class: "why" }, sentence(trend.drivers)),
    ),
    html("div", { class: `curve ${phase(trend).colour}` }, sparkline(trend)),
    html(
      "p",
      { class: "recent" },
      counted(trend.posts, "post"),
      html("small", {}, `usually ${count(trend.usual_posts)}`),
    ),
    html("p", { class: "odds" }, chance(trend.probability), html("small", {}, `to reach ${count(trend.target)}`)),
    hideButton(context, { hashtag: trend.hashtag }, false),
  );

/** @param {Board} board */
function lead({ settings, model_time, counts }) {
  if (!settings) {
    return `The board has ${counted(counts.waiting_posts, "post")}, and needs more to choose its horizon and thresholds.`;
  }
  const horizon = period(settings.horizon);
  return model_time
    ? `Each hashtag’s chance of taking off in the next ${horizon}: at least ${counted(settings.viral_at, "post")}, and three times its usual number.`
    : `Hashtags by their pace in the last ${horizon}. Chances appear once the board has seen enough take-offs to learn from.`;
}

/** @type {View} */
export async function trends(context) {
  const { board, query } = context;
  const limit = Math.min(MOST_ROWS, Number(query.get("limit")) || FIRST_ROWS);
  /** @type {Trends} */
  const { hashtags } = await call(boardPath(board, "trends", { limit: `${limit}` }));
  const horizon = board.settings && period(board.settings.horizon);
  const hasMore = hashtags.length === limit && limit < Math.min(MOST_ROWS, board.counts.active_hashtags);
  const list = hashtags.length
    ? [
        html(
          "ol",
          { class: "trends" },
          hashtags.map((trend) => row(context, trend)),
        ),
        hasMore && html("a", { class: "more", href: href("trends", board, { limit: `${4 * limit}` }) }, "Show more"),
        html(
          "p",
          { class: "note" },
          `A curve counts the posts of the ${horizon} up to each time, one for each account. `,
          "Its band holds the outcome eight times in ten, and the dotted line is the target.",
        ),
      ]
    : board.settings &&
      empty(`No hashtag has had ${counted(board.settings.predict_at, "post")} in the last ${horizon}.`);
  return { title: "Rising now", body: [heading("Rising now", lead(board)), list] };
}
