import { call } from "../api/client.js";
import { puzzleFrom, puzzleMessage, toEnum } from "../api/convert.js";
import { handleInput } from "../board/input.js";
import { BoardView } from "../board/view.js";
import { Task } from "../tasks.js";
import { copy } from "../ui/clipboard.js";
import { find, onClick } from "../ui/dom.js";
import { nameLinkFields } from "../ui/flags.js";
import { Message } from "../ui/message.js";
import { Stage } from "../ui/stage.js";
import { setUpCheck } from "./check-dialog.js";
import { Coach } from "./coach.js";
import { factsOf, goalOf, titleOf } from "./describe.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { setUpExamples } from "./examples-dialog.js";
import { jobAddress, puzzleAddress, puzzleFromFields } from "./link.js";
import { setUpPaste } from "./paste-dialog.js";
import { setUpScramble } from "./scramble-dialog.js";
import { Solver } from "./solver.js";

/** @import {PuzzleMessage} from "../api/messages.js" */
/** @import {Puzzle} from "../model/puzzle.js" */

/** The page on which one puzzle is entered, played and solved. */
export class PuzzlePage {
  root = find("#puzzle-page", HTMLElement);
  /** The address of what the page shows, or is loading. */
  address = "#puzzle";
  #shownAddress = "";

  #player = find("#player", HTMLElement);
  #metric = find("#metric", HTMLSelectElement);
  #stage = new Stage(this.#player);
  #goal = new BoardView(find("#goal .board", HTMLElement), "Goal");
  #coach = new Coach(this.#stage);
  #solver = new Solver(this.#stage, {
    showPuzzle: (puzzle) => {
      this.#show(puzzle);
      this.#stage.focus();
    },
    rememberJob: (jobId) => this.#setAddress(jobAddress(jobId)),
  });
  #editor = new Editor((puzzle) => {
    this.#setEditing(false);
    if (puzzle) this.#adopt(puzzle);
    else find("#edit", HTMLElement).focus();
  });
  #problem = new Message("#puzzle-problem");
  #loading = new Task((reason) => {
    this.#problem.fail(nameLinkFields(reason));
    this.#metric.value = this.#puzzle()?.metric ?? "step";
  });

  constructor() {
    handleInput(this.#stage.view, () => this.#stage.handler);
    setUpExamples((puzzle) => this.#adopt(puzzle));
    setUpPaste((puzzle) => this.#adopt(puzzle));
    setUpScramble(this.#puzzle.bind(this), (puzzle) => this.#adopt(puzzle));
    setUpCheck(this.#puzzle.bind(this));
    onClick("#edit", () => {
      this.#setEditing(true);
      this.#editor.open(this.#puzzle());
    });
    onClick("#share", () => this.#share());
    onClick("#restart", () => this.#stage.timeline?.clear());
    this.#metric.addEventListener("change", () => this.#changeMetric());
  }

  /** @param {string} address @param {URLSearchParams} fields */
  open(address, fields) {
    const jobId = fields.get("id") || undefined;
    this.address = address;
    this.#problem.clear();
    this.#loading.abort();
    if (address === this.#shownAddress || jobId === this.#solver.jobId) return;
    this.#setEditing(false);
    if (jobId) {
      this.#shownAddress = "";
      this.#solver.join(jobId);
      return;
    }
    this.#loading.run(async (signal) => {
      const puzzle = await read(
        fields.size > 0 ? puzzleFromFields(fields) : EXAMPLES[0].puzzle,
        signal,
      );
      this.#solver.reset();
      this.#show(puzzle);
      this.#stage.focus();
    });
  }

  #puzzle() {
    return this.#stage.timeline?.puzzle;
  }

  /**
   * Shows a puzzle that the user has chosen, as a new entry in the browser's history.
   * @param {Puzzle} puzzle
   */
  #adopt(puzzle, focus = true) {
    this.#loading.abort();
    this.#solver.reset();
    this.#show(puzzle);
    this.#setAddress(puzzleAddress(puzzle));
    if (focus) this.#stage.view.canvas.focus({ preventScroll: true });
  }

  /** @param {string} address */
  #setAddress(address) {
    this.address = address;
    this.#shownAddress = address;
    if (!this.root.hidden && location.hash !== address) location.hash = address;
  }

  /** @param {Puzzle} puzzle */
  #show(puzzle) {
    this.#shownAddress = this.address;
    this.#player.classList.remove("vacant");
    this.#problem.clear();
    find("#puzzle-title", HTMLElement).textContent = titleOf(puzzle);
    find("#puzzle-facts", HTMLElement).textContent = factsOf(puzzle);
    find("#goal p", HTMLElement).textContent = goalOf(puzzle);
    this.#metric.value = puzzle.metric;
    this.#goal.show(puzzle, puzzle.goal);
    const timeline = this.#stage.load(puzzle);
    this.#coach.attach(timeline);
    this.#solver.attach(timeline);
  }

  /** @param {boolean} editing */
  #setEditing(editing) {
    this.#player.hidden = editing;
    find("#editor", HTMLElement).hidden = !editing;
  }

  #changeMetric() {
    const puzzle = this.#puzzle();
    if (!puzzle) return;
    const message = { ...puzzleMessage(puzzle), metric: toEnum("METRIC", this.#metric.value) };
    this.#loading.run(async (signal) => this.#adopt(await read(message, signal), false));
  }

  #share() {
    const puzzle = this.#puzzle();
    if (puzzle) copy(new URL(puzzleAddress(puzzle), location.href).href, "Link copied");
  }
}

/** @param {PuzzleMessage} puzzle @param {AbortSignal} signal */
async function read(puzzle, signal) {
  return puzzleFrom(await call("ReadPuzzle", { puzzle }, signal));
}
