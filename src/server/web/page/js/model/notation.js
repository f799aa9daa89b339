// Boards and moves as text.

import { coordinatesOf, directionBetween, sliceOf } from "./grid.js";
import { countLabels, isRigid, labelText, movesByDirection } from "./puzzle.js";

/** @import {Puzzle} from "./puzzle.js" */
/** @import {Step} from "./rules.js" */

/**
 * @typedef {object} MoveStyle
 * @property {string} name
 * @property {string} separator
 * @property {(puzzle: Puzzle, steps: Step[], index: number) => string} write Writes one move.
 */

/** For the last three axes, backwards and forwards. */
const WORDS = ["left", "right", "up", "down", "to the layer before", "to the next layer"];
const ARROWS = ["←", "→", "↑", "↓", "↖", "↘"];
const LETTERS = ["L", "R", "U", "D"];

/** @param {Puzzle} puzzle @param {number[]} cells */
export function boardText(puzzle, cells) {
  const { columns } = sliceOf(puzzle.shape);
  const rows = [];
  for (let first = 0; first < cells.length; first += columns) {
    const row = cells.slice(first, first + columns);
    rows.push(row.map((label) => labelText(puzzle, label) || "o").join(" "));
  }
  return rows.join("/");
}

/**
 * A move in a few signs, such as "B ↓→".
 * @param {Puzzle} puzzle
 * @param {Step[]} steps
 */
export function moveSigns(puzzle, steps) {
  const signs = legsOf(puzzle, steps).map(({ way, length }) => {
    const sign = ARROWS[way] ?? `${way % 2 ? "+" : "−"}${axisOf(puzzle, way)}`;
    return length > 1 ? `${sign}${length}` : sign;
  });
  return `${moverOf(puzzle, steps)} ${signs.join("")}`.trim();
}

/**
 * A move in words, such as "B down, then right".
 * @param {Puzzle} puzzle
 * @param {Step[]} steps
 */
export function moveWords(puzzle, steps) {
  const words = legsOf(puzzle, steps).map(({ way, length }) => {
    const word = WORDS[way] ?? `${way % 2 ? "forward" : "back"} on axis ${axisOf(puzzle, way)}`;
    return length > 1 && !isRow(steps) ? `${word} ${length} cells` : word;
  });
  return `${moverOf(puzzle, steps)} ${words.join(", then ")}`.trim();
}

/**
 * The ways in which this puzzle's moves can be written.
 * @param {Puzzle} puzzle
 */
export function moveStyles(puzzle) {
  /** @type {MoveStyle[]} */
  const styles = [{ name: "MOVE lines", separator: "\n", write: moveLine }];
  if (isRigid(puzzle))
    styles.push({ name: "Pieces and arrows", separator: "\n", write: moveSigns });
  if (!movesByDirection(puzzle)) return styles;
  if (countLabels(puzzle.start).size === puzzle.start.filter((label) => label > 0).length) {
    const write = (/** @type {Puzzle} */ _, /** @type {Step[]} */ steps) =>
      steps.map((step) => step.label).join(" ");
    styles.push({ name: "Tile numbers", separator: " ", write });
  }
  styles.push(
    { name: "Tile directions", separator: "", write: (_, steps) => letters(puzzle, steps, 0) },
    { name: "Blank directions", separator: "", write: (_, steps) => letters(puzzle, steps, 1) },
  );
  return styles;
}

/**
 * As the command prints it.
 * @param {Puzzle} puzzle
 * @param {Step[]} steps
 * @param {number} index
 */
function moveLine(puzzle, steps, index) {
  const corners = isRow(steps)
    ? [steps[steps.length - 1].source, steps[0].target]
    : [steps[0].source, ...legsOf(puzzle, steps).map((leg) => leg.end)];
  const path = corners.map((cell) => `[${coordinatesOf(puzzle.shape, cell)}]`);
  return `MOVE ${index}: ${path.join(" -> ")}`;
}

/** @param {Puzzle} puzzle @param {Step[]} steps @param {number} reversed */
function letters(puzzle, steps, reversed) {
  return steps.map((step) => LETTERS[wayOf(puzzle, step) ^ reversed]).join("");
}

/**
 * Whether a move pushes several tiles.
 * @param {Step[]} steps
 */
function isRow(steps) {
  return steps.length > 1 && steps[1].source !== steps[0].target;
}

/**
 * A row is named by its farthest tile, which pushes the others.
 * @param {Puzzle} puzzle
 * @param {Step[]} steps
 */
function moverOf(puzzle, steps) {
  return labelText(puzzle, steps[steps.length - 1].label);
}

/**
 * The straight parts of a move.
 * @param {Puzzle} puzzle
 * @param {Step[]} steps
 */
function legsOf(puzzle, steps) {
  /** @type {{way: number, length: number, end: number}[]} */
  const legs = [];
  for (const step of steps) {
    const way = wayOf(puzzle, step);
    const length = legs.at(-1)?.way === way ? (legs.pop()?.length ?? 0) : 0;
    legs.push({ way, length: length + 1, end: step.target });
  }
  return legs;
}

/**
 * A step's direction, as an index into WORDS.
 * @param {Puzzle} puzzle
 * @param {Step} step
 */
function wayOf(puzzle, step) {
  const { axis, sign } = directionBetween(puzzle.shape, step.source, step.target);
  return 2 * (puzzle.shape.length - 1 - axis) + Number(sign > 0);
}

/** @param {Puzzle} puzzle @param {number} way */
function axisOf(puzzle, way) {
  return puzzle.shape.length - 1 - (way >> 1);
}
