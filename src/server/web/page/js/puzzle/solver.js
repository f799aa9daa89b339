import { ApiError } from "../api/client.js";
import { cancel, solve, watch } from "../api/job.js";
import { isSolved } from "../model/puzzle.js";
import { messageOf, pause, Task, untilVisible } from "../tasks.js";
import { announce, onClick } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { Message } from "../ui/message.js";
import { Counter } from "./counter.js";
import { describeResult, titleOf } from "./describe.js";
import { ResultCard } from "./result-card.js";
import { SearchOptions } from "./search-options.js";

/** @import {JobListener} from "../api/job.js" */
/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {StepList} from "../model/step-list.js" */
/** @import {Timeline} from "../model/timeline.js" */
/** @import {Stage} from "../ui/stage.js" */

/**
 * @typedef {object} SolverHost
 * @property {(puzzle: Puzzle) => void} showPuzzle Shows the puzzle of a job that was joined.
 * @property {(jobId: string) => void} rememberJob Makes a reload join this job.
 */

/** @typedef {(listener: JobListener, signal: AbortSignal) => Promise<void>} Follow */

const REJOIN_PAUSE_MS = 2000;

/** Runs or joins a search, and puts its solutions on the stage. */
export class Solver {
  #stage;
  #host;
  #card = new ResultCard();
  #options = new SearchOptions();
  #counter = new Counter(() => this.#options.limits);
  #message = new Message("#solve-message");
  #task = new Task(this.#message.fail);
  #button = onClick("#solve", () => (this.#task.running ? this.#stop() : this.#start()));
  #newerButton = onClick("#show-newer", () => this.#showNewest());
  /**
   * The newest solution, while the user is looking through an older one.
   * @type {StepList | undefined}
   */
  #newest;
  /** The user's steps before the board that is being solved. */
  #base = 0;
  /** The job has ended, though its moves may still be on their way. */
  #ended = false;
  jobId = "";

  /** @param {Stage} stage @param {SolverHost} host */
  constructor(stage, host) {
    this.#stage = stage;
    this.#host = host;
  }

  /** @param {Timeline} timeline */
  attach(timeline) {
    timeline.listen(({ kind }) => kind === "branch" && this.reset());
  }

  /** Leaves the search, which cancels it unless it is detached, and forgets its result. */
  reset() {
    this.#task.abort();
    this.#setRunning(false);
    this.#card.hide();
    this.#counter.offer();
    this.#message.clear();
    this.#newerButton.hidden = true;
    this.jobId = "";
  }

