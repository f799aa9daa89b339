import { call } from "../api/client.js";
import { puzzleMessage } from "../api/convert.js";
import { Task } from "../tasks.js";
import { fieldValue, find, onClick, onSubmit } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { Message } from "../ui/message.js";
import { describeVerdict } from "./describe.js";

/** @import {Puzzle} from "../model/puzzle.js" */

/**
 * Grades a pasted list of moves.
 * @param {() => Puzzle | undefined} current
 */
export function setUpCheck(current) {
  const dialog = find("#check-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const message = new Message(".message", dialog);
  const checking = new Task(message.fail);

  onClick("#check", () => {
    message.clear();
    dialog.showModal();
  });
  dialog.addEventListener("close", () => dialog.open || checking.abort());
  onSubmit(form, () =>
    checking.run(async (signal) => {
      const puzzle = current();
      if (!puzzle) return;
      message.show("Checking…");
      const request = {
        puzzle: puzzleMessage(puzzle),
        movesText: fieldValue(form, "moves"),
        notation: fieldValue(form, "notation") || undefined,
      };
      const { item } = await call("VerifyOne", { item: request }, signal);
      const text = [describeVerdict(item), ...(item.notes ?? []).map(sentence)].join(" ");
      message.show(text, item.verdict === "VERDICT_SOLVED" ? "good" : "error");
    }),
  );
}
