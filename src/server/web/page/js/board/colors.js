// A colour for each label. OKLCH makes equal steps of hue and lightness look equal.

import { sliceOf } from "../model/grid.js";
import { countLabels, hasPartialGoal, isRigid } from "../model/puzzle.js";

/** @import {Puzzle} from "../model/puzzle.js" */

/** @typedef {{face: string, edge: string, ink: string}} Color */

/** Each hue is far from those just before it. Red is kept for the piece that matters most. */
const HUES = [245, 88, 155, 305, 200, 55, 350, 122];
/** The lightness and chroma of each round through the hues. */
const TONES = [
  [0.81, 0.12],
  [0.67, 0.13],
  [0.93, 0.06],
];

const HERO = color(0.59, 0.2, 27);
const FILLER = color(0.76, 0.015, 260);

/** @param {Puzzle} puzzle @returns {Map<number, Color>} */
export function colorsOf(puzzle) {
  const counts = countLabels(puzzle.start);
  const named = countLabels(puzzle.goal);
  const partial = hasPartialGoal(puzzle);
  const distinct = [...counts.values()].every((count) => count === 1);
  const colors = !isRigid(puzzle) && !partial && distinct ? rainbow(puzzle) : new Map();

  if (partial && named.size === 1) colors.set([...named.keys()][0], HERO);
  if (partial && !isRigid(puzzle)) {
    const filler = [...counts].find(([label, count]) => count > 1 && !named.has(label));
    if (filler) colors.set(filler[0], FILLER);
  }
  const others = [...new Set([...counts.keys(), ...named.keys()])].filter(
    (label) => !colors.has(label),
  );
  for (const [rank, label] of others.sort((a, b) => a - b).entries()) {
    const round = Math.floor(rank / HUES.length);
    const [lightness, chroma] = TONES[round % TONES.length];
    const turn = 17 * Math.floor(round / TONES.length);
    colors.set(label, color(lightness, chroma, HUES[rank % HUES.length] + turn));
  }
  return colors;
}

/**
 * The hue shows a tile's row in the goal, and the shade its column. Long boards swap the two.
 * @param {Puzzle} puzzle
 */
function rainbow(puzzle) {
  const { columns } = sliceOf(puzzle.shape);
  const rows = puzzle.goal.length / columns;
  /** @type {Map<number, Color>} */
  const colors = new Map();
  puzzle.goal.forEach((label, cell) => {
    const row = { index: Math.floor(cell / columns), count: rows };
    const column = { index: cell % columns, count: columns };
    const [band, place] = columns > 2 * rows ? [column, row] : [row, column];
    const shade = place.index / Math.max(1, place.count - 1);
    const hue = 25 + (330 * (band.index + 0.45 * shade)) / band.count;
    if (label > 0) colors.set(label, color(0.89 - 0.2 * shade, 0.09 + 0.05 * shade, hue));
  });
  return colors;
}

/** @param {number} lightness @param {number} chroma @param {number} hue @returns {Color} */
function color(lightness, chroma, hue) {
  const shade = (/** @type {number} */ level) =>
    `oklch(${level.toFixed(3)} ${chroma.toFixed(3)} ${hue.toFixed(1)})`;
  return {
    face: shade(lightness),
    edge: shade(lightness - 0.17),
    ink: lightness < 0.62 ? "#fff" : "#151a23",
  };
}
