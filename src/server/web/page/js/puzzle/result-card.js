import { fromEnum, secondsOf } from "../api/convert.js";
import { Chart } from "../ui/chart.js";
import { find, setText } from "../ui/dom.js";
import { formatCompact, formatCount, formatSeconds, plural } from "../ui/format.js";
import { describeResult, STATES } from "./describe.js";

/** @import {JobResult, Progress} from "../api/messages.js" */

/** Shows where a search stands, and how it ended. */
export class ResultCard {
  #root = find("#result", HTMLElement);
  #figure = find("figure", HTMLElement, this.#root);
  #chart = new Chart(find(".chart", SVGSVGElement, this.#root));
  /** @type {number | undefined} */
  #best;
  #bound = 0;
  #movesBefore = 0;

  hide() {
    this.#root.hidden = true;
  }

  /** @param {number} movesBefore The user's moves, after which the search begins. */
  begin(movesBefore) {
    this.#movesBefore = movesBefore;
    this.#best = undefined;
    this.#bound = 0;
    this.#chart.clear();
    this.#root.hidden = false;
    this.#figure.hidden = true;
    this.#write(".effort", "");
    this.#say({ outcome: "running", headline: "Solving…", badge: STATES.queued, detail: "" });
  }

  /** @param {Progress} progress */
  showProgress(progress) {
    this.#record(progress);
    const wait =
      progress.timeToProof &&
      `A proof should take about ${formatSeconds(secondsOf(progress.timeToProof))} more.`;
    const far = "A proof looks more than an hour away. Stop whenever the solution is short enough.";
    this.#say({
      outcome: "running",
      headline: this.#best === undefined ? "Solving…" : plural(this.#best, "move"),
      badge: STATES[fromEnum("JOB_STATE", progress.state) ?? "searching"],
      detail: progress.proofIsFar ? far : (wait ?? ""),
    });
  }

  /** @param {JobResult} result */
  showResult(result) {
    this.#record({ ...result, bestLength: result.length });
    this.#say(describeResult(result));
    if (result.remembered) this.#write(".effort", "Remembered from an earlier search");
    if (result.outcome === "OUTCOME_UNSOLVABLE") this.#figure.hidden = true;
  }

  /** Says that the search can no longer be followed. */
  showBreak() {
    if (this.#root.dataset.outcome !== "running") return;
    if (this.#best === undefined) this.hide();
    else
      this.#say({
        outcome: "bounded",
        headline: plural(this.#best, "move"),
        badge: "Interrupted",
        detail: "",
      });
  }

  /** @param {Progress} progress */
  #record({ bestLength, lowerBound, nodes, workTime }) {
    if (bestLength !== undefined)
      this.#best = Math.min(Number(bestLength), this.#best ?? Number.POSITIVE_INFINITY);
    this.#bound = Math.max(this.#bound, Number(lowerBound ?? 0));
    const time = secondsOf(workTime);
    if (this.#bound > 0) this.#chart.add({ time, best: this.#best, bound: this.#bound });
    this.#figure.hidden = !this.#chart.showsGap;
    this.#write(".best-length", this.#best === undefined ? "none" : formatCount(this.#best));
    this.#write(".lower-bound", formatCount(this.#bound));
    this.#write(
      ".effort",
      Number(nodes) ? `${formatCompact(nodes)} nodes in ${formatSeconds(time)}` : "",
    );
  }

  /** @param {{outcome: string, headline: string, badge: string, detail: string}} words */
  #say({ outcome, headline, badge, detail }) {
    const after = this.#movesBefore
      ? `Counted from the board after your ${plural(this.#movesBefore, "move")}.`
      : "";
    this.#root.dataset.outcome = outcome;
    this.#write(".headline", headline);
    this.#write(".badge", badge);
    this.#write(".detail", `${detail} ${after}`.trim());
  }

  /** @param {string} selector @param {string} text */
  #write(selector, text) {
    setText(find(selector, HTMLElement, this.#root), text);
  }
}
