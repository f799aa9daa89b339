// Draws what lies around and over the pieces: doors, the selection, the cursor and arrows.

import { directionsOf, neighbor } from "../model/grid.js";
import {
  BLANK,
  cellsWith,
  countLabels,
  hasPartialGoal,
  isRigid,
  labelText,
} from "../model/puzzle.js";
import { centerOf, FLOOR, silhouette, write } from "./paint.js";

/** @import {Scene} from "./paint.js" */

/**
 * @typedef {object} Arrow
 * @property {number[]} piece
 * @property {number[]} path The positions of the piece's first cell.
 */

const WHITE = "#fff";
/** More would hide the board. */
const MAX_DOORS = 100;
const MIN_BADGED_SIZE = 24;

/**
 * Marks the gap in the frame through which the goal piece leaves.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 */
export function paintExit(context, scene) {
  const { puzzle, layout } = scene;
  const door = cellsWith(puzzle.goal, Math.max(...puzzle.goal));
  const color = scene.colors.get(puzzle.goal[door[0]]);
  if (!color) return;
  const { size, rim } = layout;
  const last = door[door.length - 1];
  tint(context, scene, door, color.face);

  context.save();
  const sideways = puzzle.pieces === "cars";
  const along = door.map((cell) => (sideways ? layout.y : layout.x)[cell]);
  const [from, to] = [Math.min(...along), Math.max(...along) + size];
  // From here on, x runs along the edge and y points out of the tray.
  if (sideways) context.transform(0, 1, 1, 0, layout.x[last] + size, (from + to) / 2);
  else context.translate((from + to) / 2, layout.y[last] + size);
  context.fillStyle = color.face;
  context.beginPath();
  context.roundRect(
    (from - to) / 2 + size * 0.06,
    rim * 0.2,
    to - from - size * 0.12,
    rim,
    rim * 0.2,
  );
  context.fill();
  context.beginPath();
  context.moveTo(-rim * 0.36, rim * 0.45);
  context.lineTo(0, rim * 0.75);
  context.lineTo(rim * 0.36, rim * 0.45);
  stroke(context, WHITE, rim * 0.14);
  context.restore();
}

/**
 * The places that a goal with free cells still wants filled, each as its cells.
 * @param {Scene} scene
 */
