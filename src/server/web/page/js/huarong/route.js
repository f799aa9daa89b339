// Asks the daemon about a Huarong Dao board.

import { call, stream } from "../api/client.js";
import { appendChunk, fromEnum } from "../api/convert.js";
import { coordinatesOf } from "../model/grid.js";
import { MAX_STEPS, StepList, TOO_MANY_STEPS } from "../model/step-list.js";
import { plural } from "../ui/format.js";
import { asPuzzle, ROLES } from "./board.js";

/** @import {RouteAnswer} from "../api/messages.js" */
/** @import {Grid, Query} from "./board.js" */

/** @type {Record<string, string>} */
const ERRORS = {
  blank_on_fixed_cell: "The blank is on a fixed cell.",
  piece_on_fixed_cell: "The piece is on a fixed cell.",
  blank_on_piece: "The blank and the piece are on the same cell.",
};

/** @param {Grid} grid @param {Query[]} queries @param {AbortSignal} signal */
export async function answerAll(grid, queries, signal) {
  const boardId = await submit(grid, signal);
  const request = { boardId, queries: queries.map((query) => queryMessage(grid, query)) };
  return (await call("Query", request, signal)).answers ?? [];
}

/**
 * @param {Grid} grid
 * @param {Query} query
 * @param {(answer: RouteAnswer) => void} onAnswer Is told before the moves arrive.
 * @param {AbortSignal} signal
 */
export async function findRoute(grid, query, onAnswer, signal) {
  const puzzle = asPuzzle(grid, query);
  const steps = new StepList(puzzle);
  const request = { boardId: await submit(grid, signal), query: queryMessage(grid, query) };
  for await (const { answer, moves } of stream("QueryMoves", request, signal)) {
    if (answer) onAnswer(answer);
    if (Number(answer?.length) > MAX_STEPS) throw new Error(TOO_MANY_STEPS);
    if (moves) appendChunk(puzzle, steps, moves);
  }
  return steps;
}

/** @param {RouteAnswer} answer */
export function describeAnswer({ length, unreachable, error }) {
  if (error) {
    const detail = ERRORS[fromEnum("QUERY_ERROR", error) ?? ""] ?? "A cell is off the board.";
    return { outcome: "unknown", headline: "Invalid query", badge: "", detail };
  }
  if (unreachable) {
    const detail = "No moves bring the piece to its target.";
    return { outcome: "unsolvable", headline: "Unreachable", badge: "Proven", detail };
  }
  return {
    outcome: "optimal",
    headline: plural(length, "move"),
    badge: "Proven shortest",
    detail: "",
  };
}

/** @param {Grid} grid @param {AbortSignal} signal */
async function submit({ shape: [rows, columns], movable }, signal) {
  return (await call("SubmitBoard", { grid: { rows, columns, movable } }, signal)).boardId;
}

/** @param {Grid} grid @param {Query} query */
function queryMessage({ shape }, query) {
  return Object.fromEntries(
    ROLES.map((role) => {
      const [row, column] = coordinatesOf(shape, query[role]);
      return [role, { row, column }];
    }),
  );
}
