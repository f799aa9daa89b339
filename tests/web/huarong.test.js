import { setUp } from "./support/browser.js";

const { pageTest } = setUp();

pageTest("a judge file's queries are answered, played back and shared", async (user) => {
  await user.page.goto("/#huarong");
  await user.sees("#route-result", /\d+ moves/);
  await user.press("Paste");
  await user.fill("A file", "3 4 1\n0 1 1 1\n0 1 1");
  await user.press("Open");
  await user.sees("dialog .message", "Row 2 must have 4 cells");
  await user.fill("A file", "3 4 2\n0 1 1 1\n0 1 1 0\n0 1 0 0\n3 2 1 2 2 2\n1 2 2 2 3 2");
  await user.press("Open");
  await user.select("queries", "Query 2: Unreachable");
  await user.sees("#route-result", "No moves bring the piece to its target.");
  await user.select("queries", "Query 1: 2 moves");
  await user.sees(".counter", "0 / 2");
  await user.page.goto(await user.copyWith("Share"));
  await user.page.reload();
  await user.sees(".counter", "0 / 2");
  await user.press("Go to the end");
  await user.seesBoard("# . o o/# ★ o #/# o # #");
});

pageTest("each change to a query or its board is answered", async (user) => {
  await user.page.goto("/#huarong?shape=2x3&cells=111111&blank=1&piece=0&target=1");
  await user.sees("#route-result", "1 move");
  await user.click([2, 3], 2);
  await user.sees("#route-result", "6 moves");
  await user.choose("Wall");
  await user.click([2, 3], 4);
  await user.sees("#route-result", "Unreachable");
  await user.choose("Blank");
  await user.board().focus();
  await user.type("ArrowRight", "ArrowDown", "Enter");
  await user.sees("#route-result", "The blank is on a fixed cell.");
});
