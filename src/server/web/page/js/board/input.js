// Turns the pointer and the keyboard into events on a board's cells.

import { cellCount, coordinatesOf, neighbor, sliceOf } from "../model/grid.js";
import { ANY, BLANK, labelText, WALL } from "../model/puzzle.js";
import { announce } from "../ui/dom.js";
import { cellAt } from "./layout.js";

/** @import {Direction} from "../model/grid.js" */
/** @import {Scene} from "./paint.js" */
/** @import {BoardView} from "./view.js" */

/**
 * @typedef {{cell: number, x: number, y: number}} Point The cell or -1, and a place measured in
 *   cells.
 */

/**
 * @typedef {object} BoardHandler
 * @property {(point: Point) => void} press
 * @property {(point: Point) => void} drag
 * @property {(point: Point) => void} release
 * @property {(cell: number) => void} activate Enter or Space was pressed on a cell.
 * @property {(key: string, cell: number) => boolean} key Says whether it used the key.
 */

/** For each key, its axis counted from the last one, and its sign. */
const DIRECTION_KEYS = new Map([
  ["ArrowLeft", [1, -1]],
  ["ArrowRight", [1, 1]],
  ["ArrowUp", [2, -1]],
  ["ArrowDown", [2, 1]],
  ["PageUp", [3, -1]],
  ["PageDown", [3, 1]],
]);

/** @param {number[]} shape @param {string} key @returns {Direction | undefined} */
export function directionOfKey(shape, key) {
  const [fromEnd, sign] = DIRECTION_KEYS.get(key) ?? [];
  if (!fromEnd || (fromEnd === 3 && shape.length < 3)) return undefined;
  return { axis: shape.length - fromEnd, sign };
}

/**
 * @param {BoardView} view
 * @param {() => BoardHandler | undefined} handler Gives the present handler.
 */
export function handleInput(view, handler) {
  view.canvas.tabIndex = 0;
  view.canvas.setAttribute("role", "application");
  handlePointer(view, handler);
  handleKeys(view, handler);
}

/** @param {BoardView} view @param {() => BoardHandler | undefined} handler */
function handlePointer(view, handler) {
  const { canvas } = view;
  /** @param {Scene} scene @param {PointerEvent} event @returns {Point} */
  const pointOf = ({ layout }, event) => {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    return { cell: cellAt(layout, x, y), x: x / layout.size, y: y / layout.size };
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (!view.scene || !event.isPrimary || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    view.cursor = -1;
    handler()?.press(pointOf(view.scene, event));
    view.redraw();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!view.scene) return;
    const point = pointOf(view.scene, event);
    if (canvas.hasPointerCapture(event.pointerId)) handler()?.drag(point);
    // Cells this small have no room for their labels.
    else
      canvas.title =
        view.scene.layout.size < 24 && point.cell >= 0 ? describe(view.scene, point.cell) : "";
  });
  canvas.addEventListener("pointerup", (event) => {
    if (view.scene && canvas.hasPointerCapture(event.pointerId))
      handler()?.release(pointOf(view.scene, event));
  });
}

/** @param {BoardView} view @param {() => BoardHandler | undefined} handler */
function handleKeys(view, handler) {
  view.canvas.addEventListener("keydown", (event) => {
    const { scene } = view;
    if (!scene || event.ctrlKey || event.metaKey || event.altKey) return;
    const cell = Math.max(0, view.cursor);
    const direction = directionOfKey(scene.puzzle.shape, event.key);
    if (handler()?.key(event.key, cell)) {
      view.redraw();
    } else if (direction) {
      view.cursor = moveCursor(scene.puzzle.shape, cell, direction);
      announce(describe(scene, view.cursor));
    } else if (event.key === "Enter" || event.key === " ") {
      view.cursor = cell;
      handler()?.activate(cell);
    } else {
      return;
    }
    event.preventDefault();
    view.redraw();
  });
  view.canvas.addEventListener("blur", () => {
    view.cursor = -1;
    view.redraw();
  });
}

/**
 * Page Up and Page Down go through all slices in turn.
 * @param {number[]} shape
 * @param {number} cell
 * @param {Direction} direction
 */
function moveCursor(shape, cell, { axis, sign }) {
  const { rows, columns } = sliceOf(shape);
  const slices = [cellCount(shape) / (rows * columns), rows, columns];
  const next = neighbor(slices, cell, { axis: axis - shape.length + 3, sign });
  return next < 0 ? cell : next;
}

/** @param {Scene} scene @param {number} cell */
function describe({ puzzle, cells }, cell) {
  const words = { [BLANK]: "Empty", [WALL]: "Wall", [ANY]: "Anything" };
  const content =
    words[/** @type {keyof typeof words} */ (cells[cell])] ?? labelText(puzzle, cells[cell]);
  return `${content || "Piece"} at ${coordinatesOf(puzzle.shape, cell).join(", ")}`;
}
