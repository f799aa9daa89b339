// A Huarong Dao board with a query: as text, as an address, and as a puzzle that can be drawn.

import { MAX_CELLS, parseShape } from "../model/grid.js";
import { ANY, BLANK, WALL } from "../model/puzzle.js";

/** @import {Puzzle} from "../model/puzzle.js" */

/** @typedef {{shape: number[], movable: boolean[]}} Grid */
/** @typedef {{blank: number, piece: number, target: number}} Query Three cells. */

export const ROLES = /** @type {const} */ (["blank", "piece", "target"]);

/** The numbers that the daemon's moves carry. */
const [MARKED, OTHER] = [1, 2];

/**
 * Reads a file of the contest, or its rows alone.
 * @param {string} text
 * @returns {{grid: Grid, queries: Query[]}}
 */
export function parseJudgeFile(text) {
  const lines = text
    .split(/[\n/]/)
    .map((line) => line.replace(/#.*/, "").trim())
    .filter(Boolean);
  const hasHeader =
    /^\d+\s+\d+(\s+\d+)?$/.test(lines[0] ?? "") && !/^[01](\s+[01])+$/.test(lines[0]);
  const [rows, columns] = hasHeader
    ? lines[0].split(/\s+/).map(Number)
    : [lines.length, digitsOf(lines[0]).length];
  if (rows * columns < 2)
    throw new Error("Paste rows of 1 (movable) and 0 (fixed), with two cells or more.");
  if (rows * columns > MAX_CELLS) {
    throw new Error(
      "The page shows up to 10,000 cells. The command “slided query” takes larger boards.",
    );
  }
  const body = lines.slice(Number(hasHeader));
  const movable = Array.from({ length: rows }, (_, row) => {
    const digits = digitsOf(body[row]);
    if (digits.length !== columns || /[^01]/.test(digits)) {
      throw new Error(`Row ${row + 1} must have ${columns} cells, each 1 (movable) or 0 (fixed).`);
    }
    return [...digits].map((digit) => digit === "1");
  }).flat();
  const grid = { shape: [rows, columns], movable };
  return { grid, queries: body.slice(rows).map((line, index) => parseQuery(grid, line, index)) };
}

/**
 * A query for a board that came without one.
 * @param {Grid} grid
 * @returns {Query}
 */
export function defaultQuery({ movable }) {
  const piece = Math.max(0, movable.indexOf(true));
  const target = Math.max(0, movable.lastIndexOf(true));
  return { blank: target, piece, target };
}

/** @param {Grid} grid @param {Query} query */
export function routeAddress({ shape, movable }, query) {
  const cells = movable.map(Number).join("");
  const roles = ROLES.map((role) => [role, String(query[role])]);
  return `#huarong?${new URLSearchParams([["shape", shape.join("x")], ["cells", cells], ...roles])}`;
}

/** @param {URLSearchParams} fields @returns {{grid: Grid, query: Query}} */
export function routeFromFields(fields) {
  const shape = parseShape(fields.get("shape") ?? "");
  const movable = [...(fields.get("cells") ?? "")].map((digit) => digit === "1");
  const [blank, piece, target] = ROLES.map((role) => Number(fields.get(role)));
  const fits = shape.length === 2 && shape[0] * shape[1] === movable.length;
  if (!fits || ![blank, piece, target].every((cell) => cell in movable)) {
    throw new Error("This link is incomplete or damaged.");
  }
  return { grid: { shape, movable }, query: { blank, piece, target } };
}

/** @param {Grid} grid @param {Query} query @returns {Puzzle} */
export function asPuzzle({ shape, movable }, { blank, piece, target }) {
  /** @type {number[]} */
  const start = movable.map((isMovable) => (isMovable ? OTHER : WALL));
  /** @type {number[]} */
  const goal = movable.map((isMovable) => (isMovable ? ANY : WALL));
  if (movable[blank]) start[blank] = BLANK;
  if (movable[piece]) start[piece] = MARKED;
  goal[target] = MARKED;
  const names = { [MARKED]: "★", [OTHER]: "" };
  return { shape, start, goal, goalName: "", pieces: "tiles", metric: "step", names };
}

/** @param {string} [line] */
function digitsOf(line = "") {
  return line.replace(/[\s,]/g, "");
}

/** @param {Grid} grid @param {string} line @param {number} index @returns {Query} */
function parseQuery({ shape: [rows, columns] }, line, index) {
  const numbers = line.split(/[\s,]+/).map(Number);
  const fits = numbers.every(
    (value, place) =>
      Number.isInteger(value) && value >= 1 && value <= (place % 2 ? columns : rows),
  );
  if (numbers.length !== 6 || !fits) {
    throw new Error(
      `Query ${index + 1} must be three cells of the board, each a row and a column from 1.`,
    );
  }
  const [blank, piece, target] = [0, 2, 4].map(
    (place) => (numbers[place] - 1) * columns + numbers[place + 1] - 1,
  );
  return { blank, piece, target };
}
