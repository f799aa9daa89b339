import { call } from "../api/client.js";
import { puzzleFrom, puzzleMessage } from "../api/convert.js";
import { handleInput } from "../board/input.js";
import { BoardView } from "../board/view.js";
import { newDraft, reshape, unusedLabel } from "../model/draft.js";
import { parseShape } from "../model/grid.js";
import { ANY, BLANK, isRigid, parseLabel, WALL } from "../model/puzzle.js";
import { pause, Task } from "../tasks.js";
import { fieldValue, find, onClick, onSubmit } from "../ui/dom.js";
import { Message } from "../ui/message.js";
import { factsOf } from "./describe.js";
import { EditHandler } from "./edit-handler.js";

/** @import {Side} from "../model/draft.js" */
/** @import {Pieces, Puzzle} from "../model/puzzle.js" */

const CHECK_PAUSE_MS = 200;

/** @type {Record<string, number>} */
const BRUSHES = { empty: BLANK, wall: WALL, any: ANY };

/**
 * What each tool does with tiles, and with blocks or cars.
 * @type {Record<string, string[]>}
 */
const TOOL_HELP = {
  move: [
    "Drag a tile onto another cell, or tap both, to swap them.",
    "Drag a piece to a free place.",
  ],
  draw: [
    "Tap cells to give them this number.",
    "Drag from an empty cell to draw a new piece, or from a piece to extend it. On the goal, tap where the piece with this letter must end.",
  ],
  empty: ["Tap cells to make them blank.", "Tap cells to empty them."],
  wall: ["Tap cells to make them walls."],
  any: ["Tap the cells of the goal on which anything may end."],
};

/** Edits a puzzle's cells, pieces, shape and goal. */
export class Editor {
  #root = find("#editor", HTMLElement);
  #form = find("form", HTMLFormElement, this.#root);
  #shape = find("[name=shape]", HTMLInputElement, this.#form);
  #goal = find("[name=goal]", HTMLSelectElement, this.#form);
  #message = new Message(".message", this.#root);
  #task = new Task(this.#message.fail);
  #draft = newDraft("tiles");
  #views = { start: this.#makeView("start"), goal: this.#makeView("goal") };

  /** @param {(puzzle?: Puzzle) => void} close Gets no puzzle if the user cancels. */
  constructor(close) {
    this.#form.addEventListener("change", ({ target }) => this.#apply(target));
    onClick("#clear-board", () =>
      this.#replace(() => newDraft(this.#draft.pieces, this.#draft.shape)),
    );
    onClick("#cancel-edit", () => {
      this.#task.abort();
      close();
    });
    onSubmit(this.#form, () => this.#task.run(async (signal) => close(await this.#check(signal))));
    // In these fields Enter means "apply", not "done".
    for (const field of this.#form.querySelectorAll("input[type=text]")) {
      field.addEventListener("keydown", (event) => {
        if (!(event instanceof KeyboardEvent && event.key === "Enter")) return;
        event.preventDefault();
        this.#apply(field);
      });
    }
  }

  /** @param {Puzzle} [puzzle] */
  open(puzzle = newDraft("tiles")) {
    this.#form.reset();
    this.#replace(() => structuredClone(puzzle));
    this.#views.start.canvas.focus({ preventScroll: true });
  }

  /** @param {Side} side */
  #makeView(side) {
    const view = new BoardView(
      find(`.board.${side}`, HTMLElement, this.#root),
      `The ${side} to edit`,
    );
    const bench = {
      draft: () => this.#draft,
      brush: this.#brush.bind(this),
      changed: () => this.#changed(),
    };
    const handler = new EditHandler(view, side, bench);
    handleInput(view, () => handler);
    return view;
  }

  /** @param {Side} side @param {number} cell */
  #brush(side, cell) {
    const tool = fieldValue(this.#form, "tool");
    if (tool !== "draw") return BRUSHES[tool];
    if (isRigid(this.#draft) && side === "start") {
      return this.#draft.start[cell] > 0 ? this.#draft.start[cell] : unusedLabel(this.#draft);
    }
    return parseLabel(fieldValue(this.#form, "label")) ?? 1;
  }

  /** @param {EventTarget | null} field */
  #apply(field) {
    const pieces = /** @type {Pieces} */ (fieldValue(this.#form, "pieces"));
    if (field === this.#shape) {
      // The field reports a change again when it loses the focus, such as to a drag on the board.
      if (this.#shape.value === this.#draft.shape.join("x")) return;
      this.#replace(() => reshape(this.#draft, parseShape(this.#shape.value)));
    } else if (field === this.#goal) {
      this.#replace(() => ({ ...this.#draft, goalName: this.#goal.value }));
    } else if (pieces !== this.#draft.pieces) {
      const fresh = newDraft(pieces);
      const keepCells = isRigid(fresh) && isRigid(this.#draft);
      if (!keepCells && isRigid(fresh))
        find("[value=draw]", HTMLInputElement, this.#form).checked = true;
      this.#replace(() => (keepCells ? { ...this.#draft, pieces, metric: fresh.metric } : fresh));
    } else {
      this.#render();
    }
  }

  /** @param {() => Puzzle} make May throw, to refuse the change. */
  #replace(make) {
    this.#task.run(async () => {
      this.#draft = make();
      const rigid = isRigid(this.#draft);
      this.#shape.value = this.#draft.shape.join("x");
      find(`[value=${this.#draft.pieces}]`, HTMLInputElement, this.#form).checked = true;
      find("[name=label]", HTMLInputElement, this.#form).defaultValue = rigid ? "A" : "1";
      for (const option of this.#goal.options) {
        option.hidden = option.value !== "" && (option.value === "exit") !== rigid;
      }
      this.#changed();
    });
  }

  #changed() {
    this.#render();
    this.#task.run(async (signal) => {
      await pause(CHECK_PAUSE_MS, signal);
      await this.#check(signal);
    });
  }

  /** @param {AbortSignal} signal */
  async #check(signal) {
    const puzzle = puzzleFrom(
      await call("ReadPuzzle", { puzzle: puzzleMessage(this.#draft) }, signal),
    );
    this.#message.show(`${factsOf(puzzle)}.`, "good");
    // Only the daemon knows what a named goal means for this start.
    if (String(puzzle.goal) !== String(this.#draft.goal)) {
      const { selection } = this.#views.start;
      this.#draft.goal = [...puzzle.goal];
      this.#render();
      this.#views.start.selection = selection;
    }
    return puzzle;
  }

  #render() {
    const draft = this.#draft;
    const tool = fieldValue(this.#form, "tool");
    this.#goal.value = draft.goalName;
    this.#root.dataset.tool = tool;
    find("#tool-help", HTMLElement).textContent = TOOL_HELP[tool].at(isRigid(draft) ? -1 : 0) ?? "";
    this.#views.start.show(draft, draft.start);
    this.#views.goal.show(draft, draft.goal);
  }
}
