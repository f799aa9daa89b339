import { PlayHandler } from "../board/play.js";
import { BoardView } from "../board/view.js";
import { Timeline } from "../model/timeline.js";
import { find } from "./dom.js";
import { Message } from "./message.js";
import { MoveList } from "./move-list.js";
import { Transport } from "./transport.js";

/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Step} from "../model/rules.js" */

/** A board that can be played, with its scrubber and its list of moves. */
export class Stage {
  /** @type {Timeline | undefined} */
  timeline;
  /** @type {PlayHandler | undefined} */
  handler;
  /** Why the user may not move now; empty if they may. */
  lockReason = "";
  onLockChange = () => {};
  #moves;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.view = new BoardView(find(".stage .board", HTMLElement, root), "Board");
    this.message = new Message(".stage .message", root);
    this.transport = new Transport(find(".transport", HTMLElement, root));
    this.#moves = new MoveList(find(".moves", HTMLElement, root), (moves) =>
      this.transport.jump(moves),
    );
    this.view.canvas.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      this.transport.nudge(event.shiftKey ? 1 : -1);
    });
  }

  /** @param {Puzzle} puzzle */
  load(puzzle) {
    const timeline = new Timeline(puzzle);
    this.timeline = timeline;
    this.handler = new PlayHandler(this.view, timeline, (steps) => this.play(steps));
    this.view.show(puzzle, timeline.cells);
    timeline.listen(({ kind, motions }) => {
      this.view.selection = [];
      this.view.arrows = [];
      this.view.update(kind === "solution" ? [] : motions);
    });
    this.transport.attach(timeline);
    this.#moves.attach(timeline);
    return timeline;
  }

  /** @param {string} reason Empty to unlock the board. */
  setLock(reason) {
    if (reason === this.lockReason) return;
    this.lockReason = reason;
    this.onLockChange();
  }

  /** Gives the keys to the board, unless the user is in a field. */
  focus() {
    if (document.activeElement?.matches("input, select, textarea")) return;
    this.view.canvas.focus({ preventScroll: true });
  }

  /**
   * Makes the user's steps, unless the board is locked.
   * @param {Step[]} steps
   */
  play(steps) {
    if (this.lockReason) this.message.show(this.lockReason);
    else this.timeline?.play(steps);
    return !this.lockReason;
  }
}
