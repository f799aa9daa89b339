import { layOut } from "../../../src/server/web/page/js/board/layout.js";

/** @import {Page} from "playwright-core" */

export const KLOTSKI = "HAAI/HAAI/JBBK/JNOK/P..Q";
export const RUSH_HOUR = "BBoKMxDDDKMoIAALooIoJLEEooJFFNoGGoxN";
export const EIGHT = "4 1 3/7 2 6/0 5 8";
/** No search ever proves this one. */
export const HARD =
  "19 9 4 31 6 1/28 13 22 25 20 16/14 5 15 7 2 12/27 33 10 18 30 0/3 26 8 11 23 24/29 35 34 21 17 32";

/** Does to the page what a person would, and waits for what they would see. */
export class User {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} text @param {Record<string, string>} [fields] */
  async open(text, fields) {
    await this.page.goto(`/#puzzle?${new URLSearchParams({ text, ...fields })}`);
    await this.board().waitFor();
  }

  /** @param {string} name */
  async press(name) {
    const { page } = this;
    const scope = (await page.locator("dialog[open]").count())
      ? page.locator("dialog[open]")
      : page;
    await scope.getByRole("button", { name, exact: true }).click();
  }

  /** Presses Solve, and waits until the search has ended. */
  async solve() {
    await this.press("Solve");
    await this.page.getByRole("button", { name: "Solve", exact: true }).waitFor();
  }

  /** @param {string[]} keys */
  async type(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** @param {string} label @param {string} text */
  async fill(label, text) {
    await this.page.getByRole("textbox", { name: label }).fill(text);
  }

  /** @param {string} name */
  async choose(name) {
    await this.page.getByRole("radio", { name, exact: true }).check();
  }

  /** @param {string} label @param {string} option */
  async select(label, option) {
    await this.page.getByRole("combobox", { name: label }).selectOption({ label: option });
  }

  /**
   * Waits until an element that is on show has some text, and gives all of its text.
   * @param {string} selector
   * @param {string | RegExp} text
   */
  async sees(selector, text) {
    const shown = this.page.locator(selector).filter({ visible: true });
    try {
      return await shown.filter({ hasText: text }).first().innerText();
    } catch (cause) {
      throw new Error(
        `${selector} shows ${JSON.stringify(await shown.allInnerTexts())}, not ${text}`,
        { cause },
      );
    }
  }

  /**
   * Waits for a board's description for screen readers.
   * @param {string} text
   * @param {string} [host]
   */
  async seesBoard(text, host = ".stage .board") {
    await this.page
      .locator(`${host}:visible`)
      .getByText(text, { exact: true })
      .waitFor({ state: "attached" });
  }

  async boardText() {
    return (await this.page.locator(".stage .board:visible .board-text").textContent()) ?? "";
  }

  /** @param {string} [host] */
  board(host = ".stage .board") {
    return this.page.locator(`${host} canvas:visible`);
  }

  /**
   * The middle of a cell, in the window.
   * @param {number[]} shape
   * @param {number} cell
   * @param {string} [host]
   */
  async pointAt(shape, cell, host) {
    await this.board(host).scrollIntoViewIfNeeded();
    const box = await this.board(host).boundingBox();
    if (!box) throw new Error("The board is not on show.");
    const { x, y, size } = layOut(shape, box.width, box.height);
    return /** @type {const} */ ([box.x + x[cell] + size / 2, box.y + y[cell] + size / 2]);
  }

  /** @param {number[]} shape @param {number} cell @param {string} [host] */
  async click(shape, cell, host) {
    await this.page.mouse.click(...(await this.pointAt(shape, cell, host)));
  }

  /** @param {number[]} shape @param {number[]} path @param {string} [host] */
  async drag(shape, [first, ...rest], host) {
    const { mouse } = this.page;
    await mouse.move(...(await this.pointAt(shape, first, host)));
    await mouse.down();
    for (const cell of rest) await mouse.move(...(await this.pointAt(shape, cell, host)));
    await mouse.up();
  }

  /**
   * Presses a button that copies, and gives the clipboard.
   * @param {string} button
   */
  async copyWith(button) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.press(button);
    for (let tries = 0; tries < 600; tries++) {
      const text = await this.page.evaluate(() => navigator.clipboard.readText());
      if (text) return text;
      await this.page.waitForTimeout(100);
    }
    throw new Error(`${button} copied nothing.`);
  }
}
