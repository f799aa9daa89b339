import { find, setText } from "./dom.js";
import { nameFormFields } from "./flags.js";
import { sentence } from "./format.js";

/** A line that says how something went. */
export class Message {
  #element;

  /** @param {string} selector @param {ParentNode} [root] */
  constructor(selector, root) {
    this.#element = find(selector, HTMLElement, root);
  }

  /** @param {string} text @param {"plain" | "good" | "error"} [tone] */
  show(text, tone = "plain") {
    this.#element.dataset.tone = tone;
    setText(this.#element, nameFormFields(text));
  }

  /** @param {string} text */
  fail = (text) => this.show(sentence(text), "error");

  clear() {
    this.show("");
  }
}
