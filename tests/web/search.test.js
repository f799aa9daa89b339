import assert from "node:assert/strict";
import { setUp } from "./support/browser.js";
import { HARD, User } from "./support/user.js";

/** @import {Page} from "playwright-core" */

const { pageTest } = setUp();

/** @param {User} user */
async function startDetached(user) {
  await user.open(HARD);
  await user.select("Time limit", "None");
  await user.page.getByLabel("Keep solving").check();
  await user.press("Solve");
  await user.page.waitForURL(/#job\?id=/);
}

/**
 * A headless browser shows all of its tabs, so this only tells the page otherwise.
 * @param {boolean} hidden
 */
function setHidden(hidden) {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}

/** @param {Page} page @param {string} method */
function untilDropped(page, method) {
  return page.waitForEvent("requestfailed", (request) => request.url().endsWith(method));
}

pageTest("during a search, the options and the help describe that search", async (user) => {
  const detach = user.page.getByLabel("Keep solving");
  const limit = user.page.getByLabel("Time limit");
  const state = () => Promise.all([detach.isChecked(), detach.isEnabled(), limit.isEnabled()]);
  await startDetached(user);
  assert.deepEqual(await state(), [true, false, false]);
  await user.sees(".caption", "Stop the search to move");

  await user.page.reload();
  await user.sees(".caption", "Stop the search to move");
  assert.deepEqual(await state(), [true, false, false]);
  assert.equal(await limit.inputValue(), "unknown");

  await user.press("Stop");
  await user.sees(".caption", "Tap or drag a tile");
  assert.deepEqual(await state(), [false, true, true]);
  assert.equal(await limit.inputValue(), "60s");
});

pageTest("hidden tabs give up their streams, and rejoin when they are shown", async (user) => {
  const { page } = user;
  await startDetached(user);
  await Promise.all([untilDropped(page, "SolveNk"), page.evaluate(setHidden, true)]);

  const other = await page.context().newPage();
  await other.addInitScript(setHidden, true);
  await Promise.all([untilDropped(other, "WatchJob"), other.goto(page.url())]);
  await other.evaluate(setHidden, false);
  await new User(other).sees(".counter", /0 \/ [1-9]/);
  await new User(other).press("Stop");
  await new User(other).sees("#result", "The search was stopped.");
  await other.close();

  await page.evaluate(setHidden, false);
  await user.sees("#result", "The search was stopped.");
});

pageTest("a hidden tab keeps an attached search, and Stop says if it is stuck", async (user) => {
  const { page } = user;
  await user.open(HARD);
  await user.press("Solve");
  await user.sees(".counter", /0 \/ [1-9]/);
  await page.evaluate(setHidden, true);
  await page.route("**/CancelJob", () => {}, { times: 1 });
  await user.press("Stop");
  await user.sees("#solve-message", "did not confirm the stop");
  await user.press("Stop");
  await user.sees("#result", "The search was stopped.");
  await page.locator("#solve-message:empty").waitFor({ state: "attached" });
});
