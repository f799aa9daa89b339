import assert from "node:assert/strict";
import { EXAMPLES } from "../../src/server/web/page/js/puzzle/examples.js";
import { setUp } from "./support/browser.js";
import { EIGHT, KLOTSKI } from "./support/user.js";

const { daemon, pageTest } = setUp();
const MARKUP = "<img/src=x><b>bold</b>";

pageTest("every example opens and has a solution", async (user) => {
  await user.open(EIGHT);
  for (const { name, puzzle } of EXAMPLES) {
    const before = user.page.url();
    await user.press("Examples");
    await user.page.getByRole("button", { name: new RegExp(`^${name}`) }).click();
    assert.notEqual(user.page.url(), before);
    const hint = await daemon.call("Hint", { puzzle, limits: { nodeLimit: "100000" } });
    assert.match(hint.outcome, /OPTIMAL|BOUNDED|UNKNOWN/, name);
  }
});

pageTest("a pasted board is previewed, opened and left by the Back button", async (user) => {
  await user.open(KLOTSKI);
  await user.press("Paste");
  await user.fill("Rows, lists", "1 2 3/4 5");
  await user.sees("dialog .message[data-tone=error]", /\w/);
  await user.fill("Rows, lists", "| 1 | 2 | 3 |\n| 4 | _ | 5 |");
  await user.sees("dialog .message", "2×3 · 5 tiles · 1 blank");
  await user.fill("Goal", "first");
  await user.press("Open");
  await user.seesBoard("1 2 3/4 . 5");
  await user.seesBoard(". 1 2/3 4 5", "#goal .board");
  await user.page.goBack();
  await user.sees("h1", "Klotski");

  await user.page.evaluate((text) => navigator.clipboard.writeText(text), "413726058");
  await user.type("Control+v");
  await user.sees("dialog .message", "3×3");
});

pageTest("a shared link brings back the board, the goal and the metric", async (user) => {
  await user.open("A.B/#.B/...", { pieces: "blocks", goal: "???/#??/??A", metric: "slide" });
  const link = await user.copyWith("Share");
  await user.page.goto("about:blank");
  await user.page.goto(link);
  await user.seesBoard("A . B/# . B/. . .");
  await user.seesBoard("? ? ?/# ? ?/? ? A", "#goal .board");
  assert.equal(await user.page.getByLabel("One move is").inputValue(), "slide");
});

pageTest("a damaged link says so, and leaves the page usable", async (user) => {
  await user.page.goto("/#puzzle?shape=999999x999999&start=1.0");
  await user.sees(".problem", "at most 10,000 cells");
  await user.page.goto("/#job?id=0123456789abcdef");
  await user.sees("#solve-message[data-tone=error]", /job/i);
  await user.press("Scramble");
  await user.press("Scramble");
  await user.sees("h1", "15-puzzle");
});

pageTest("tiles and blocks are scrambled to an exact distance", async (user) => {
  await user.open(KLOTSKI);
  for (const shape of ["", "3x3"]) {
    await user.press("Scramble");
    if (shape) await user.fill("Shape", shape);
    await user.fill("Moves from the goal", "12");
    await user.press("Scramble");
    await user.page.locator("dialog[open]").waitFor({ state: "hidden" });
    await user.sees("h1", shape ? "8-puzzle" : "Klotski");
    await user.solve();
    await user.sees(".counter", "0 / 12");
  }
});

pageTest("a scrambled warehouse keeps its loads and walls", async (user) => {
  await user.open("0 1 1/1 @ 1/1 0 2", { goal: "2 ? ?/? @ ?/? ? ?" });
  await user.press("Scramble");
  await user.press("Scramble");
  await user.page.waitForURL(/start=/);
  assert.equal((await user.boardText()).split(/[ /]/).sort().join(""), "#..111112");
});

