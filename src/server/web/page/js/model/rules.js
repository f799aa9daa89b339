// Which steps are legal, and what they do to a board.

import { directionsOf, neighbor, sliceOf } from "./grid.js";
import { BLANK, cellsWith, isRigid } from "./puzzle.js";

/** @import {Direction} from "./grid.js" */
/** @import {Puzzle} from "./puzzle.js" */

/**
 * One piece going one cell. The position of a piece is its first cell.
 * @typedef {{label: number, source: number, target: number}} Step
 */

/**
 * The cells of the piece on a cell.
 * @param {Puzzle} puzzle
 * @param {number[]} cells
 * @param {number} cell
 */
export function pieceAt(puzzle, cells, cell) {
  if (!(cells[cell] > 0)) return [];
  return isRigid(puzzle) ? cellsWith(cells, cells[cell]) : [cell];
}

/**
 * Moves the piece on `source` in place, and returns the cells that it was on.
 * @param {Puzzle} puzzle
 * @param {number[]} cells
 * @param {number} source
 * @param {number} target
 */
export function applyStep(puzzle, cells, source, target) {
  const label = cells[source];
  const piece = pieceAt(puzzle, cells, source);
  for (const cell of piece) cells[cell] = BLANK;
  for (const cell of piece) cells[cell + target - source] = label;
  return piece;
}

/**
 * Whether the metric counts two consecutive steps as one move.
 * @param {Puzzle} puzzle
 * @param {Step} first
 * @param {Step} second
 */
export function joins(puzzle, first, second) {
  if (puzzle.metric === "step") return false;
  const samePiece = second.source === first.target;
  if (puzzle.metric === "piece") return samePiece;
  const straight = second.target - second.source === first.target - first.source;
  return straight && (isRigid(puzzle) ? samePiece : second.target === first.source);
}

/**
 * The steps that take the piece on `cell` one cell in a direction; none if it is blocked. A tile
 * pushes the tiles ahead of it.
 * @param {Puzzle} puzzle
 * @param {number[]} cells
 * @param {number} cell
 * @param {Direction} direction
 * @returns {Step[]}
 */
export function push(puzzle, cells, cell, direction) {
  const piece = pieceAt(puzzle, cells, cell);
  if (piece.length === 0) return [];
  if (isRigid(puzzle)) {
    const moved = shift(puzzle, piece, direction, (to) => !cells[to] || piece.includes(to));
    return moved ? [{ label: cells[cell], source: piece[0], target: moved[0] }] : [];
  }
  const steps = [];
  for (let source = cell; cells[source] > 0; ) {
    const target = neighbor(puzzle.shape, source, direction);
    steps.push({ label: cells[source], source, target });
    if (cells[target] === BLANK) return steps.reverse();
    source = target;
  }
  return [];
}

/**
 * Every push of the piece on `cell`. Those that move no other piece are preferred.
 * @param {Puzzle} puzzle
 * @param {number[]} cells
 * @param {number} cell
 */
export function pushesOf(puzzle, cells, cell) {
  const all = directionsOf(puzzle.shape).map((direction) => push(puzzle, cells, cell, direction));
  const single = all.filter((steps) => steps.length === 1);
  return single.length > 0 ? single : all.filter((steps) => steps.length > 0);
}

/**
 * The fewest steps by which the piece on `cell` alone comes to cover `destination`.
 * @param {Puzzle} puzzle
 * @param {number[]} cells
 * @param {number} cell
 * @param {number} destination
 * @returns {Step[]}
 */
export function travel(puzzle, cells, cell, destination) {
  const home = pieceAt(puzzle, cells, cell);
  if (home.length === 0) return [];
  const isFree = (/** @type {number} */ to) => cells[to] === BLANK || home.includes(to);
  const previous = new Map([[home[0], -1]]);
  const queue = [home];
  for (const piece of queue) {
    if (piece.includes(destination)) return pathTo(piece[0], previous, cells[cell]);
    for (const direction of directionsOf(puzzle.shape)) {
      const moved = shift(puzzle, piece, direction, isFree);
      if (!moved || previous.has(moved[0])) continue;
      previous.set(moved[0], piece[0]);
      queue.push(moved);
    }
  }
  return [];
}

/** @param {number} end @param {Map<number, number>} previous @param {number} label */
function pathTo(end, previous, label) {
  const steps = [];
  for (let target = end, source = previous.get(end) ?? -1; source >= 0; ) {
    steps.push({ label, source, target });
    [target, source] = [source, previous.get(source) ?? -1];
  }
  return steps.reverse();
}

/**
 * A piece's cells after one step, or undefined if it cannot go there.
 * @param {Puzzle} puzzle
 * @param {number[]} piece
 * @param {Direction} direction
 * @param {(cell: number) => boolean} isFree
 */
function shift(puzzle, piece, direction, isFree) {
  if (puzzle.pieces === "cars") {
    const lengthwise = piece[1] - piece[0] === sliceOf(puzzle.shape).columns ? 0 : 1;
    if (direction.axis !== lengthwise) return undefined;
  }
  const moved = piece.map((cell) => neighbor(puzzle.shape, cell, direction));
  return moved.every((cell) => cell >= 0 && isFree(cell)) ? moved : undefined;
}
