// A puzzle in the fragment of an address, which browsers never send to a server.

import { toEnum } from "../api/convert.js";
import { parseShape } from "../model/grid.js";

/** @import {PuzzleMessage} from "../api/messages.js" */
/** @import {Puzzle} from "../model/puzzle.js" */

/** @param {Puzzle} puzzle */
export function puzzleAddress({ shape, start, goal, goalName, pieces, metric }) {
  const fields = {
    shape: shape.join("x"),
    start: start.join("."),
    goal: goalName || goal.join("."),
  };
  return `#puzzle?${new URLSearchParams({ ...fields, pieces, metric })}`;
}

/** @param {string} jobId */
export function jobAddress(jobId) {
  return `#job?${new URLSearchParams({ id: jobId })}`;
}

/**
 * Reads the fields of `puzzleAddress`, or `text` in any notation.
 * @param {URLSearchParams} fields
 * @returns {PuzzleMessage}
 */
export function puzzleFromFields(fields) {
  const [text, sides, goal] = ["text", "shape", "goal"].map(
    (name) => fields.get(name) || undefined,
  );
  const common = {
    pieces: toEnum("PIECES", choiceOf(fields, "pieces", ["tiles", "blocks", "cars"])),
    metric: toEnum("METRIC", choiceOf(fields, "metric", ["step", "slide", "piece"])),
  };
  if (text) {
    const [format, blank] = ["format", "blank"].map((name) => fields.get(name) || undefined);
    return { ...common, text, goal, format, blank, shape: sides ? parseShape(sides) : undefined };
  }
  const shape = parseShape(sides ?? "");
  const board = (/** @type {string} */ cells) => ({ shape, cells: cells.split(".") });
  const goalForm = goal && /\d/.test(goal) ? { goalBoard: board(goal) } : { goal };
  return { ...common, ...goalForm, board: board(fields.get("start") ?? "") };
}

/** @param {URLSearchParams} fields @param {string} name @param {string[]} choices */
function choiceOf(fields, name, choices) {
  const value = fields.get(name);
  if (!value || choices.includes(value.toLowerCase())) return value;
  throw new Error(`The link’s ${name} must be one of ${choices.join(", ")}.`);
}
