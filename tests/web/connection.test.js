import assert from "node:assert/strict";
import { setUp } from "./support/browser.js";

const TOKEN = "a-token-for-the-tests";
const { daemon, pageTest } = setUp(TOKEN);

pageTest(
  "the page asks for the token until it is right, and keeps it for the tab",
  async (user) => {
    await user.page.goto("/");
    await user.sees("dialog", "The daemon wants a token");
    await user.type("Escape");
    await user.press("Enter the token");
    await user.fill("Token", "wrong");
    await user.press("Connect");
    await user.sees("dialog", "The daemon refused that token.");
    await user.fill("Token", TOKEN);
    await user.press("Connect");
    await user.sees("h1", "Klotski");
    await user.page.reload();
    await user.solve();
    await user.sees("#result", "81 moves");
    assert.ok(!(await user.copyWith("Share")).includes(TOKEN));
  },
  // A profile of its own keeps the token from the next test.
  {},
);

pageTest("the page says when the daemon is gone, and notices its return", async (user) => {
  await user.page.goto("/#puzzle?text=413726058");
  await user.fill("Token", TOKEN);
  await user.press("Connect");
  await user.sees("h1", "8-puzzle");
  await daemon.kill();
  await user.press("Solve");
  await user.sees("#offline", "The daemon does not answer.");
  await user.click([3, 3], 3);
  await user.sees(".counter", "1 / 1");
  await daemon.start();
  await user.page.locator("#offline").waitFor({ state: "hidden" });
  await user.solve();
  await user.sees(".counter", "1 / 6");
});
