import { call } from "../api/client.js";
import { puzzleFrom } from "../api/convert.js";
import { BoardView } from "../board/view.js";
import { pause, Task } from "../tasks.js";
import { fieldValue, find, onClick, onSubmit } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { Message } from "../ui/message.js";
import { factsOf } from "./describe.js";
import { puzzleFromFields } from "./link.js";

/** @import {Puzzle} from "../model/puzzle.js" */

const TYPING_PAUSE_MS = 250;
const FIELDS = ["text", "pieces", "goal", "shape", "blank", "format"];
/** The fields of the section that can be closed. */
const FOLDED_FIELDS = ["shape", "blank", "format"];

/** @param {(puzzle: Puzzle) => void} open */
export function setUpPaste(open) {
  const dialog = find("#paste-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const text = find("[name=text]", HTMLTextAreaElement, form);
  const message = new Message(".message", dialog);
  const preview = new BoardView(find(".board", HTMLElement, dialog), "Preview");
  const reading = new Task((reason) => {
    preview.canvas.hidden = true;
    message.fail(reason);
    if (FOLDED_FIELDS.some((name) => reason.includes(`--${name}`) || fieldValue(form, name))) {
      find("details", HTMLDetailsElement, form).open = true;
    }
  });

  /** @param {AbortSignal} signal */
  const read = async (signal) => {
    if (!text.value.trim()) throw new Error("Type or paste a board.");
    const fields = new URLSearchParams(FIELDS.map((name) => [name, fieldValue(form, name)]));
    // Leading spaces and tabs may stand for a blank.
    fields.set("text", text.value);
    const reply = await call("ReadPuzzle", { puzzle: puzzleFromFields(fields) }, signal);
    const puzzle = puzzleFrom(reply);
    preview.show(puzzle, puzzle.start);
    message.show([factsOf(puzzle), ...(reply.notes ?? [])].map(sentence).join(" "));
    return puzzle;
  };
  const readSoon = () =>
    reading.run(async (signal) => {
      await pause(TYPING_PAUSE_MS, signal);
      await read(signal);
    });

  form.addEventListener("input", readSoon);
  onSubmit(form, () =>
    reading.run(async (signal) => {
      const puzzle = await read(signal);
      dialog.close();
      open(puzzle);
    }),
  );
  dialog.addEventListener("close", () => dialog.open || reading.abort());
  const button = onClick("#paste", () => {
    dialog.showModal();
    text.select();
  });
  // A board that is pasted anywhere on the puzzle's page lands here too.
  document.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text");
    if (!pasted || !button.offsetParent || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    form.reset();
    // One character past the limit is enough for the daemon to say that it is too long.
    text.value = pasted.slice(0, text.maxLength);
    dialog.showModal();
    readSoon();
  });
}