  /** @param {string} jobId */
  join(jobId) {
    this.#run(0, true, (listener, signal) => {
      /** @type {JobListener["accepted"]} */
      const accepted = (id, puzzle) => {
        this.#host.showPuzzle(puzzle);
        listener.accepted(id, puzzle);
      };
      /** @type {JobListener["found"]} */
      const found = (job) => this.#options.showJoinedJob(job.detached ?? false);
      return watch(jobId, { ...listener, found, accepted }, signal);
    });
  }

  #start() {
    const { timeline, transport } = this.#stage;
    if (!timeline) return;
    transport.stop();
    timeline.seek(Math.min(timeline.cursor, timeline.played));
    if (isSolved(timeline.puzzle, timeline.cells)) timeline.seek(0);
    const puzzle = { ...timeline.puzzle, start: [...timeline.cells] };
    const { detach, limits } = this.#options;
    const options = { limits, detach, label: titleOf(puzzle) };
    this.#run(timeline.cursor, detach, (listener, signal) => {
      /** @type {JobListener["accepted"]} */
      const accepted = (id, understood) => {
        if (detach) this.#host.rememberJob(id);
        listener.accepted(id, understood);
      };
      return solve(puzzle, options, { ...listener, accepted }, signal);
    });
  }

  #stop() {
    if (this.jobId && !this.#ended) {
      // The job's own stream then brings its best solution.
      const { jobId } = this;
      cancel(jobId).catch((error) => {
        if (jobId === this.jobId && !this.#ended) this.#message.fail(messageOf(error));
      });
    } else {
      this.#task.abort();
      this.#message.clear();
    }
  }

  /**
   * @param {number} base
   * @param {boolean} rejoin Whether the job may outlive a broken stream.
   * @param {Follow} follow
   */
  async #run(base, rejoin, follow) {
    this.reset();
    this.#base = base;
    this.#ended = false;
    this.#setRunning(true);
    this.#card.begin(this.#stage.timeline?.steps.movesIn(base) ?? 0);
    const listener = this.#listener();
    await this.#task.run((signal) =>
      rejoin ? this.#followToEnd(follow, listener, signal) : follow(listener, signal),
    );
    if (this.#task.running) return;
    this.#setRunning(false);
    this.#card.showBreak();
  }

  /**
   * Follows a job that outlives its stream, and joins it again after each break.
   * @param {Follow} follow
   * @param {JobListener} listener
   * @param {AbortSignal} signal
   */
  async #followToEnd(follow, listener, signal) {
    /** @type {Follow} */
    const rejoin = (...rest) => watch(this.jobId, ...rest);
    for (let attempt = follow; ; attempt = rejoin) {
      try {
        if (await this.#followWhileVisible(attempt, listener, signal)) return;
      } catch (error) {
        if (!(this.jobId && error instanceof ApiError && error.code === "unavailable")) throw error;
        this.#message.show("The job goes on when the daemon is back.");
        await pause(REJOIN_PAUSE_MS, signal);
      }
      await untilVisible(signal);
    }
  }

  /**
   * A browser has about six connections to the daemon for all tabs, so a hidden one gives up its
   * stream. Tells whether the job was followed to its end.
   * @param {Follow} follow
   * @param {JobListener} listener
   * @param {AbortSignal} signal
   */
  async #followWhileVisible(follow, listener, signal) {
    const leaving = new AbortController();
    const leaveIfHidden = () => {
      if (document.hidden && this.jobId && !this.#ended) leaving.abort();
    };
    /** @type {JobListener["accepted"]} */
    const accepted = (jobId, puzzle) => {
      listener.accepted(jobId, puzzle);
      leaveIfHidden();
    };
    document.addEventListener("visibilitychange", leaveIfHidden);
    try {
      await follow({ ...listener, accepted }, AbortSignal.any([signal, leaving.signal]));
      return true;
    } catch (error) {
      if (!leaving.signal.aborted) throw error;
      return false;
    } finally {
      document.removeEventListener("visibilitychange", leaveIfHidden);
    }
  }

  /** @returns {JobListener} */
  #listener() {
    /** @type {Puzzle | undefined} */
    let solved;
    let length = 1;
    return {
      accepted: (jobId, puzzle) => {
        this.jobId = jobId;
        this.#message.clear();
        solved = puzzle;
      },
      progress: (progress) => this.#card.showProgress(progress),
      solution: (steps) => {
        if (this.#ended) this.#message.clear();
        this.#offer(steps);
      },
      loading: (moves) =>
        this.#message.show(`Loading the moves: ${Math.floor((100 * moves) / length)}%`),
      result: (result) => {
        this.#ended = true;
        this.#message.clear();
        length = Math.max(1, Number(result.length));
        const { outcome, headline, badge } = describeResult(result);
        this.#card.showResult(result);
        if (outcome === "optimal") this.#counter.offer(solved);
        announce(`${headline}. ${badge}.`);
      },
    };
  }

  /**
   * Shows a solution at once, unless that would disturb the playback of the one before.
   * @param {StepList} steps
   */
  #offer(steps) {
    const { timeline } = this.#stage;
    if (!timeline) return;
    const shown = timeline.steps.moveCount - timeline.steps.movesIn(this.#base);
    const isWatching = timeline.cursor > this.#base;
    if (isWatching && steps.moveCount === shown) return;
    this.#newest = steps;
    this.#newerButton.textContent = `Show the solution of ${plural(steps.moveCount, "move")}`;
    this.#newerButton.hidden = false;
    if (!isWatching) this.#showNewest();
  }

  #showNewest() {
    if (this.#newest) this.#stage.timeline?.setSolution(this.#base, this.#newest);
    this.#newest = undefined;
    this.#newerButton.hidden = true;
  }

  /** @param {boolean} running */
  #setRunning(running) {
    this.#button.textContent = running ? "Stop" : "Solve";
    this.#button.classList.toggle("stop", running);
    this.#options.setLocked(running);
    this.#stage.setLock(running ? "Stop the search to move the pieces yourself." : "");
  }
}
