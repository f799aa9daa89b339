import { boardText } from "../model/notation.js";
import { isRigid } from "../model/puzzle.js";
import { element } from "../ui/dom.js";
import { colorsOf } from "./colors.js";
import { layOut } from "./layout.js";
import {
  openDoors,
  paintArrow,
  paintBadge,
  paintCursor,
  paintDoor,
  paintExit,
  paintSelection,
} from "./marks.js";
import { MIN_DETAILED_SIZE, paintPieces, paintTray } from "./paint.js";

/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Motion} from "../model/timeline.js" */
/** @import {Arrow} from "./marks.js" */
/** @import {Scene} from "./paint.js" */

/** A moving piece covers about two thirds of its remaining way in this time. */
const EASE_MS = 42;
const MAX_DESCRIBED_CELLS = 400;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

let descriptions = 0;

/** A board on a canvas, as large as the width and the `max-height` of its host allow. */
export class BoardView {
  canvas = element("canvas");
  /** @type {Scene | undefined} */
  scene;
  /** @type {number[]} */
  selection = [];
  /** @type {Arrow[]} */
  arrows = [];
  /** The cell that has the keyboard's cursor, or -1. */
  cursor = -1;

  #host;
  #description = element("span", "board-text");
  #frame = 0;
  #lastFrameTime = 0;

  /**
   * @param {HTMLElement} host
   * @param {string} name For screen readers.
   */
  constructor(host, name) {
    this.#host = host;
    this.#description.id = `board-text-${descriptions++}`;
    this.#description.hidden = true;
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", name);
    this.canvas.setAttribute("aria-describedby", this.#description.id);
    this.canvas.hidden = true;
    host.append(this.canvas, this.#description);
    // Resizing the canvas within the observer's call would resize the host again.
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(host);
    addEventListener("resize", () => this.#fit());
  }

  /**
   * @param {Puzzle} puzzle
   * @param {number[]} cells The view shows later changes on `update`.
   */
  show(puzzle, cells) {
    const layout = this.#layOut(puzzle);
    this.scene = { puzzle, cells, layout, colors: colorsOf(puzzle), offsets: new Map() };
    this.selection = [];
    this.arrows = [];
    if (this.cursor >= cells.length) this.cursor = -1;
    this.canvas.hidden = false;
    this.#sizeCanvas(this.scene);
    this.update();
  }

  /**
   * Shows the cells as they are now.
   * @param {Motion[]} [motions] How they came to be so.
   */
  update(motions = []) {
    if (!this.scene) return;
    const { puzzle, cells, layout, offsets } = this.scene;
    if (offsets.size === 0) this.#lastFrameTime = performance.now();
    if (motions.length === 0) offsets.clear();
    const glides = !reducedMotion.matches && layout.size >= MIN_DETAILED_SIZE;
    for (const { piece, shift } of glides ? motions : []) {
      const [from, to] = [piece[0], piece[0] + shift];
      const { x, y } = offsets.get(from) ?? { x: 0, y: 0 };
      offsets.delete(from);
      offsets.set(to, {
        x: x + layout.x[from] - layout.x[to],
        y: y + layout.y[from] - layout.y[to],
      });
    }
    this.#description.textContent =
      cells.length <= MAX_DESCRIBED_CELLS ? boardText(puzzle, cells) : `${cells.length} cells`;
    this.redraw();
  }

  /** Draws the board with its selection, arrows and cursor in the next frame. */
  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#ease();
      this.#paint();
      if (this.scene?.offsets.size) this.redraw();
    });
  }

  /** @param {Puzzle} puzzle */
  #layOut(puzzle) {
    const height = Number.parseFloat(getComputedStyle(this.#host).maxHeight);
    return layOut(puzzle.shape, Math.max(1, this.#host.clientWidth), height || 1);
  }

  #fit() {
    if (!this.scene || this.#host.clientWidth === 0) return;
    this.scene.layout = this.#layOut(this.scene.puzzle);
    this.#sizeCanvas(this.scene);
    this.#paint();
  }

  /** @param {Scene} scene */
  #sizeCanvas({ layout }) {
    this.canvas.style.width = `${layout.width}px`;
    this.canvas.style.height = `${layout.height}px`;
    this.canvas.style.borderRadius = `${layout.rim}px`;
  }

  #ease() {
    const now = performance.now();
    const rest = Math.exp((this.#lastFrameTime - now) / EASE_MS);
    this.#lastFrameTime = now;
    for (const [cell, offset] of this.scene?.offsets ?? []) {
      offset.x *= rest;
      offset.y *= rest;
      if (Math.hypot(offset.x, offset.y) < 0.3) this.scene?.offsets.delete(cell);
    }
  }

  #paint() {
    const { scene, canvas } = this;
    const context = canvas.getContext("2d");
    if (!scene || !context) return;
    const { width, height } = scene.layout;
    // Setting the size also clears the canvas and resets its state.
    canvas.width = Math.ceil(width * devicePixelRatio);
    canvas.height = Math.ceil(height * devicePixelRatio);
    context.scale(canvas.width / width, canvas.height / height);

    const hasExit = scene.puzzle.goalName === "exit";
    const doors = hasExit ? [] : openDoors(scene);
    paintTray(context, scene);
    if (hasExit) paintExit(context, scene);
    // Over blocks and cars, a door's outline would cross their labels.
    const [under, over] = isRigid(scene.puzzle) ? [doors, []] : [[], doors];
    for (const door of under) paintDoor(context, scene, door);
    paintPieces(context, scene);
    for (const door of over) paintDoor(context, scene, door);
    for (const door of doors) paintBadge(context, scene, door);
    paintSelection(context, scene, this.selection);
    for (const arrow of this.arrows) paintArrow(context, scene, arrow);
    if (this.cursor >= 0 && !this.selection.includes(this.cursor))
      paintCursor(context, scene, this.cursor);
  }
}
