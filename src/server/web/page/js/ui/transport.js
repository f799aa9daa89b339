import { fillFromTemplate, find, onClick, setText } from "./dom.js";
import { formatCount } from "./format.js";

/** @import {Timeline} from "../model/timeline.js" */

const STEPS_PER_SECOND = 5;
const FASTEST_PLAYBACK_SECONDS = 10;

/** The scrubber and the buttons that move along a timeline. */
export class Transport {
  /** @type {Timeline | undefined} */
  #timeline;
  #host;
  #scrubber;
  #speed;
  #playButton;
  #frame = 0;
  /** The step that the animation is heading for. */
  #destination = 0;
  playing = false;

  /** @param {HTMLElement} host */
  constructor(host) {
    fillFromTemplate(host, "#transport-template");
    this.#host = host;
    this.#scrubber = find(".scrubber", HTMLInputElement, host);
    this.#speed = find(".speed", HTMLSelectElement, host);
    this.#playButton = onClick(".play", () => this.#toggle(), host);
    this.#scrubber.addEventListener("input", () => this.jump(this.#scrubber.valueAsNumber));
    onClick(".first", () => this.jump(0), host);
    onClick(".last", () => this.jump(Number.POSITIVE_INFINITY), host);
    onClick(".previous", () => this.nudge(-1), host);
    onClick(".next", () => this.nudge(1), host);
  }

  /** @param {Timeline} timeline */
  attach(timeline) {
    this.#timeline = timeline;
    timeline.listen(({ kind }) => (kind === "seek" ? this.#render() : this.stop()));
    this.stop();
  }

  stop() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.playing = false;
    this.#render();
  }

  /**
   * Goes to the board after some moves.
   * @param {number} moves
   */
  jump(moves) {
    this.stop();
    this.#timeline?.seek(this.#timeline.steps.stepsIn(moves));
  }

  /**
   * Plays one move forwards or backwards.
   * @param {number} sign
   */
  nudge(sign) {
    const timeline = this.#timeline;
    if (!timeline) return;
    if (this.#frame && !this.playing) timeline.seek(this.#destination, true);
    this.stop();
    const { steps, cursor, move } = timeline;
    const withinMove = steps.stepsIn(move) > cursor;
    const destination = steps.stepsIn(sign > 0 && withinMove ? move : move + sign);
    this.#run(timeline, destination, () => Math.max(10, 3 * Math.abs(destination - cursor)));
  }

  #toggle() {
    const timeline = this.#timeline;
    const wasPlaying = this.playing;
    this.stop();
    if (!timeline || wasPlaying || timeline.steps.length === 0) return;
    const { length } = timeline.steps;
    if (timeline.cursor === length) timeline.seek(0);
    this.playing = true;
    this.#run(timeline, length, () =>
      this.#speed.value === "fastest"
        ? Math.max(length / FASTEST_PLAYBACK_SECONDS, 20 * STEPS_PER_SECOND)
        : STEPS_PER_SECOND * Number(this.#speed.value),
    );
  }

  /**
   * @param {Timeline} timeline
   * @param {number} destination
   * @param {() => number} rate In steps a second.
   */
  #run(timeline, destination, rate) {
    this.#destination = destination;
    let due = 1;
    let lastTime = performance.now();
    const advance = () => {
      const now = performance.now();
      // A background tab gets no frames, and should not leap ahead when it returns.
      due += (Math.min(now - lastTime, 250) / 1000) * rate();
      lastTime = now;
      const remaining = destination - timeline.cursor;
      const count = Math.min(Math.floor(due), Math.abs(remaining));
      due -= count;
      if (count > 0) timeline.seek(timeline.cursor + Math.sign(remaining) * count, count <= 2);
      if (timeline.cursor === destination) this.stop();
      else this.#frame = requestAnimationFrame(advance);
    };
    advance();
  }

  #render() {
    if (!this.#timeline) return;
    const { steps, cursor, move } = this.#timeline;
    const [done, total] = [formatCount(move), formatCount(steps.moveCount)];
    this.#scrubber.max = String(steps.moveCount);
    this.#scrubber.value = String(move);
    this.#scrubber.disabled = steps.length === 0;
    this.#scrubber.setAttribute("aria-valuetext", `Move ${done} of ${total}`);
    this.#scrubber.style.setProperty("--done", `${(100 * move) / Math.max(1, steps.moveCount)}%`);
    setText(find(".counter", HTMLElement, this.#host), `${done} / ${total}`);
    this.#playButton.setAttribute("aria-label", this.playing ? "Pause" : "Play");
    this.#playButton.classList.toggle("playing", this.playing);
    // A button that is really disabled would lose the keyboard's focus.
    const idle = {
      ".first, .previous": cursor === 0,
      ".next, .last": cursor === steps.length,
      ".play": !steps.length,
    };
    for (const [selector, isIdle] of Object.entries(idle)) {
      for (const button of this.#host.querySelectorAll(selector)) {
        button.setAttribute("aria-disabled", String(isIdle));
      }
    }
  }
}
