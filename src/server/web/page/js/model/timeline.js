import { applyStep } from "./rules.js";
import { StepList } from "./step-list.js";

/** @import {Puzzle} from "./puzzle.js" */
/** @import {Step} from "./rules.js" */

/** @typedef {{piece: number[], shift: number}} Motion The cells that moved, and by how much. */

/**
 * @typedef {object} Change
 * @property {"seek" | "follow" | "branch" | "solution"} kind The player's move follows the timeline
 *   if it is the next one on it, and otherwise branches off.
 * @property {Motion[]} motions Empty after a jump.
 */

const MAX_ANIMATED_STEPS = 100;

/** The player's steps from the start, then those of a solution, and a place among them. */
export class Timeline {
  /** @type {((change: Change) => void)[]} */
  #listeners = [];
  /** The number of steps that have been applied to `cells`. */
  cursor = 0;
  /** The number of leading steps that are the player's. */
  played = 0;

  /** @param {Puzzle} puzzle */
  constructor(puzzle) {
    this.puzzle = puzzle;
    this.cells = [...puzzle.start];
    this.steps = new StepList(puzzle);
  }

  /** @param {(change: Change) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /** The number of counted moves before the cursor. */
  get move() {
    return this.steps.movesIn(this.cursor);
  }

  /** @param {number} cursor @param {boolean} [animate] */
  seek(cursor, animate = false) {
    this.#notify("seek", this.#walk(cursor, animate));
  }

  /**
   * Makes legal steps for the player.
   * @param {Step[]} steps
   */
  play(steps) {
    let cursor = this.cursor;
    let branched = false;
    for (const step of steps) {
      const next = cursor < this.steps.length ? this.steps.at(cursor) : undefined;
      if (next?.source !== step.source || next.target !== step.target) {
        this.steps.length = cursor;
        this.steps.push(step);
        this.played = cursor + 1;
        branched = true;
      }
      cursor++;
    }
    this.#notify(branched ? "branch" : "follow", this.#walk(cursor, true));
  }

  /**
   * Replaces everything after the first `base` steps.
   * @param {number} base
   * @param {StepList} solution
   */
  setSolution(base, solution) {
    this.#walk(Math.min(this.cursor, base), false);
    this.steps.length = base;
    this.played = base;
    for (let index = 0; index < solution.length; index++) {
      this.steps.push(solution.at(index), index === 0);
    }
    this.#notify("solution", []);
  }

  clear() {
    this.#walk(0, false);
    this.steps.length = 0;
    this.played = 0;
    this.#notify("branch", []);
  }

  /** @param {number} cursor @param {boolean} animate */
  #walk(cursor, animate) {
    const end = Math.max(0, Math.min(cursor, this.steps.length));
    const recorded = animate && Math.abs(end - this.cursor) <= MAX_ANIMATED_STEPS;
    const motions = [];
    while (this.cursor !== end) {
      const forward = this.cursor < end;
      const { source, target } = this.steps.at(forward ? this.cursor++ : --this.cursor);
      const from = forward ? source : target;
      const to = forward ? target : source;
      const piece = applyStep(this.puzzle, this.cells, from, to);
      if (recorded) motions.push({ piece, shift: to - from });
    }
    return motions;
  }

  /** @param {Change["kind"]} kind @param {Motion[]} motions */
  #notify(kind, motions) {
    for (const listener of this.#listeners) listener({ kind, motions });
  }
}
