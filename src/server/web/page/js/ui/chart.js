import { formatCompact, formatCount, formatSeconds } from "./format.js";

/** @typedef {{time: number, best: number | undefined, bound: number}} Sample */

const [WIDTH, HEIGHT] = [340, 150];
const [LEFT, RIGHT, TOP, BOTTOM] = [38, WIDTH - 8, 8, HEIGHT - 22];
const MAX_SAMPLES = 600;
const MIN_SECONDS = 0.001;
const TIME_TICKS = [0.001, 0.01, 0.1, 1, 10, 60, 600, 3600, 36_000, 864_000];

/** The best length and the lower bound over time. Time is logarithmic, since most happens early. */
export class Chart {
  /** @type {Sample[]} */
  #samples = [];
  #svg;

  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.#svg = svg;
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  }

  /** Whether the two lines were ever apart. */
  get showsGap() {
    return (
      this.#samples.length > 1 &&
      this.#samples.some(({ best, bound }) => best !== bound && bound > 0)
    );
  }

  clear() {
    this.#samples = [];
    this.#svg.replaceChildren();
  }

  /** @param {Sample} sample */
  add(sample) {
    const samples = this.#samples;
    const isSame = (/** @type {Sample | undefined} */ other) =>
      other?.best === sample.best && other?.bound === sample.bound;
    if (isSame(samples.at(-1)) && isSame(samples.at(-2))) samples.pop();
    samples.push({ ...sample, time: Math.max(sample.time, samples.at(-1)?.time ?? MIN_SECONDS) });
    if (samples.length > MAX_SAMPLES) this.#samples = samples.filter((_, index) => index % 2 === 0);
    this.#draw(this.#samples);
  }

  /** @param {Sample[]} samples */
  #draw(samples) {
    const last = samples[samples.length - 1];
    const [start, end] = [samples[0].time, Math.max(last.time, samples[0].time * 1.5)];
    const levels = lengthTicks(
      samples[0].bound,
      Math.max(...samples.map(({ best, bound }) => best ?? bound)),
    );
    const [low, high] = [levels[0], levels[levels.length - 1]];
    const x = (/** @type {number} */ time) =>
      LEFT + ((RIGHT - LEFT) * Math.log(time / start)) / Math.log(end / start);
    const y = (/** @type {number} */ length) =>
      BOTTOM - ((BOTTOM - TOP) * (length - low)) / (high - low);
    /** @param {Sample[]} part @param {"best" | "bound"} key */
    const stairs = (part, key) =>
      part.flatMap((sample, index) =>
        [sample.time, part[index + 1]?.time ?? end].map(
          (time) => `${x(time)},${y(sample[key] ?? 0)}`,
        ),
      );

    const solved = samples.filter((sample) => sample.best !== undefined);
    const ticks = TIME_TICKS.filter((time) => time >= start && x(time) < RIGHT - 56);
    this.#svg.replaceChildren(
      ...levels.flatMap((level) => [
        shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(level), y2: y(level) }),
        shape("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, formatCompact(level)),
      ]),
      ...ticks.map((time) =>
        shape("text", { x: x(time), y: HEIGHT - 4, "text-anchor": "middle" }, formatSeconds(time)),
      ),
      shape("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, formatSeconds(end)),
      shape("polygon", {
        class: "gap",
        points: [...stairs(solved, "best"), ...stairs(solved, "bound").reverse()].join(" "),
      }),
      shape("polyline", { class: "bound", points: stairs(samples, "bound").join(" ") }),
      shape("polyline", { class: "best", points: stairs(solved, "best").join(" ") }),
      shape("circle", { class: "bound", cx: RIGHT, cy: y(last.bound), r: 3 }),
      ...(last.best === undefined
        ? []
        : [shape("circle", { class: "best", cx: RIGHT, cy: y(last.best), r: 3 })]),
    );
    const best = last.best === undefined ? "none yet" : formatCount(last.best);
    this.#svg.setAttribute(
      "aria-label",
      `Over time: best length ${best}, lower bound ${formatCount(last.bound)}`,
    );
  }
}

/**
 * A few round numbers that enclose a range.
 * @param {number} low
 * @param {number} high
 */
function lengthTicks(low, high) {
  const rough = Math.max(1, (high - low) / 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}
