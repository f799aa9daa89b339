import { neighbor } from "../model/grid.js";
import { moveWords } from "../model/notation.js";
import { BLANK, isRigid, labelText, movesByDirection, parseLabel } from "../model/puzzle.js";
import { pieceAt, push, pushesOf, travel } from "../model/rules.js";
import { announce } from "../ui/dom.js";
import { directionOfKey } from "./input.js";

/** @import {Direction} from "../model/grid.js" */
/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Step} from "../model/rules.js" */
/** @import {Timeline} from "../model/timeline.js" */
/** @import {BoardHandler, Point} from "./input.js" */
/** @import {BoardView} from "./view.js" */

/** Over half a cell, so that a piece does not flutter between two places. */
const DRAG_THRESHOLD = 0.55;

/**
 * How to play a puzzle, in a sentence or two.
 * @param {Puzzle} puzzle
 */
export function playHelp(puzzle) {
  if (movesByDirection(puzzle)) return "Tap or drag a tile, or use the arrow keys.";
  if (isRigid(puzzle)) return "Drag a piece, or type its letter and use the arrow keys.";
  return puzzle.shape.length > 2
    ? "Tap a tile, or choose it with the arrow and page keys and press Enter."
    : "Tap or drag a tile, or choose it with the arrow keys and press Enter.";
}

/**
 * Lets the user move the pieces of a timeline.
 * @implements {BoardHandler}
 */
export class PlayHandler {
  #view;
  #timeline;
  #play;
  /**
   * The cell under the pointer when it was pressed, which moves with its piece.
   * @type {Point | undefined}
   */
  #grip;
  #dragged = false;

  /**
   * @param {BoardView} view
   * @param {Timeline} timeline
   * @param {(steps: Step[]) => boolean} play May refuse.
   */
  constructor(view, timeline, play) {
    this.#view = view;
    this.#timeline = timeline;
    this.#play = play;
  }

  /** @param {Point} point */
  press(point) {
    this.#grip = point.cell < 0 ? undefined : point;
    this.#dragged = false;
  }

  /** @param {Point} point */
  drag(point) {
    while (this.#grip && this.#pull(this.#grip, point)) this.#dragged = true;
  }

  /** @param {Point} point */
  release(point) {
    const grip = this.#grip;
    this.#grip = undefined;
    if (!grip || this.#dragged || point.cell < 0) return;
    if (point.cell === grip.cell) this.#tap(point.cell);
    else this.#bring(grip.cell, point.cell);
  }

  /** @param {number} cell */
  activate(cell) {
    const { puzzle, cells } = this.#timeline;
    if (this.#view.selection.length > 0) this.#select(-1);
    else if (isRigid(puzzle) && cells[cell] > 0) this.#select(cell);
    else this.#tap(cell);
  }

  /** @param {string} key */
  key(key) {
    const { puzzle, cells } = this.#timeline;
    const view = this.#view;
    const direction = directionOfKey(puzzle.shape, key);
    const typed = isRigid(puzzle) ? cells.indexOf(parseLabel(key) || Number.NaN) : -1;
    if (direction && movesByDirection(puzzle)) {
      const behind = neighbor(puzzle.shape, cells.indexOf(BLANK), {
        ...direction,
        sign: -direction.sign,
      });
      this.#make(push(puzzle, cells, behind, direction));
    } else if (direction && view.selection.length > 0) {
      this.#pushSelection(view.selection[0], direction);
    } else if (typed >= 0 || key === "Escape") {
      if (typed >= 0) view.cursor = typed;
      this.#select(typed);
    } else {
      return false;
    }
    return true;
  }

  /**
   * Moves the gripped piece one cell towards the pointer.
   * @param {Point} grip
   * @param {Point} point
   */
  #pull(grip, point) {
    const { puzzle, cells } = this.#timeline;
    const pulls = [point.y - grip.y, point.x - grip.x]
      .map((distance, index) => ({ distance, axis: puzzle.shape.length - 2 + index, index }))
      .filter(({ distance }) => Math.abs(distance) > DRAG_THRESHOLD)
      .sort((a, b) => Math.abs(b.distance) - Math.abs(a.distance));
    for (const { distance, axis, index } of pulls) {
      const direction = { axis, sign: Math.sign(distance) };
      if (!this.#make(push(puzzle, cells, grip.cell, direction))) continue;
      grip.cell = neighbor(puzzle.shape, grip.cell, direction);
      grip[index === 0 ? "y" : "x"] += direction.sign;
      return true;
    }
    return false;
  }

  /** @param {number} cell @param {Direction} direction */
  #pushSelection(cell, direction) {
    const { puzzle, cells } = this.#timeline;
    if (!this.#make(push(puzzle, cells, cell, direction))) return;
    this.#view.cursor = neighbor(puzzle.shape, cell, direction);
    this.#view.selection = pieceAt(puzzle, cells, this.#view.cursor);
  }

  /**
   * Moves a piece that has only one way to go, and otherwise waits to be told where.
   * @param {number} cell
   */
  #tap(cell) {
    const { puzzle, cells } = this.#timeline;
    const [selected] = this.#view.selection;
    if (cells[cell] === BLANK && selected !== undefined) {
      this.#bring(selected, cell);
      return;
    }
    const pushes = pushesOf(puzzle, cells, cell);
    if (pushes.length === 1) this.#make(pushes[0]);
    else this.#select(pushes.length > 1 && !this.#view.selection.includes(cell) ? cell : -1);
  }

  /** @param {number} cell @param {number} destination */
  #bring(cell, destination) {
    const { puzzle, cells } = this.#timeline;
    const row = pushesOf(puzzle, cells, cell).find((steps) => steps[0].target === destination);
    this.#make(row ?? travel(puzzle, cells, cell, destination));
  }

  /**
   * Picks up the piece on a cell, and shows where it can go.
   * @param {number} cell -1 puts it down.
   */
  #select(cell) {
    const { puzzle, cells } = this.#timeline;
    const piece = pieceAt(puzzle, cells, cell);
    this.#view.selection = piece;
    this.#view.arrows = pushesOf(puzzle, cells, cell).map((steps) => ({
      piece,
      path: [piece[0], steps[0].target],
    }));
    this.#view.redraw();
    if (piece.length > 0) announce(`Holding ${labelText(puzzle, cells[cell])}`);
  }

  /** @param {Step[]} steps */
  #make(steps) {
    if (steps.length === 0 || !this.#play(steps)) return false;
    announce(moveWords(this.#timeline.puzzle, steps));
    return true;
  }
}
