// Cells of a box, which are numbered in row-major order.

/** @typedef {{axis: number, sign: number}} Direction */

export const MAX_CELLS = 10_000;
const MAX_AXES = 16;

/** @param {number[]} shape */
export function cellCount(shape) {
  return shape.reduce((count, side) => count * side, 1);
}

/**
 * The rows and columns of one slice, which are the last two axes.
 * @param {number[]} shape
 */
export function sliceOf(shape) {
  return { rows: shape.at(-2) ?? 1, columns: shape.at(-1) ?? 1 };
}

/** @param {number[]} shape @param {number} cell */
export function coordinatesOf(shape, cell) {
  const coordinates = [...shape];
  let rest = cell;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    coordinates[axis] = rest % shape[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return coordinates;
}

/** @param {number[]} shape @param {number[]} coordinates */
export function cellOf(shape, coordinates) {
  return shape.reduce((cell, side, axis) => cell * side + coordinates[axis], 0);
}

/** @param {number[]} shape @returns {Direction[]} */
export function directionsOf(shape) {
  return shape.flatMap((_, axis) => [-1, 1].map((sign) => ({ axis, sign })));
}

/**
 * The next cell in a direction, or -1 at the edge.
 * @param {number[]} shape
 * @param {number} cell
 * @param {Direction} direction
 */
export function neighbor(shape, cell, { axis, sign }) {
  if (axis < 0) return -1;
  const stride = cellCount(shape.slice(axis + 1));
  const coordinate = (Math.floor(cell / stride) % shape[axis]) + sign;
  return coordinate >= 0 && coordinate < shape[axis] ? cell + sign * stride : -1;
}

/**
 * The direction from a cell to its neighbour.
 * @param {number[]} shape
 * @param {number} source
 * @param {number} target
 * @returns {Direction}
 */
export function directionBetween(shape, source, target) {
  const distance = Math.abs(target - source);
  let axis = shape.length - 1;
  for (let stride = shape[axis]; axis > 0 && stride <= distance; stride *= shape[axis]) axis--;
  return { axis, sign: Math.sign(target - source) };
}

/**
 * Reads a shape such as "4x4".
 * @param {string} text
 */
export function parseShape(text) {
  const sides = text.trim().split(/[x×*,\s]+/i);
  if (!sides.every((side) => /^[1-9]\d*$/.test(side))) {
    throw new Error("Write the shape as its sides, such as 4x4 or 3x3x3.");
  }
  const shape = sides.map(Number);
  if (shape.length > MAX_AXES || cellCount(shape) > MAX_CELLS) {
    throw new Error("A board may have at most 10,000 cells and 16 axes.");
  }
  return shape;
}