pageTest("tiles are edited by pointer and keyboard, and mistakes are named", async (user) => {
  await user.open(EIGHT);
  await user.press("Edit");
  await user.fill("Shape", "2x3");
  await user.type("Enter");
  await user.drag([2, 3], [4, 5], ".start");
  await user.seesBoard("1 2 3/4 . 5", ".start");
  await user.click([2, 3], 1, ".start");
  await user.type("1", "7");
  await user.seesBoard("1 17 3/4 . 5", ".start");
  await user.press("Done");
  await user.sees("#editor .message[data-tone=error]", /\w/);
  await user.board(".start").focus();
  await user.type("ArrowRight", "2");
  await user.sees("#editor .message", "2×3 · 5 tiles");
  await user.choose("Any");
  await user.drag([2, 3], [0, 1, 2], ".goal");
  await user.press("Done");
  await user.seesBoard("? ? ?/4 5 .", "#goal .board");
  await user.seesBoard("1 2 3/4 . 5");
});

pageTest("blocks are drawn and moved, and get a goal of their own", async (user) => {
  await user.open(EIGHT);
  await user.press("Edit");
  await user.choose("Blocks");
  await user.drag([5, 4], [0, 1, 5], ".start");
  await user.drag([5, 4], [8, 12], ".start");
  await user.sees("#editor .message", "2 blocks");
  await user.click([5, 4], 14, ".goal");
  await user.choose("Wall");
  await user.click([5, 4], 3, ".start");
  await user.choose("Move");
  await user.drag([5, 4], [8, 9], ".start");
  await user.press("Done");
  await user.seesBoard("A A . #/. A . ./. B . ./. B . ./. . . .");
  await user.seesBoard("? ? ? #/? ? ? ?/? ? ? ?/? ? A A/? ? ? A", "#goal .board");
});

pageTest("markup in boards, labels and errors stays text", async (user) => {
  const { page } = user;
  await daemon.call("SolveNk", { puzzle: { text: EIGHT }, label: MARKUP });
  await page.goto("/#jobs");
  await user.sees(".job", MARKUP);
  await page.goto(`/#puzzle?${new URLSearchParams({ text: EIGHT, format: "<b>x" })}`);
  await user.sees(".problem", "<b>x");
  await user.press("Paste");
  await user.fill("Rows, lists", "1 2 3\n4 <b>x 5\n<img> 7 0");
  await user.sees("dialog .message", /<b>|<img>/);
  assert.equal(await page.locator("b, main img, dialog img").count(), 0);
});

pageTest("the arrow keys work as soon as a link has opened", async (user) => {
  await user.open(EIGHT);
  await user.type("ArrowDown");
  await user.seesBoard("4 1 3/. 2 6/7 5 8");
  await user.page.goto("/#huarong");
  await user.page.locator("#huarong-page canvas:focus").waitFor();
});

pageTest("errors name the fields of a link or a dialog, and reveal them", async (user) => {
  for (const [fields, problem] of [
    ["text=1,2,0,4,5,3", "give the link shape="],
    ["text=413726058&metric=miles", "metric must be one of step, slide, piece"],
    ["text=413726058&pieces=bricks", "pieces must be one of tiles, blocks, cars"],
  ]) {
    await user.page.goto(`/#puzzle?${fields}`);
    await user.sees(".problem", problem);
  }
  await user.press("Paste");
  await user.fill("Rows, lists", "1 2 0 4 5 3");
  await user.sees("dialog .message", "fill in “Shape”");
  await user.fill("Shape", "2x3");
  await user.press("Open");
  await user.seesBoard("1 2 ./4 5 3");

  await user.open(EIGHT);
  await user.press("Check a solution");
  await user.fill("The moves", "1 7\n2 4\n3 1");
  await user.press("Check");
  await user.sees("dialog .message", "set “Notation” to Tile numbers");
  await user.select("Notation", "Tile numbers");
});

pageTest("the Back button closes a dialog", async (user) => {
  await user.open(KLOTSKI);
  await user.open(EIGHT);
  await user.sees("h1", "8-puzzle");
  await user.press("Scramble");
  await user.page.goBack();
  await user.sees("h1", "Klotski");
  assert.equal(await user.page.locator("dialog[open]").count(), 0);
});
