import { moveCell, setCell } from "../model/draft.js";
import { ANY, BLANK, isRigid, parseLabel, WALL } from "../model/puzzle.js";
import { pieceAt } from "../model/rules.js";

/** @import {BoardHandler, Point} from "../board/input.js" */
/** @import {BoardView} from "../board/view.js" */
/** @import {Side} from "../model/draft.js" */
/** @import {Puzzle} from "../model/puzzle.js" */

/**
 * @typedef {object} Workbench
 * @property {() => Puzzle} draft
 * @property {(side: Side, cell: number) => number | undefined} brush What a stroke that begins on a
 *   cell paints, or undefined if the tool moves pieces.
 * @property {() => void} changed
 */

const SIGNS = new Map([
  [".", BLANK],
  ["Delete", BLANK],
  ["Backspace", BLANK],
  ["#", WALL],
  ["@", WALL],
  ["?", ANY],
]);

/**
 * Lets the user edit the start or the goal.
 * @implements {BoardHandler}
 */
export class EditHandler {
  #view;
  #side;
  #bench;
  /** @type {number | undefined} */
  #paint;
  #lastSet = -1;
  /** The cell that the move tool has picked up, or -1. */
  #held = -1;
  /** Digits typed on one cell make one number. */
  #typed = { cell: -1, digits: "" };

  /** @param {BoardView} view @param {Side} side @param {Workbench} bench */
  constructor(view, side, bench) {
    this.#view = view;
    this.#side = side;
    this.#bench = bench;
  }

  /** @param {Point} point */
  press({ cell }) {
    this.#paint = undefined;
    if (cell >= 0) this.activate(cell);
  }

  /** @param {Point} point */
  drag({ cell }) {
    if (cell >= 0 && cell !== this.#lastSet && this.#paint !== undefined)
      this.#set(cell, this.#paint);
  }

  /** @param {Point} point */
  release({ cell }) {
    if (cell >= 0 && this.#view.selection.length > 0 && cell !== this.#held) this.#moveTo(cell);
  }

  /** @param {number} cell */
  activate(cell) {
    const draft = this.#bench.draft();
    this.#typed.cell = -1;
    this.#paint = this.#bench.brush(this.#side, cell);
    if (this.#paint !== undefined) this.#set(cell, this.#paint);
    else if (this.#view.selection.length > 0) this.#moveTo(cell);
    else {
      this.#held = cell;
      this.#view.selection = isRigid(draft) ? pieceAt(draft, draft[this.#side], cell) : [cell];
    }
  }

  /** @param {string} key @param {number} cursor */
  key(key, cursor) {
    // After a click there is no cursor, and typing goes to the cell that was clicked.
    if (this.#view.cursor < 0 && this.#view.selection.length > 0) this.#view.cursor = this.#held;
    const cell = Math.max(cursor, this.#view.cursor);
    const digits = /^\d$/.test(key)
      ? (this.#typed.cell === cell ? this.#typed.digits : "") + key
      : "";
    this.#typed = { cell, digits };
    const label = SIGNS.get(key) ?? parseLabel(digits || key);
    if (label === undefined && key !== "Escape") return false;
    this.#view.cursor = cell;
    this.#view.selection = [];
    if (label !== undefined) this.#set(cell, label);
    return true;
  }

  /** @param {number} cell @param {number} label */
  #set(cell, label) {
    this.#lastSet = cell;
    setCell(this.#bench.draft(), this.#side, cell, label);
    this.#bench.changed();
  }

  /** @param {number} cell */
  #moveTo(cell) {
    moveCell(this.#bench.draft(), this.#side, this.#held, cell);
    this.#bench.changed();
  }
}