export function openDoors({ puzzle, cells }) {
  if (!hasPartialGoal(puzzle)) return [];
  const doors = isRigid(puzzle)
    ? [...countLabels(puzzle.goal).keys()].map((label) => cellsWith(puzzle.goal, label))
    : puzzle.goal.flatMap((label, cell) => (label > 0 ? [[cell]] : []));
  doors.push(...cellsWith(puzzle.goal, BLANK).map((cell) => [cell]));
  if (doors.length > MAX_DOORS) return [];
  return doors.filter((door) => door.some((cell) => cells[cell] !== puzzle.goal[cell]));
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {number[]} piece */
export function paintSelection(context, scene, piece) {
  const { x, y } = scene.offsets.get(piece[0]) ?? { x: 0, y: 0 };
  context.save();
  context.translate(x, y);
  traceOutline(context, scene, piece);
  stroke(context, WHITE, Math.max(2, scene.layout.size * 0.055));
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {number} cell */
export function paintCursor(context, { layout: { x, y, size } }, cell) {
  context.beginPath();
  context.roundRect(
    x[cell] + size * 0.14,
    y[cell] + size * 0.12,
    size * 0.72,
    size * 0.72,
    size * 0.1,
  );
  stroke(context, FLOOR, Math.max(4, size * 0.08));
  stroke(context, WHITE, Math.max(2, size * 0.04));
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {Arrow} arrow */
export function paintArrow(context, { layout }, { piece, path }) {
  const center = centerOf(layout, piece);
  const points = path.map((cell) => ({
    x: center.x + layout.x[cell] - layout.x[path[0]],
    y: center.y + layout.y[cell] - layout.y[path[0]],
  }));
  const heading = (/** @type {number} */ index) =>
    Math.atan2(points[index + 1].y - points[index].y, points[index + 1].x - points[index].x);
  /**
   * @param {number} index
   * @param {number} angle
   * @param {number} cells
   * @returns {[number, number]}
   */
  const beside = (index, angle, cells) => [
    points[index].x + Math.cos(angle) * cells * layout.size,
    points[index].y + Math.sin(angle) * cells * layout.size,
  ];
  const tip = points.length - 1;
  context.beginPath();
  // The arrow begins clear of the piece's label.
  context.moveTo(...beside(0, heading(0), 0.32));
  for (const { x, y } of points.slice(1)) context.lineTo(x, y);
  context.moveTo(...beside(tip, heading(tip - 1) + 2.4, 0.22));
  context.lineTo(points[tip].x, points[tip].y);
  context.lineTo(...beside(tip, heading(tip - 1) - 2.4, 0.22));
  stroke(context, FLOOR, Math.max(4, layout.size * 0.13));
  stroke(context, WHITE, Math.max(2, layout.size * 0.07));
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {number[]} door */
export function paintDoor(context, scene, door) {
  const { size } = scene.layout;
  const { face } = colorOfDoor(scene, door);
  const width = Math.max(1.5, size * 0.06);
  if (isRigid(scene.puzzle)) tint(context, scene, door, face);
  traceOutline(context, scene, door);
  if (size < MIN_BADGED_SIZE) {
    stroke(context, face, width * 1.5);
    return;
  }
  stroke(context, FLOOR, width * 1.8);
  context.setLineDash([size * 0.11, size * 0.139]);
  stroke(context, face, width);
  context.setLineDash([]);
}

/**
 * Names the piece that a door wants.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number[]} door
 */
export function paintBadge(context, scene, door) {
  const { size, x, y } = scene.layout;
  if (size < MIN_BADGED_SIZE) return;
  const label = scene.puzzle.goal[door[0]];
  const { face, ink } = colorOfDoor(scene, door);
  const [left, top, radius] = [x[door[0]] + size * 0.14, y[door[0]] + size * 0.14, size * 0.18];
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  stroke(context, FLOOR, size * 0.06);
  context.fillStyle = face;
  context.fill();
  const text = label === BLANK ? "0" : labelText(scene.puzzle, label);
  write(context, text, ink, left, top, radius * 1.3, radius * 1.6);
}

/** @param {Scene} scene @param {number[]} door */
function colorOfDoor({ puzzle, colors }, door) {
  return colors.get(puzzle.goal[door[0]]) ?? { face: WHITE, ink: FLOOR };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number[]} cells
 * @param {string} color
 */
function tint(context, scene, cells, color) {
  context.globalAlpha = 0.24;
  context.fillStyle = color;
  context.fill(silhouette(scene, cells, 0.045));
  context.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene @param {number[]} piece */
function traceOutline(context, { puzzle, layout }, piece) {
  const { size } = layout;
  context.beginPath();
  for (const cell of piece) {
    const [x, y] = [layout.x[cell], layout.y[cell]];
    if (piece.length === 1) {
      context.roundRect(x + size * 0.02, y + size * 0.02, size * 0.96, size * 0.96, size * 0.14);
      continue;
    }
    for (const direction of directionsOf(puzzle.shape)) {
      if (piece.includes(neighbor(puzzle.shape, cell, direction))) continue;
      const far = direction.sign > 0 ? size : 0;
      const across = direction.axis === 0;
      context.moveTo(x + (across ? 0 : far), y + (across ? far : 0));
      context.lineTo(x + (across ? size : far), y + (across ? far : size));
    }
  }
}

/** @param {CanvasRenderingContext2D} context @param {string} color @param {number} width */
function stroke(context, color, width) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.lineCap = "round";
  context.lineJoin = "round";
  context.stroke();
}
