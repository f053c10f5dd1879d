// A hashtag's curve and its forecast. Positions are percentages, so a chart fits any width and its text does not scale.

/** @import { Hashtag, Trend } from "./messages.js" */
import { html, svg } from "./dom.js";
import { clock, count, day, interval, milliseconds, period } from "./format.js";

/** A curve has this many points in a horizon. */
const STEPS = 8;

/** @typedef {{x: (step: number) => number, y: (posts: number) => number}} Scales */

/** @type {(curve: number[], top: number) => Scales} */
const scales = (curve, top) => ({
  x: (step) => (100 * step) / (curve.length - 1 + STEPS),
  y: (posts) => 100 - (100 * posts) / top,
});

/** @type {(curve: number[], trend?: Trend) => number} */
const highest = (curve, trend) => Math.max(1, ...curve, trend?.expected_high ?? 0, trend?.target ?? 0);

/**
 * The curve, the target, and the forecast band that leads from the present to a horizon ahead.
 * @param {number[]} curve
 * @param {Trend | undefined} trend
 * @param {Scales} scales
 */
function shapes(curve, trend, { x, y }) {
  /** @type {(step: number, posts?: number) => string} */
  const point = (step, posts = 0) => `${x(step).toFixed(2)},${y(posts).toFixed(2)}`;
  const [now, end] = [curve.length - 1, curve.length - 1 + STEPS];
  const present = point(now, curve[now]);
  const band = [present, point(end, trend?.expected_high), point(end, trend?.expected_low)];
  return [
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("polyline", { class: "stroke past", points: curve.map((posts, step) => point(step, posts)).join(" ") }),
      trend?.expected_posts !== undefined && [
        svg("polygon", { class: "band", points: band.join(" ") }),
        svg("polyline", { class: "stroke median", points: `${present} ${point(end, trend.expected_posts)}` }),
      ],
    ),
    trend &&
      svg("line", {
        class: "chance",
        x1: `${x(now)}%`,
        x2: "100%",
        y1: `${y(trend.target)}%`,
        y2: `${y(trend.target)}%`,
      }),
    svg("circle", { cx: `${x(now)}%`, cy: `${y(curve[now] ?? 0)}%`, r: 3 }),
  ];
}

/** @type {(posts: number, trend?: Trend) => string} */
function description(posts, trend) {
  const forecast = trend?.expected_posts === undefined ? "" : `, and ${interval(trend)} expected next`;
  return `A curve of posts: ${count(posts)} now${forecast}`;
}

/** @param {Trend} trend */
export const sparkline = (trend) =>
  svg(
    "svg",
    { class: "sparkline", role: "img", "aria-label": description(trend.posts, trend) },
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: "100%", y2: "100%" }),
    shapes(trend.curve, trend, scales(trend.curve, highest(trend.curve, trend))),
  );

/** @param {Hashtag} hashtag */
export function curveChart({ curve, trend, posts, as_of, horizon }) {
  const most = highest(curve, trend);
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / 5)));
  const tick = power * ([1, 2, 5].find((factor) => 5 * factor * power >= most) ?? 10);
  const levels = Array.from({ length: Math.ceil(most / tick) + 1 }, (_, index) => index * tick);
  const { x, y } = scales(curve, Math.max(...levels));
  const [now, stepLength] = [curve.length - 1, milliseconds(horizon) / STEPS];
  const label = milliseconds(horizon) >= 12 * 3_600_000 ? day : clock;
  const marked = [...curve.keys()].filter((step) => (now - step) % (2 * STEPS) === 0);
  const plot = svg(
    "svg",
    { role: "img", "aria-label": description(posts, trend) },
    levels.map((level) => [
      svg("line", { class: "grid", x1: 0, x2: "100%", y1: `${y(level)}%`, y2: `${y(level)}%` }),
      svg("text", { x: -8, y: `${y(level)}%`, dy: "0.32em", "text-anchor": "end" }, count(level)),
    ]),
    marked.map((step) => [
      svg("line", { class: "grid", x1: `${x(step)}%`, x2: `${x(step)}%`, y1: 0, y2: "100%" }),
      svg(
        "text",
        { x: `${x(step)}%`, y: "100%", dy: "1.5em", "text-anchor": "middle" },
        step === now ? "Now" : label(Date.parse(as_of) - (now - step) * stepLength),
      ),
    ]),
    shapes(curve, trend, { x, y }),
  );
  return [
    html("p", { class: "y-title" }, `Posts in the ${period(horizon)} up to each time`),
    html("div", { class: "plot" }, plot),
  ];
}
