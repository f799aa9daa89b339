import assert from "node:assert/strict";
import axe from "axe-core";
import { PHONE, setUp } from "./support/browser.js";
import { KLOTSKI } from "./support/user.js";

/** @import {User} from "./support/user.js" */

const { pageTest } = setUp();

/**
 * Visits each page, and the editor and a dialog.
 * @param {User} user
 */
async function auditAll(user) {
  const { page } = user;
  await user.open(KLOTSKI);
  await page.evaluate(axe.source);
  await user.solve();
  await user.sees(".counter", "0 / 81");
  await audit(user);
  await user.press("Paste");
  await audit(user);
  await user.type("Escape");
  await user.press("Edit");
  await audit(user);
  await page.getByRole("link", { name: "Huarong Dao" }).click();
  await user.sees(".counter", /0 \/ [1-9]/);
  await audit(user);
  await page.getByRole("link", { name: "Jobs" }).click();
  await user.sees(".job", "81 moves");
  await audit(user);
}

/** @param {User} user */
async function audit({ page }) {
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`),
    [],
  );
  assert.equal(
    await page.evaluate(() => document.documentElement.scrollWidth),
    page.viewportSize()?.width,
  );
}

pageTest("axe finds no fault on a light desktop", auditAll);
pageTest("axe finds no fault on a dark phone, where nothing overflows", auditAll, {
  ...PHONE,
  colorScheme: "dark",
});

pageTest("Tab and Enter alone reach an example and its solution", async (user) => {
  const tabTo = async (/** @type {string} */ text) => {
    for (let presses = 0; presses < 30; presses++) {
      await user.type("Tab");
      if (await user.page.locator("button:focus", { hasText: text }).count())
        return user.type("Enter");
    }
    assert.fail(`Tab never reaches ${text}.`);
  };
  await user.open(KLOTSKI);
  await tabTo("Examples");
  await user.sees(".example", "8-puzzle");
  await tabTo("8-puzzle");
  await tabTo("Solve");
  await user.sees(".counter", "0 / 6");
});

pageTest(
  "the chosen theme outlasts a reload",
  async (user) => {
    await user.open(KLOTSKI);
    await user.press("Switch between light and dark");
    await user.page.reload();
    assert.equal(
      await user.page.evaluate(() => getComputedStyle(document.body).colorScheme),
      "dark",
    );
  },
  { colorScheme: "light" },
);
