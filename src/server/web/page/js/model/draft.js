// Edits to a puzzle. They may leave it invalid; the daemon says whether it is.

import { cellCount, cellOf, coordinatesOf } from "./grid.js";
import { ANY, BLANK, cellsWith, isRigid, WALL } from "./puzzle.js";

/** @import {Pieces, Puzzle} from "./puzzle.js" */

/** @typedef {"start" | "goal"} Side */

const MAX_RIGID_CELLS = 128;

/**
 * A new puzzle: tiles in order, or an empty tray.
 * @param {Pieces} pieces
 * @returns {Puzzle}
 */
export function newDraft(pieces, shape = { tiles: [4, 4], blocks: [5, 4], cars: [6, 6] }[pieces]) {
  const count = cellCount(shape);
  if (pieces === "tiles") {
    const start = Array.from({ length: count }, (_, cell) => (cell + 1) % count);
    return { shape, start, goal: [...start], goalName: "last", pieces, metric: "step" };
  }
  if (shape.length !== 2 || count > MAX_RIGID_CELLS) {
    throw new Error("A board of blocks or cars has two axes and at most 128 cells.");
  }
  const [start, goal] = [BLANK, ANY].map((label) => Array(count).fill(label));
  return {
    shape,
    start,
    goal,
    goalName: "exit",
    pieces,
    metric: pieces === "cars" ? "slide" : "piece",
  };
}

/**
 * The puzzle in another shape. Blocks and cars stay where they are.
 * @param {Puzzle} draft
 * @param {number[]} shape
 */
export function reshape(draft, shape) {
  const reshaped = { ...newDraft(draft.pieces, shape), metric: draft.metric };
  if (!isRigid(draft)) return reshaped;
  draft.start.forEach((label, cell) => {
    const coordinates = coordinatesOf(draft.shape, cell);
    if (isInside(shape, coordinates)) reshaped.start[cellOf(shape, coordinates)] = label;
  });
  return reshaped;
}

/** @param {Puzzle} draft @param {Side} side @param {number} cell @param {number} label */
export function setCell(draft, side, cell, label) {
  if (label === ANY && side === "start") return;
  const wasWall = draft.start[cell] === WALL;
  // The start and the goal must have the same walls.
  if (label === WALL || wasWall) {
    draft.start[cell] = label === WALL ? WALL : BLANK;
    draft.goal[cell] = label === WALL ? WALL : ANY;
  }
  if (side === "goal" && label !== WALL) draft.goalName = "";
  if (side === "goal" && label > 0 && isRigid(draft)) {
    const piece = cellsWith(draft.start, label);
    if (piece.length > 0) place(draft, side, label, piece, piece[0], cell);
  } else {
    draft[side][cell] = label;
  }
}

/**
 * Swaps two tiles, or lifts a block or a car to another place.
 * @param {Puzzle} draft
 * @param {Side} side
 * @param {number} from
 * @param {number} to
 */
export function moveCell(draft, side, from, to) {
  const cells = draft[side];
  const [moved, displaced] = [cells[from], cells[to]];
  if (from === to || moved === WALL || displaced === WALL) return;
  if (side === "goal") draft.goalName = "";
  if (!isRigid(draft)) [cells[from], cells[to]] = [displaced, moved];
  else if (moved > 0) place(draft, side, moved, cellsWith(cells, moved), from, to);
}

/**
 * The lowest label that no piece has.
 * @param {Puzzle} draft
 */
export function unusedLabel(draft) {
  const used = new Set(draft.start);
  let label = 1;
  while (used.has(label)) label++;
  return label;
}

/**
 * Puts a piece down so that its cell `from` is on `to`, if there is room.
 * @param {Puzzle} draft
 * @param {Side} side
 * @param {number} label
 * @param {number[]} piece
 * @param {number} from
 * @param {number} to
 */
function place(draft, side, label, piece, from, to) {
  const { shape } = draft;
  const cells = draft[side];
  const [origin, destination] = [from, to].map((cell) => coordinatesOf(shape, cell));
  const places = piece.map((cell) =>
    coordinatesOf(shape, cell).map((value, axis) => value + destination[axis] - origin[axis]),
  );
  const isFree = (/** @type {number[]} */ at) =>
    isInside(shape, at) && [BLANK, ANY, label].includes(cells[cellOf(shape, at)]);
  if (!places.every(isFree)) return;
  for (const cell of cellsWith(cells, label)) cells[cell] = side === "goal" ? ANY : BLANK;
  for (const at of places) cells[cellOf(shape, at)] = label;
}

/** @param {number[]} shape @param {number[]} coordinates */
function isInside(shape, coordinates) {
  return coordinates.every((value, axis) => value >= 0 && value < shape[axis]);
}
