import { call } from "../api/client.js";
import { puzzleFrom } from "../api/convert.js";
import { BoardView } from "../board/view.js";
import { Task } from "../tasks.js";
import { element, find, onClick } from "../ui/dom.js";
import { Message } from "../ui/message.js";
import { EXAMPLES } from "./examples.js";

/** @import {Puzzle} from "../model/puzzle.js" */

/** @param {(puzzle: Puzzle) => void} open */
export function setUpExamples(open) {
  const dialog = find("#examples-dialog", HTMLDialogElement);
  const gallery = find(".gallery", HTMLElement, dialog);
  const message = new Message(".message", dialog);
  const loading = new Task(message.fail);

  /** @param {(typeof EXAMPLES)[number]} example @param {Puzzle} puzzle */
  const cardOf = ({ name, about }, puzzle) => {
    const picture = element("span", "board");
    picture.setAttribute("aria-hidden", "true");
    new BoardView(picture, name).show(puzzle, puzzle.start);
    const card = element(
      "button",
      "example",
      picture,
      element("strong", "", name),
      element("span", "muted", about),
    );
    card.addEventListener("click", () => {
      dialog.close();
      open(puzzle);
    });
    return card;
  };

  onClick("#examples", () => {
    dialog.showModal();
    message.clear();
    loading.run(async (signal) => {
      for (const example of EXAMPLES.slice(gallery.children.length)) {
        const reading = await call("ReadPuzzle", { puzzle: example.puzzle }, signal);
        gallery.append(cardOf(example, puzzleFrom(reading)));
      }
    });
  });
}
