import { call } from "../api/client.js";
import { puzzleMessage, stepFrom } from "../api/convert.js";
import { playHelp } from "../board/play.js";
import { coordinatesOf } from "../model/grid.js";
import { moveWords } from "../model/notation.js";
import { isSolved } from "../model/puzzle.js";
import { pieceAt } from "../model/rules.js";
import { Task } from "../tasks.js";
import { onClick } from "../ui/dom.js";
import { formatCount, plural, sentence } from "../ui/format.js";
import { describeVerdict } from "./describe.js";

/** @import {Hint} from "../api/messages.js" */
/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Step} from "../model/rules.js" */
/** @import {Timeline} from "../model/timeline.js" */
/** @import {Stage} from "../ui/stage.js" */

/** The most steps that VerifyOne takes. */
const MAX_GRADED_STEPS = 100_000;

/** Speaks under the board: how to play, hints, and how good the user's own solution is. */
export class Coach {
  #stage;
  #task;
  #takeButton;
  /** @type {Step[]} */
  #hint = [];

  /** @param {Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#task = new Task(stage.message.fail);
    stage.onLockChange = () => stage.timeline && this.#comment(stage.timeline, false);
    const hintButton = onClick("#hint", () => this.#task.run((signal) => this.#giveHint(signal)));
    this.#takeButton = onClick("#take-hint", () => {
      if (stage.play(this.#hint)) hintButton.focus({ preventScroll: true });
    });
  }

  /** @param {Timeline} timeline */
  attach(timeline) {
    timeline.listen(({ kind }) => this.#comment(timeline, kind === "branch" || kind === "follow"));
    this.#comment(timeline, false);
  }

  /** @param {Timeline} timeline @param {boolean} userMoved */
  #comment(timeline, userMoved) {
    const { puzzle, cells, cursor, move } = timeline;
    const { message, lockReason } = this.#stage;
    this.#task.abort();
    this.#takeButton.hidden = true;
    if (!isSolved(puzzle, cells)) {
      message.show(lockReason || playHelp(puzzle));
      return;
    }
    message.show(
      move > 0 ? `Solved in ${plural(move, "move")}.` : "The board is at its goal.",
      "good",
    );
    if (userMoved && cursor > 0 && cursor <= MAX_GRADED_STEPS) {
      this.#task.run((signal) => this.#grade(timeline, signal));
    }
  }

  /** @param {Timeline} timeline @param {AbortSignal} signal */
  async #grade({ puzzle, steps, cursor }, signal) {
    const moves = Array.from({ length: cursor }, (_, index) => ({
      source: coordinatesOf(puzzle.shape, steps.at(index).source),
      target: coordinatesOf(puzzle.shape, steps.at(index).target),
    }));
    const request = { item: { puzzle: puzzleMessage(puzzle), moves: { moves } } };
    const { item } = await call("VerifyOne", request, signal);
    this.#stage.message.show(describeVerdict(item), "good");
  }

  /** @param {AbortSignal} signal */
  async #giveHint(signal) {
    const { timeline, transport, message, view } = this.#stage;
    if (!timeline || isSolved(timeline.puzzle, timeline.cells)) return;
    const { puzzle, cells } = timeline;
    transport.stop();
    message.show("Thinking…");
    const hint = await call("Hint", { puzzle: puzzleMessage(puzzle, cells) }, signal);
    if (hint.outcome === "OUTCOME_UNSOLVABLE")
      throw new Error(`There is no solution. ${sentence(hint.reason)}`);
    const steps = firstChoice(puzzle, hint);
    if (steps.length === 0) throw new Error("No hint was found in time. Try Solve.");

    const distance = plural(hint.distance, "move");
    const range =
      hint.outcome === "OUTCOME_OPTIMAL"
        ? distance
        : `${formatCount(hint.lowerBound)} to ${distance}`;
    message.show(
      `${hint.proven ? "Move" : "Try"} ${moveWords(puzzle, steps)}. The goal is ${range} away.`,
    );
    this.#hint = steps;
    this.#takeButton.hidden = false;
    view.selection = [];
    view.arrows = [arrowOf(puzzle, cells, steps)];
    view.redraw();
  }
}

/** @param {Puzzle} puzzle @param {Hint} hint */
function firstChoice(puzzle, { moves = [] }) {
  const next = moves.findIndex((move, place) => place > 0 && !Number(move.index));
  return moves.slice(0, next < 0 ? undefined : next).map((move) => stepFrom(puzzle, move));
}

/** @param {Puzzle} puzzle @param {number[]} cells @param {Step[]} steps */
function arrowOf(puzzle, cells, steps) {
  const [first, second] = steps;
  const path =
    second && second.source !== first.target
      ? [steps[steps.length - 1].source, first.target]
      : [first.source, ...steps.map((step) => step.target)];
  return { piece: pieceAt(puzzle, cells, path[0]), path };
}
