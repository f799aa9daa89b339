// Draws the tray and the pieces. The tray is dark in both themes, so that pieces keep their colours.

import { sliceOf } from "../model/grid.js";
import { ANY, cellsWith, countLabels, isRigid, labelText, WALL } from "../model/puzzle.js";

/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Color} from "./colors.js" */
/** @import {Layout} from "./layout.js" */

/**
 * @typedef {object} Scene
 * @property {Puzzle} puzzle
 * @property {number[]} cells
 * @property {Layout} layout
 * @property {Map<number, Color>} colors
 * @property {Map<number, {x: number, y: number}>} offsets How far moving pieces lag behind their
 *   cells.
 */

export const FLOOR = "#171c26";
const FRAME = "#384256";
const SOCKET = "#1f2633";
const HATCH = "#556179";
const FAINT_INK = "#707d96";
const CAPTION_INK = "#c9d1e0";

/** Smaller cells are plain squares, which also keeps the largest boards quick to draw. */
export const MIN_DETAILED_SIZE = 15;

/** @param {CanvasRenderingContext2D} context @param {Scene} scene */
export function paintTray(context, { cells, layout }) {
  const { size, rim } = layout;
  fillBox(context, FRAME, 0, 0, layout.width, layout.height, rim * 1.1);
  for (const { x, y, width, height, caption } of layout.panels) {
    const margin = size * 0.04;
    fillBox(
      context,
      FLOOR,
      x - margin,
      y - margin,
      width + 2 * margin,
      height + 2 * margin,
      size * 0.14,
    );
    if (size < 24) continue;
    write(
      context,
      caption,
      CAPTION_INK,
      x + width / 2,
      y - size * 0.33,
      Math.min(15, size * 0.36),
      width,
    );
  }
  cells.forEach((label, cell) => {
    const [x, y] = [layout.x[cell], layout.y[cell]];
    if (label === WALL) paintWall(context, x, y, size);
    else if (size >= MIN_DETAILED_SIZE) {
      fillBox(
        context,
        SOCKET,
        x + size * 0.08,
        y + size * 0.08,
        size * 0.84,
        size * 0.84,
        size * 0.1,
      );
      if (label === ANY)
        write(context, "?", FAINT_INK, x + size / 2, y + size / 2, size * 0.36, size);
    }
  });
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene */
export function paintPieces(context, scene) {
  const { puzzle, cells } = scene;
  if (isRigid(puzzle)) {
    for (const label of countLabels(cells).keys())
      paintPiece(context, scene, cellsWith(cells, label));
    return;
  }
  cells.forEach((label, cell) => {
    if (label > 0 && !scene.offsets.has(cell)) paintPiece(context, scene, [cell]);
  });
  for (const cell of scene.offsets.keys()) paintPiece(context, scene, [cell]);
}

/**
 * The area of some cells, less a margin, as overlapping boxes of up to 2x2 cells.
 * @param {Scene} scene
 * @param {number[]} piece
 * @param {number} margin In cells.
 */
export function silhouette({ puzzle, layout }, piece, margin) {
  const { columns } = sliceOf(puzzle.shape);
  const { size } = layout;
  const path = new Path2D();
  for (const cell of piece) {
    const right = (cell + 1) % columns > 0 && piece.includes(cell + 1);
    const below = piece.includes(cell + columns);
    const square = right && below && piece.includes(cell + columns + 1);
    const boxes = square ? [[2, 2]] : [[right ? 2 : 1, 1], ...(below ? [[1, 2]] : [])];
    for (const [width, height] of boxes) {
      path.roundRect(
        layout.x[cell] + margin * size,
        layout.y[cell] + margin * size,
        (width - 2 * margin) * size,
        (height - 2 * margin) * size,
        size * ((puzzle.pieces === "cars" ? 0.27 : 0.16) - margin),
      );
    }
  }
  return path;
}

/**
 * A point in the middle of a piece, or of its first cell if it is no rectangle.
 * @param {Layout} layout
 * @param {number[]} piece
 */
export function centerOf({ x, y, size }, piece) {
  const [first, last] = [piece[0], piece[piece.length - 1]];
  const area = ((x[last] - x[first]) / size + 1) * ((y[last] - y[first]) / size + 1);
  const between = piece.every((cell) => x[cell] >= x[first] && x[cell] <= x[last]);
  const corner = between && Math.round(area) === piece.length ? last : first;
  return { x: (x[first] + x[corner] + size) / 2, y: (y[first] + y[corner] + size) / 2 };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {string} ink
 * @param {number} x
 * @param {number} y
 * @param {number} height
 * @param {number} maxWidth
 */
export function write(context, text, ink, x, y, height, maxWidth) {
  context.font = `650 ${Math.round(height)}px Inter, system-ui, sans-serif`;
  context.textAlign = "center";
  context.fillStyle = ink;
  context.fillText(text, x, y + height * 0.36, maxWidth);
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {number[]} piece */
function paintPiece(context, scene, piece) {
  const { layout } = scene;
  const { size } = layout;
  const label = scene.cells[piece[0]];
  const color = scene.colors.get(label);
  if (!color) return;
  const { x, y } = scene.offsets.get(piece[0]) ?? { x: 0, y: 0 };
  if (size < MIN_DETAILED_SIZE && !isRigid(scene.puzzle)) {
    context.fillStyle = color.face;
    context.fillRect(layout.x[piece[0]] + x, layout.y[piece[0]] + y, size * 0.92, size * 0.92);
    return;
  }
  const path = silhouette(scene, piece, 0.045);
  const depth = size * 0.04;
  context.save();
  context.translate(x, y + depth / 2);
  context.fillStyle = color.edge;
  context.fill(path);
  context.translate(0, -depth);
  context.fillStyle = color.face;
  context.fill(path);
  const text = labelText(scene.puzzle, label);
  const height = Math.min(size < 40 ? 0.48 : 0.38, 1.25 / text.length) * size;
  const center = centerOf(layout, piece);
  if (height >= 7) write(context, text, color.ink, center.x, center.y, height, size * 0.8);
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function paintWall(context, x, y, size) {
  if (size < MIN_DETAILED_SIZE) {
    context.fillStyle = FRAME;
    context.fillRect(x, y, size, size);
    return;
  }
  const [left, top, side] = [x + size * 0.03, y + size * 0.03, size * 0.94];
  fillBox(context, FRAME, left, top, side, side, size * 0.06);
  context.beginPath();
  for (const share of [0.4, 0.7, 1, 1.3, 1.6]) {
    const [near, far] = [Math.max(0.12, share - 0.88), Math.min(0.88, share - 0.12)];
    context.moveTo(left + near * side, top + far * side);
    context.lineTo(left + far * side, top + near * side);
  }
  context.strokeStyle = HATCH;
  context.lineWidth = Math.max(1, size * 0.035);
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} fill
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 * @param {number} radius
 */
function fillBox(context, fill, x, y, width, height, radius) {
  context.fillStyle = fill;
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
  context.fill();
}
