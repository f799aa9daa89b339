// Between the API's messages and the page's model.

import { cellOf } from "../model/grid.js";
import { MAX_STEPS, TOO_MANY_STEPS } from "../model/step-list.js";

/** @import {Metric, Pieces, Puzzle} from "../model/puzzle.js" */
/** @import {StepList} from "../model/step-list.js" */
/** @import {Move, MoveChunk, PuzzleMessage, Reading} from "./messages.js" */

/**
 * "METRIC_STEP" gives "step".
 * @param {string} prefix
 * @param {string} [value]
 */
export function fromEnum(prefix, value) {
  return value?.slice(prefix.length + 1).toLowerCase();
}

/**
 * "step" gives "METRIC_STEP".
 * @param {string} prefix
 * @param {string | null} name
 */
export function toEnum(prefix, name) {
  return name ? `${prefix}_${name.toUpperCase()}` : undefined;
}

/** @param {string} [duration] Such as "1.5s". */
export function secondsOf(duration) {
  return Number.parseFloat(duration ?? "0");
}

/** @param {Reading} reading @returns {Puzzle} */
export function puzzleFrom(reading) {
  return {
    shape: reading.start.shape,
    start: reading.start.cells.map(Number),
    goal: reading.goal.cells.map(Number),
    goalName: reading.goalName ?? "",
    pieces: /** @type {Pieces} */ (fromEnum("PIECES", reading.pieces) ?? "tiles"),
    metric: /** @type {Metric} */ (fromEnum("METRIC", reading.metric) ?? "step"),
  };
}

/**
 * @param {Puzzle} puzzle
 * @param {number[]} [cells] Another start.
 * @returns {PuzzleMessage}
 */
export function puzzleMessage(puzzle, cells = puzzle.start) {
  const { shape, goal, goalName } = puzzle;
  return {
    board: { shape, cells: [...cells] },
    ...(goalName ? { goal: goalName } : { goalBoard: { shape, cells: goal } }),
    pieces: toEnum("PIECES", puzzle.pieces),
    metric: toEnum("METRIC", puzzle.metric),
  };
}

/** @param {Puzzle} puzzle @param {Move} move */
export function stepFrom({ shape }, move) {
  return {
    label: move.tile ?? 0,
    source: cellOf(shape, move.source),
    target: cellOf(shape, move.target),
  };
}

/** @param {Puzzle} puzzle @param {StepList} steps @param {MoveChunk} chunk */
export function appendChunk(puzzle, steps, { moves = [] }) {
  if (steps.length + moves.length > MAX_STEPS) throw new Error(TOO_MANY_STEPS);
  for (const move of moves) steps.push(stepFrom(puzzle, move));
}
