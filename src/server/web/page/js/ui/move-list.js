import { moveSigns, moveStyles, moveWords } from "../model/notation.js";
import { breathe, Task } from "../tasks.js";
import { copy } from "./clipboard.js";
import { element, fillFromTemplate, find, onClick } from "./dom.js";
import { formatCount, plural } from "./format.js";
import { Message } from "./message.js";

/** @import {Timeline} from "../model/timeline.js" */

/** Only the page of moves around the present one is in the document. */
const PAGE_SIZE = 120;
const MAX_COPIED_STEPS = 200_000;

/** Lists the moves of a timeline, and copies or saves them. */
export class MoveList {
  /** @type {Timeline | undefined} */
  #timeline;
  #host;
  #list;
  #style;
  #message;
  #export;
  #first = -1;

  /** @param {HTMLElement} host @param {(moves: number) => void} jump */
  constructor(host, jump) {
    fillFromTemplate(host, "#moves-template");
    this.#host = host;
    this.#list = find(".move-list", HTMLOListElement, host);
    this.#style = find(".move-style", HTMLSelectElement, host);
    this.#message = new Message(".message", host);
    this.#export = new Task(this.#message.fail);
    this.#list.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLLIElement) jump(target.value);
    });
    onClick(".copy", () => this.#export.run((signal) => this.#copy(signal)), host);
    onClick(".save", () => this.#export.run((signal) => this.#save(signal)), host);
  }

  /** @param {Timeline} timeline */
  attach(timeline) {
    this.#timeline = timeline;
    const chosen = this.#style.value;
    this.#style.replaceChildren(
      ...moveStyles(timeline.puzzle).map(
        ({ name }) => new Option(name, name, false, name === chosen),
      ),
    );
    timeline.listen(({ kind }) => this.#render(timeline, kind === "branch" || kind === "solution"));
    this.#render(timeline, true);
  }

  /** @param {Timeline} timeline @param {boolean} stepsChanged */
  #render(timeline, stepsChanged) {
    const { steps, move } = timeline;
    if (stepsChanged) {
      this.#export.abort();
      this.#message.clear();
    }
    this.#host.classList.toggle("empty", steps.length === 0);
    const first = Math.floor(Math.max(0, move - 1) / PAGE_SIZE) * PAGE_SIZE;
    if (stepsChanged || first !== this.#first) this.#fill(timeline, first);

    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = this.#list.children[move - 1 - first];
    current?.setAttribute("aria-current", "step");
    const top = current instanceof HTMLElement ? current.offsetTop + current.offsetHeight / 2 : 0;
    this.#list.scrollTop = top - this.#list.clientHeight / 2;
  }

  /** @param {Timeline} timeline @param {number} first */
  #fill({ puzzle, steps, played }, first) {
    const items = [];
    for (const move of steps.moves(first)) {
      /** @type {number} */
      const number = first + items.length + 1;
      const item = element(
        "li",
        number <= steps.movesIn(played) ? "own" : "",
        moveSigns(puzzle, move),
      );
      item.value = number;
      item.title = `Move ${number}: ${moveWords(puzzle, move)}`;
      if (items.push(item) === PAGE_SIZE) break;
    }
    this.#first = first;
    this.#list.replaceChildren(...items);
    const range = `${formatCount(first + 1)} to ${formatCount(first + items.length)} of `;
    find(".move-range", HTMLElement, this.#host).textContent =
      (steps.moveCount > PAGE_SIZE ? range : "") + plural(steps.moveCount, "move");
  }

  /** @param {AbortSignal} signal */
  async #copy(signal) {
    if ((this.#timeline?.steps.length ?? 0) > MAX_COPIED_STEPS) {
      throw new Error("These are too many moves for the clipboard. Save them as a file.");
    }
    await copy(await (await this.#write(signal)).text(), "Moves copied");
  }

  /** @param {AbortSignal} signal */
  async #save(signal) {
    this.#message.show("Writing the file…");
    const link = element("a");
    link.href = URL.createObjectURL(await this.#write(signal));
    link.download = "moves.txt";
    link.click();
    URL.revokeObjectURL(link.href);
    this.#message.clear();
  }

  /** @param {AbortSignal} signal */
  async #write(signal) {
    if (!this.#timeline) return new Blob();
    const { puzzle, steps } = this.#timeline;
    const { write, separator } = moveStyles(puzzle)[this.#style.selectedIndex];
    const parts = [];
    let [text, index] = ["", 0];
    for (const move of steps.moves()) {
      text += (index > 0 ? separator : "") + write(puzzle, move, index);
      if (++index % 10_000 > 0) continue;
      parts.push(new Blob([text]));
      text = "";
      await breathe();
      signal.throwIfAborted();
    }
    return new Blob([...parts, text, "\n"], { type: "text/plain" });
  }
}
