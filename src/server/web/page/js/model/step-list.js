import { joins } from "./rules.js";

/** @import {Puzzle} from "./puzzle.js" */
/** @import {Step} from "./rules.js" */

/** More steps than this would take a browser minutes to load. */
export const MAX_STEPS = 5_000_000;
export const TOO_MANY_STEPS =
  "This solution has over 5 million steps, which is too many to play here. The slided command prints it.";

/** Steps, grouped into counted moves. They are packed, since a solution can have millions. */
export class StepList {
  /** For each step: its label, its source and target as two halves, and its move. */
  #data = new Uint32Array(3 * 64);
  #puzzle;
  length = 0;

  /** @param {Puzzle} puzzle */
  constructor(puzzle) {
    this.#puzzle = puzzle;
  }

  /** @param {number} index @returns {Step} */
  at(index) {
    const cells = this.#data[3 * index + 1];
    return { label: this.#data[3 * index], source: cells >>> 16, target: cells & 0xffff };
  }

  /**
   * @param {Step} step
   * @param {boolean} [apart] Begins a move, whatever came before.
   */
  push(step, apart = false) {
    if (3 * this.length === this.#data.length) {
      const larger = new Uint32Array(2 * this.#data.length);
      larger.set(this.#data);
      this.#data = larger;
    }
    const joined = !apart && this.length > 0 && joins(this.#puzzle, this.at(this.length - 1), step);
    const offset = 3 * this.length;
    this.#data[offset] = step.label;
    this.#data[offset + 1] = (step.source << 16) | step.target;
    this.#data[offset + 2] = this.moveCount - Number(joined);
    this.length++;
  }

  get moveCount() {
    return this.movesIn(this.length);
  }

  /**
   * How many moves the first steps have begun.
   * @param {number} steps
   */
  movesIn(steps) {
    return steps === 0 ? 0 : this.#data[3 * steps - 1] + 1;
  }

  /**
   * How many steps the first moves take.
   * @param {number} moves
   */
  stepsIn(moves) {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#data[3 * middle + 2] < moves) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The steps of each move, from one move on.
   * @param {number} [first]
   */
  *moves(first = 0) {
    for (let index = this.stepsIn(first), move = first; index < this.length; move++) {
      const steps = [];
      while (index < this.length && this.#data[3 * index + 2] === move)
        steps.push(this.at(index++));
      yield steps;
    }
  }
}
