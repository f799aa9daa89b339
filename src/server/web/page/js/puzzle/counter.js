import { stream } from "../api/client.js";
import { puzzleMessage } from "../api/convert.js";
import { Task } from "../tasks.js";
import { onClick } from "../ui/dom.js";
import { formatCount } from "../ui/format.js";
import { Message } from "../ui/message.js";

/** @import {Puzzle} from "../model/puzzle.js" */

const OFFER = "Count all shortest solutions";

/** Counts the shortest solutions of a puzzle whose length is proven. */
export class Counter {
  #message = new Message("#count-message");
  #task = new Task(this.#message.fail);
  #button = onClick("#count", () => this.#toggle());
  /** @type {Puzzle | undefined} */
  #puzzle;
  #limits;

  /** @param {() => object} limits */
  constructor(limits) {
    this.#limits = limits;
  }

  /** @param {Puzzle} [puzzle] Without one, the offer is withdrawn. */
  offer(puzzle) {
    this.#task.abort();
    this.#puzzle = puzzle;
    this.#button.hidden = !puzzle;
    this.#button.textContent = OFFER;
    this.#message.clear();
  }

  async #toggle() {
    const puzzle = this.#puzzle;
    if (!puzzle || this.#task.running) {
      this.offer(puzzle);
      return;
    }
    this.#button.textContent = "Stop counting";
    this.#message.clear();
    await this.#task.run((signal) => this.#count(puzzle, signal));
    if (!this.#task.running) this.#button.textContent = OFFER;
  }

  /** @param {Puzzle} puzzle @param {AbortSignal} signal */
  async #count(puzzle, signal) {
    const request = { puzzle: puzzleMessage(puzzle), limits: this.#limits(), countOnly: true };
    for await (const { total } of stream("ListSolutions", request, signal)) {
      if (total?.solutions === undefined) continue;
      this.#button.hidden = true;
      this.#message.show(
        total.solutions === "1"
          ? "This is the only shortest solution."
          : `There are ${formatCount(total.solutions)} shortest solutions.`,
      );
      return;
    }
    throw new Error("A limit came before the count was complete.");
  }
}
