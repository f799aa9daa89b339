// Numbers and sentences for people.

const grouped = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["years", 31_557_600],
  ["days", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

/** @param {number | string} [count] A string may have any number of digits. */
export function formatCount(count = 0) {
  return grouped.format(BigInt(count));
}

/** @param {number | string} [count] */
export function formatCompact(count = 0) {
  return compact.format(Number(count));
}

/** @param {number | string | undefined} count @param {string} noun */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  const [unit, length] = TIME_UNITS.find(([, length]) => seconds >= length) ?? ["ms", 0.001];
  const value = seconds / length;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${unit}`;
}

/** @param {string} [bytes] */
export function formatBytes(bytes = "0") {
  const mebibytes = Number(bytes) / 2 ** 20;
  return mebibytes < 1024 ? `${Math.round(mebibytes)} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}

/** @param {number[]} shape */
export function formatShape(shape) {
  return shape.join("×");
}

/**
 * The daemon's messages begin in lower case and have no full stop.
 * @param {string} [text]
 */
export function sentence(text) {
  if (!text) return "";
  return text[0].toUpperCase() + text.slice(1) + (/[.?!…]$/.test(text) ? "" : ".");
}
