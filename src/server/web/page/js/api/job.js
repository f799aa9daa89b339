// Following a job's stream of events.

import { cellCount } from "../model/grid.js";
import { MAX_STEPS, StepList, TOO_MANY_STEPS } from "../model/step-list.js";
import { ApiError, call, stream } from "./client.js";
import { appendChunk, puzzleFrom, puzzleMessage } from "./convert.js";

/** @import {Puzzle} from "../model/puzzle.js" */
/** @import {Job, JobEvent, JobResult, Progress} from "./messages.js" */

/**
 * @typedef {object} JobListener
 * @property {(job: Job) => void} [found] A job that is to be watched exists.
 * @property {(jobId: string, puzzle: Puzzle) => void} accepted
 * @property {(progress: Progress) => void} progress
 * @property {(steps: StepList) => void} solution
 * @property {(moves: number) => void} loading How many of a large answer's moves have arrived.
 * @property {(result: JobResult) => void} result The last `solution` may still follow it.
 */

/** On larger boards each live solution is megabytes of moves, so only the last one is fetched. */
const MAX_LIVE_CELLS = 400;
const CANCEL_TIMEOUT_MS = 5000;

/**
 * @param {Puzzle} puzzle
 * @param {{limits: object, detach: boolean, label: string}} options
 * @param {JobListener} listener
 * @param {AbortSignal} signal
 */
export function solve(puzzle, options, listener, signal) {
  const omitMoves = puzzle.start.length > MAX_LIVE_CELLS;
  const request = { ...options, puzzle: puzzleMessage(puzzle), live: true, omitMoves };
  return follow(stream("SolveNk", request, signal), omitMoves, listener, signal);
}

/** @param {string} jobId @param {JobListener} listener @param {AbortSignal} signal */
export async function watch(jobId, listener, signal) {
  const { job } = await call("GetJob", { jobId }, signal);
  listener.found?.(job);
  const omitMoves = cellCount(job.shape ?? []) > MAX_LIVE_CELLS;
  return follow(
    stream("WatchJob", { jobId, live: true, omitMoves }, signal),
    omitMoves,
    listener,
    signal,
  );
}

/** @param {string} jobId */
export async function cancel(jobId) {
  // The browser holds a call back while streams use all of its connections to the daemon.
  const timeout = AbortSignal.timeout(CANCEL_TIMEOUT_MS);
  try {
    await call("CancelJob", { jobId }, timeout);
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Error(
      "The daemon did not confirm the stop. Close other tabs that show a search, and try again.",
    );
  }
}

/**
 * @param {AsyncGenerator<JobEvent>} events
 * @param {boolean} movesOmitted
 * @param {JobListener} listener
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function follow(events, movesOmitted, listener, signal) {
  const { accepted } = /** @type {JobEvent} */ ((await events.next()).value ?? {});
  if (!accepted) throw brokenStream();
  const puzzle = puzzleFrom(accepted);
  listener.accepted(accepted.jobId, puzzle);

  let steps = new StepList(puzzle);
  let liveSteps = 0;
  for await (const { progress, solution, moves, result } of events) {
    if (progress) listener.progress(progress);
    if (solution) {
      listener.progress({ ...solution, bestLength: solution.length ?? "0" });
      liveSteps = Number(solution.steps ?? 0);
    }
    if (moves) {
      if (moves.moves?.[0].index === "0") steps = new StepList(puzzle);
      appendChunk(puzzle, steps, moves);
      if (steps.length === liveSteps) {
        listener.solution(steps);
        liveSteps = 0;
      }
    }
    if (result) {
      listener.result(result);
      if (result.length === undefined) return;
      if (Number(result.length) > MAX_STEPS) throw new Error(TOO_MANY_STEPS);
      listener.solution(
        movesOmitted ? await fetchSteps(accepted.jobId, puzzle, listener, signal) : steps,
      );
      return;
    }
  }
  throw brokenStream();
}

/**
 * @param {string} jobId
 * @param {Puzzle} puzzle
 * @param {JobListener} listener
 * @param {AbortSignal} signal
 */
async function fetchSteps(jobId, puzzle, listener, signal) {
  const steps = new StepList(puzzle);
  for await (const { moves, result } of stream("WatchJob", { jobId }, signal)) {
    if (moves) appendChunk(puzzle, steps, moves);
    if (result) return steps;
    listener.loading(steps.moveCount);
  }
  throw brokenStream();
}

function brokenStream() {
  return new ApiError("unavailable", "The daemon broke off before the job ended.");
}
