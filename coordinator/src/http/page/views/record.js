// How the board's past forecasts fared, and what came of each retraining.

/** @import { Board, TrackRecord } from "../messages.js" */
/** @import { View } from "../view.js" */
import { boardPath, call } from "../api.js";
import { html, svg } from "../dom.js";
import { count, counted, moment, percent } from "../format.js";
import { empty, forecastTable, heading, section, table, tiles } from "../parts.js";

const ROWS = 15;

/** @type {(share: number) => number} percentage points, with a decimal where they are few */
const points = (share) => Number((100 * share).toFixed(share < 0.1 ? 1 : 0));

/** @param {TrackRecord["calibration"][number]} band */
const comparison = ({ probability, observed }) =>
  svg(
    "svg",
    { "aria-hidden": "true" },
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
    svg("circle", { class: "blue hollow", cx: `${100 * probability}%`, cy: "50%", r: 6 }),
    svg("circle", { class: "red", cx: `${100 * observed}%`, cy: "50%", r: 4 }),
  );

/**
 * @param {TrackRecord} record
 * @param {Board} board
 */
function scores(record, board) {
  if (record.forecasts === 0) return empty("No forecast is a whole horizon old yet, so none has been scored.");
  const miss = (/** @type {number} */ error) => `×${Math.exp(error).toFixed(2)}`;
  const bands = table(
    record.calibration.filter((band) => band.forecasts > 0),
    (band) => `${band.from}`,
    [
      ["Chance", (band) => `${points(band.from)}–${points(band.to)}%`],
      ["", comparison, "graphic"],
      ["Forecasts", (band) => count(band.forecasts)],
      ["Said", (band) => `${points(band.probability)}%`, "blue"],
      ["Took off", (band) => `${points(band.observed)}%`, "red"],
    ],
    "",
  );
  return [
    tiles([
      [count(record.forecasts), `forecasts, of which ${count(record.take_offs)} took off`],
      [`${count(record.true_alerts)} of ${count(record.alerts)}`, "alerts came true"],
      [percent(record.coverage), "of outcomes in their 80% band"],
      [miss(record.error), `typical miss; ${miss(record.no_change_error)} assuming no change`],
    ]),
    section(
      "Do the chances come true?",
      bands,
      html(
        "p",
        { class: "note" },
        "The ring is the mean chance that was given, and the dot is the share that took off.",
      ),
    ),
    section("The latest alerts to be scored", forecastTable(record.latest_alerts.slice(0, ROWS), "None yet.", board)),
  ];
}

/** @type {View} */
export async function record({ board }) {
  /** @type {TrackRecord} */
  const record = await call(boardPath(board, "record"));
  const retrainings = table(
    record.retrainings.slice(0, ROWS),
    (it) => it.time,
    [
      ["Trained", (it) => [moment(it.time), html("small", {}, `on ${counted(it.moments, "example")}`)]],
      ["New", (it) => it.skill?.toFixed(3) ?? "–"],
      ["Old", (it) => it.previous_skill?.toFixed(3) ?? "–"],
      ["Result", (it) => (it.adopted ? "Adopted" : "Old one kept")],
    ],
    "The board has not trained a model yet.",
  );
  const note = "Scores are average precision on recent hashtags that neither model had learned from. Higher is better.";
  return {
    title: "Track record",
    body: [
      heading("Track record", "The forecasts that this board made, against what then happened."),
      scores(record, board),
      section("Retraining", retrainings, record.retrainings.length > 0 && html("p", { class: "note" }, note)),
    ],
  };
}
