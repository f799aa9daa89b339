import { stream } from "../api/client.js";
import { puzzleMessage, toEnum } from "../api/convert.js";
import { newDraft } from "../model/draft.js";
import { parseShape } from "../model/grid.js";
import { completeGoal, hasPartialGoal, isRigid } from "../model/puzzle.js";
import { Task } from "../tasks.js";
import { fieldValue, find, onClick, onSubmit } from "../ui/dom.js";
import { Message } from "../ui/message.js";

/** @import {Puzzle} from "../model/puzzle.js" */

/** @param {() => Puzzle | undefined} current @param {(puzzle: Puzzle) => void} open */
export function setUpScramble(current, open) {
  const dialog = find("#scramble-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const message = new Message(".message", dialog);
  const scrambling = new Task(message.fail);

  onClick("#scramble", () => {
    message.clear();
    dialog.showModal();
  });
  // Typing a shape means that the user wants that shape.
  find("[name=shape]", HTMLInputElement, form).addEventListener("input", () => {
    find("[value=new]", HTMLInputElement, form).checked = true;
  });
  dialog.addEventListener("close", () => dialog.open || scrambling.abort());
  onSubmit(form, () =>
    scrambling.run(async (signal) => {
      message.show("Scrambling…");
      const base = fieldValue(form, "base") === "current" ? current() : undefined;
      const puzzle = base ?? newDraft("tiles", parseShape(fieldValue(form, "shape")));
      const distance = fieldValue(form, "distance") || undefined;
      const seed =
        fieldValue(form, "seed") || String(crypto.getRandomValues(new Uint32Array(1))[0]);
      const request = { ...boardsLike(puzzle, distance), distance, seed };
      for await (const { board } of stream("Scramble", request, signal)) {
        if (!board) break;
        dialog.close();
        open({ ...puzzle, start: board.cells.map(Number) });
        return;
      }
      throw new Error("No board at that distance was found in time. Try a smaller distance.");
    }),
  );
}

/**
 * The part of the request that says which boards may come up.
 * @param {Puzzle} puzzle
 * @param {string} [distance]
 */
function boardsLike(puzzle, distance) {
  if (isRigid(puzzle)) return { layout: puzzleMessage(puzzle) };
  if (distance && hasPartialGoal(puzzle)) {
    throw new Error(
      "Tiles can be scrambled to an exact distance only if the goal has no free cells.",
    );
  }
  // The daemon would put new tiles on a goal's free cells, instead of this puzzle's.
  const goalBoard = { shape: puzzle.shape, cells: completeGoal(puzzle) };
  return { goalBoard, metric: toEnum("METRIC", puzzle.metric) };
}
