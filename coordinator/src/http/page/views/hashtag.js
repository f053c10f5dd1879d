// One hashtag: its curve, its forecast, and how its earlier forecasts fared.

/** @import { Hashtag } from "../messages.js" */
/** @import { View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { curveChart } from "../chart.js";
import { html } from "../dom.js";
import { chance, count, interval, period, sentence } from "../format.js";
import { badge, forecastTable, HIDDEN, hideButton, phase, section, tiles } from "../parts.js";

/** @param {Hashtag} hashtag */
function figures({ trend, posts, horizon }) {
  /** @type {[string, string][]} */
  const figures = [[count(posts), `posts in the last ${period(horizon)}`]];
  if (trend) figures.push([count(trend.usual_posts), "usual posts"]);
  if (trend?.expected_posts !== undefined) {
    figures.push([count(trend.expected_posts), `expected next, likely ${interval(trend)}`]);
    figures.push([chance(trend.probability), `chance to reach ${count(trend.target)}`]);
  }
  return tiles(figures);
}

/** @type {View} */
export async function hashtag(context) {
  /** @type {Hashtag} */
  const found = await call(boardPath(context.board, `hashtags/${encodeURIComponent(context.query.get("tag") ?? "")}`));
  const { trend, hidden } = found;
  const inactive = hidden
    ? "It is hidden, so it is not listed and raises no alert."
    : "It has too few posts for a forecast.";
  const body = [
    html(
      "div",
      { class: "title" },
      html("h1", {}, html("bdi", {}, found.hashtag)),
      hidden ? badge(HIDDEN) : trend && badge(phase(trend)),
      hideButton(context, { hashtag: found.hashtag }, hidden),
    ),
    html("p", { class: "lead" }, trend && !hidden ? sentence(trend.drivers) : inactive),
    figures(found),
    html(
      "figure",
      { class: phase(trend).colour },
      curveChart(found),
      trend?.expected_posts !== undefined &&
        html("figcaption", {}, "The band holds the outcome eight times in ten. The dotted line is the target."),
    ),
    section("Earlier forecasts", forecastTable([...found.forecasts].reverse(), "None has been made for it lately.")),
  ];
  return { title: found.hashtag, body };
}
