// Numbers and times, as a person reads them. Times are in the reader's zone.

/** @param {number} number */
export const count = (number) => Math.round(number).toLocaleString("en");

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * A probability, which is never rounded to a certainty.
 * @param {number | undefined} probability
 */
export function chance(probability) {
  if (probability === undefined) return "–";
  if (probability < 0.005) return "<1%";
  return probability >= 0.995 ? ">99%" : percent(probability);
}

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {string} duration such as "3600s" */
export const milliseconds = (duration) => 1000 * Number.parseFloat(duration);

/**
 * A duration as it follows "the next": "hour", "24 hours" or "3 days".
 * @param {string} duration
 */
export function period(duration) {
  const seconds = milliseconds(duration) / 1000;
  /** @type {[string, number][]} */
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const fits = (/** @type {number} */ size) => seconds % size === 0 && (size !== 86_400 || seconds > size);
  const [unit, size] = units.find(([, size]) => fits(size)) ?? ["second", 1];
  return seconds === size ? unit : counted(seconds / size, unit);
}

/** @type {(options: Intl.DateTimeFormatOptions) => (time: string | number) => string} */
const timeFormat = (options) => {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (time) => format.format(new Date(time));
};

export const day = timeFormat({ day: "numeric", month: "short" });
export const clock = timeFormat({ hour: "2-digit", minute: "2-digit" });
export const moment = timeFormat({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
export const fullMoment = timeFormat({
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

/** @param {string} text */
export const sentence = (text) => text && text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");

/** @param {{expected_low?: number, expected_high?: number}} forecast */
export const interval = ({ expected_low = 0, expected_high = 0 }) => `${count(expected_low)}–${count(expected_high)}`;
