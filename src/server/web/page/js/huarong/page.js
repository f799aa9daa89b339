import { handleInput } from "../board/input.js";
import { playHelp } from "../board/play.js";
import { isSolved } from "../model/puzzle.js";
import { messageOf, pause, Task } from "../tasks.js";
import { copy } from "../ui/clipboard.js";
import { fieldValue, find, onClick, onSubmit, setText } from "../ui/dom.js";
import { formatShape, plural } from "../ui/format.js";
import { Message } from "../ui/message.js";
import { Stage } from "../ui/stage.js";
import {
  asPuzzle,
  defaultQuery,
  parseJudgeFile,
  ROLES,
  routeAddress,
  routeFromFields,
} from "./board.js";
import { answerAll, describeAnswer, findRoute } from "./route.js";

/** @import {BoardHandler} from "../board/input.js" */
/** @import {Grid, Query} from "./board.js" */

const EXAMPLE = parseJudgeFile(
  "7 9 1/111101111/101111101/111011111/110111011/111110111/101111101/111101111/4 5 1 1 7 9",
);
const EDIT_PAUSE_MS = 120;
const MAX_LISTED_QUERIES = 1000;

/** @type {Record<string, string>} */
const TOOL_HELP = {
  piece: "Tap a cell to put the marked piece there.",
  blank: "Tap a cell to put the blank there.",
  target: "Tap a cell to make it the target.",
  wall: "Tap or drag over cells to fix or free them.",
};

/** The page for the queries of NOIP 2013. Every change is answered at once. */
export class HuarongPage {
  root = find("#huarong-page", HTMLElement);
  address = "#huarong";

  #stage = new Stage(this.root);
  #tools = find("#route-tools", HTMLFormElement);
  #list = find("#route-queries", HTMLSelectElement);
  #problem = new Message("#route-problem");
  #task = new Task(this.#problem.fail);
  #grid = structuredClone(EXAMPLE.grid);
  #query = { ...EXAMPLE.queries[0] };
  /**
   * The queries of a pasted file.
   * @type {Query[]}
   */
  #queries = [];
  #answered = false;

  constructor() {
    const placer = this.#placer();
    handleInput(this.#stage.view, () => (this.#tool() === "play" ? this.#stage.handler : placer));
    this.#tools.addEventListener("change", () => {
      // The tools edit the start, so leaving play brings back the start and its shortest route.
      if (this.#stage.timeline?.played) this.#changed();
      else this.#comment();
    });
    this.#list.addEventListener("change", () => {
      this.#query = { ...this.#queries[this.#list.selectedIndex] };
      this.#changed();
    });
    onClick("#route-share", () => copy(new URL(this.address, location.href).href, "Link copied"));
    this.#setUpPaste();
  }

  /** @param {string} address @param {URLSearchParams} fields */
  open(address, fields) {
    this.#problem.clear();
    if (address === this.address && this.#answered) return;
    try {
      if (fields.size > 0) ({ grid: this.#grid, query: this.#query } = routeFromFields(fields));
    } catch (error) {
      this.#problem.fail(messageOf(error));
      return;
    }
    this.#listQueries([], []);
    this.#changed();
    this.#stage.focus();
  }

  #tool() {
    return fieldValue(this.#tools, "tool");
  }

  /** @returns {BoardHandler} */
  #placer() {
    let makeMovable = false;
    const place = (/** @type {number} */ cell) => {
      const role = ROLES.find((role) => role === this.#tool());
      const { movable } = this.#grid;
      if (cell < 0 || (role ? this.#query[role] === cell : movable[cell] === makeMovable)) return;
      if (role) this.#query[role] = cell;
      else movable[cell] = makeMovable;
      if (!role) this.#listQueries([], []);
      this.#changed();
    };
    const activate = (/** @type {number} */ cell) => {
      makeMovable = !this.#grid.movable[cell];
      place(cell);
    };
    return {
      activate,
      press: ({ cell }) => activate(cell),
      drag: ({ cell }) => place(cell),
      release: ({ cell }) => place(cell),
      key: () => false,
    };
  }

  #setUpPaste() {
    const dialog = find("#route-dialog", HTMLDialogElement);
    const form = find("form", HTMLFormElement, dialog);
    const reading = new Task(new Message(".message", dialog).fail);
    dialog.addEventListener("close", () => dialog.open || reading.abort());
    onClick("#route-paste", () => dialog.showModal());
    onSubmit(form, () =>
      reading.run(async (signal) => {
        const { grid, queries } = parseJudgeFile(fieldValue(form, "text"));
        if (queries.length > MAX_LISTED_QUERIES) {
          throw new Error(
            "The page lists up to 1,000 queries. The command “slided query” takes any number.",
          );
        }
        const answers = queries.length > 0 ? await answerAll(grid, queries, signal) : [];
        this.#listQueries(
          queries,
          answers.map((answer) => describeAnswer(answer).headline),
        );
        this.#grid = grid;
        this.#query = { ...(queries[0] ?? defaultQuery(grid)) };
        dialog.close();
        this.#changed();
      }),
    );
  }

  /** @param {Query[]} queries @param {string[]} answers */
  #listQueries(queries, answers) {
    this.#queries = queries;
    this.#list.replaceChildren(
      ...answers.map((answer, index) => new Option(`Query ${index + 1}: ${answer}`)),
    );
    find("#route-file", HTMLElement).hidden = queries.length === 0;
  }

  #changed() {
    const [grid, query] = [this.#grid, this.#query];
    const timeline = this.#stage.load(asPuzzle(grid, query));
    timeline.listen(() => this.#comment());
    this.#comment();
    this.#problem.clear();
    this.#answered = false;
    this.address = routeAddress(grid, query);
    const fixed = grid.movable.filter((isMovable) => !isMovable).length;
    find("#route-facts", HTMLElement).textContent =
      `${formatShape(grid.shape)} · ${plural(fixed, "fixed cell")}`;
    this.#showAnswer({ outcome: "running", headline: "…", badge: "", detail: "" });

    this.#task.run(async (signal) => {
      // A drag makes many changes, and the daemon keeps every board that it is sent.
      await pause(EDIT_PAUSE_MS, signal);
      if (!this.root.hidden) history.replaceState(null, "", this.address);
      const steps = await findRoute(
        grid,
        query,
        (answer) => this.#showAnswer(describeAnswer(answer)),
        signal,
      );
      timeline.setSolution(0, steps);
      this.#answered = true;
    });
  }

  /** @param {ReturnType<typeof describeAnswer>} words */
  #showAnswer({ outcome, ...texts }) {
    const card = find("#route-result", HTMLElement);
    card.dataset.outcome = outcome;
    for (const [name, text] of Object.entries(texts))
      setText(find(`.${name}`, HTMLElement, card), text);
  }

  #comment() {
    const { timeline, message } = this.#stage;
    if (!timeline) return;
    if (timeline.move > 0 && isSolved(timeline.puzzle, timeline.cells)) {
      message.show(`The piece is on its target after ${plural(timeline.move, "move")}.`, "good");
    } else {
      message.show(TOOL_HELP[this.#tool()] ?? playHelp(timeline.puzzle));
    }
  }
}
