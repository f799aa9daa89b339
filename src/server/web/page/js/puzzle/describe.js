// Puzzles, results and verdicts in words.

import { fromEnum } from "../api/convert.js";
import {
  BLANK,
  cellsWith,
  countLabels,
  hasPartialGoal,
  isRigid,
  labelText,
} from "../model/puzzle.js";
import { formatCount, formatShape, plural, sentence } from "../ui/format.js";

/** @import {JobResult, Verdict} from "../api/messages.js" */
/** @import {Puzzle} from "../model/puzzle.js" */

/** @type {Record<string, string>} */
const GOALS = {
  last: "Put the tiles in order, with the blank last.",
  first: "Put the tiles in order, with the blank first.",
  snail: "Put the tiles in order along a spiral.",
};

/** @type {Record<string, string>} */
const STOPS = {
  time: "The time limit ended the search.",
  nodes: "The node limit ended the search.",
  memory: "The search ran out of memory.",
  cancellation: "The search was stopped.",
};

/** @type {Record<string, string>} */
export const STATES = {
  queued: "Queued",
  building_tables: "Building tables",
  searching: "Searching",
  finished: "Finished",
  failed: "Failed",
};

/** @param {Puzzle} puzzle */
export function titleOf(puzzle) {
  if (isRigid(puzzle)) return puzzle.pieces === "cars" ? "Rush Hour" : "Klotski";
  if (hasPartialGoal(puzzle)) return "Warehouse";
  const tiles = countLabels(puzzle.start).size;
  return tiles === puzzle.start.length - 1 ? `${tiles}-puzzle` : "Sliding puzzle";
}

/** @param {Puzzle} puzzle */
export function factsOf(puzzle) {
  const { start, shape, pieces } = puzzle;
  const count = isRigid(puzzle)
    ? countLabels(start).size
    : start.filter((label) => label > 0).length;
  const blanks = plural(cellsWith(start, BLANK).length, isRigid(puzzle) ? "empty cell" : "blank");
  return [formatShape(shape), plural(count, pieces.slice(0, -1)), blanks].join(" · ");
}

/** @param {Puzzle} puzzle */
export function goalOf(puzzle) {
  if (puzzle.goalName === "exit") {
    const piece = labelText(puzzle, Math.max(...puzzle.goal));
    return `Bring the red ${puzzle.pieces.slice(0, -1)} ${piece} to the exit.`;
  }
  if (hasPartialGoal(puzzle)) return "Bring each piece that is shown here to its marked place.";
  return GOALS[puzzle.goalName] ?? "Reach this arrangement.";
}

/** @param {JobResult} result */
export function describeResult(result) {
  const outcome = fromEnum("OUTCOME", result.outcome) ?? "unknown";
  const stop = STOPS[fromEnum("STOP_CAUSE", result.stoppedBy) ?? ""] ?? "";
  const bound = `${stop} No solution is shorter than ${plural(result.lowerBound, "move")}.`;
  const headline = result.length === undefined ? "" : plural(result.length, "move");
  switch (outcome) {
    case "optimal":
      return { outcome, headline, badge: "Proven shortest", detail: "" };
    case "bounded":
      return { outcome, headline, badge: "Best found", detail: bound };
    case "unsolvable":
      return { outcome, headline: "No solution", badge: "Proven", detail: sentence(result.reason) };
    default:
      return { outcome, headline: "None found", badge: "Stopped", detail: bound };
  }
}

/** @param {Verdict} item */
export function describeVerdict(item) {
  if (item.verdict !== "VERDICT_SOLVED") {
    const rest =
      item.remainingDistance && `The goal is then ${plural(item.remainingDistance, "move")} away.`;
    const opposite =
      item.oppositeConventionSolves && "Read the other way round, the directions solve it.";
    return [sentence(item.reason), rest, opposite].filter(Boolean).join(" ");
  }
  const solved = `Solved in ${plural(item.length, "move")}`;
  if (item.excess === undefined) return `${solved}.`;
  if (item.excess === "0") return `${solved}. No solution is shorter.`;
  const bound = formatCount(item.lowerBound);
  return item.excessIsExact
    ? `${solved}. The shortest solution has ${bound}.`
    : `${solved}. The shortest solution has at least ${bound}.`;
}
