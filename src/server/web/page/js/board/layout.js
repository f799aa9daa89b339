// Where each cell is drawn. A board is cut into panels: one for each slice of its last two axes,
// and several for a slice that is too long to show in one piece.

import { cellCount, coordinatesOf, sliceOf } from "../model/grid.js";

/** @typedef {{x: number, y: number, width: number, height: number, caption: string}} Panel */

/**
 * @typedef {object} Layout All lengths are in CSS pixels.
 * @property {number} width
 * @property {number} height
 * @property {number} size The side of a cell.
 * @property {number} rim The width of the tray's frame.
 * @property {number[]} x The left edge of each cell.
 * @property {number[]} y The top edge of each cell.
 * @property {Panel[]} panels
 */

const MAX_CELL_SIZE = 128;
/** No board of blocks is longer, so no piece is cut in two. */
const MAX_UNFOLDED_SIDE = 128;

/**
 * Fits a board into a width and a height.
 * @param {number[]} shape
 * @param {number} width
 * @param {number} height
 * @returns {Layout}
 */
export function layOut(shape, width, height) {
  const { rows, columns } = sliceOf(shape);
  const outer = shape.slice(0, -2);
  const [panelRows, panelColumns] = [fold(rows, columns), fold(columns, rows)];
  const folds = Math.ceil(rows / panelRows) * Math.ceil(columns / panelColumns);
  const count = cellCount(outer) * folds;

  // These lengths are in cells.
  const rim = Math.max(folds > 1 ? 0.7 : 0.24, 0.025 * Math.min(panelRows, panelColumns));
  const caption = cellCount(outer) > 1 ? 0.42 : 0;
  const [pitchX, pitchY] = [panelColumns + rim, panelRows + rim + caption];
  const extent = (/** @type {number} */ across) => [
    across * pitchX + rim,
    Math.ceil(count / across) * pitchY + rim,
  ];
  const fit = (/** @type {number} */ across) =>
    Math.min(width / extent(across)[0], height / extent(across)[1], MAX_CELL_SIZE);
  const across = panelsAcross(outer, count).reduce((best, next) =>
    fit(next) >= fit(best) ? next : best,
  );
  const size = fit(across);

  /** @type {Layout} */
  const layout = {
    width: extent(across)[0] * size,
    height: extent(across)[1] * size,
    size,
    rim: rim * size,
    x: [],
    y: [],
    panels: [],
  };
  for (let cell = 0; cell < cellCount(shape); cell++) {
    const [slice, row, column] = coordinatesOf([count / folds, rows, columns], cell);
    const index = slice * folds + Math.floor(row / panelRows) + Math.floor(column / panelColumns);
    layout.panels[index] ??= {
      x: (rim + (index % across) * pitchX) * size,
      y: (rim + caption + Math.floor(index / across) * pitchY) * size,
      width: Math.min(panelColumns, columns - column) * size,
      height: Math.min(panelRows, rows - row) * size,
      caption: caption ? `Layer ${coordinatesOf(outer, slice).join(", ")}` : "",
    };
    layout.x.push(layout.panels[index].x + (column % panelColumns) * size);
    layout.y.push(layout.panels[index].y + (row % panelRows) * size);
  }
  return layout;
}

/**
 * The cell at a point, or -1.
 * @param {Layout} layout
 * @param {number} x
 * @param {number} y
 */
export function cellAt({ size, x: lefts, y: tops }, x, y) {
  return lefts.findIndex(
    (left, cell) => x >= left && x < left + size && y >= tops[cell] && y < tops[cell] + size,
  );
}

/**
 * The length into which a side is cut.
 * @param {number} side
 * @param {number} otherSide
 */
function fold(side, otherSide) {
  return side > MAX_UNFOLDED_SIDE ? Math.ceil(Math.sqrt(side * (otherSide + 0.25))) : side;
}

/**
 * The numbers of panels that a row may have. With four or more axes, rows follow the axes.
 * @param {number[]} outer
 * @param {number} count
 */
function panelsAcross(outer, count) {
  if (outer.filter((side) => side > 1).length < 2) {
    return Array.from({ length: count }, (_, index) => index + 1);
  }
  return outer.map((_, axis) => cellCount(outer.slice(axis)));
}
