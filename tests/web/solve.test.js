import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setUp } from "./support/browser.js";
import { EIGHT, HARD, KLOTSKI, RUSH_HOUR } from "./support/user.js";

const { daemon, pageTest } = setUp();

pageTest("the page opens on the classic Klotski, and solves it in every metric", async (user) => {
  await user.page.goto("/");
  for (const [metric, length] of /** @type {const} */ ([
    ["A piece’s path", 81],
    ["A straight slide", 90],
    ["One step", 116],
  ])) {
    await user.select("One move is", metric);
    await user.page.waitForURL(/metric=/);
    await user.page.locator("#result").waitFor({ state: "hidden" });
    await user.solve();
    await user.sees(".outcome", new RegExp(`${length} moves\\s*Proven shortest`));
    await user.sees(".counter", `0 / ${length}`);
    await user.press("Go to the end");
    await user.sees(".caption", `Solved in ${length} moves.`);
  }
});

pageTest("the copied moves of blocks and cars satisfy the daemon", async (user) => {
  for (const [text, title, length] of [
    [KLOTSKI, "Klotski", "81"],
    [RUSH_HOUR, "Rush Hour", "58"],
  ]) {
    await user.open(text);
    await user.sees("h1", title);
    await user.solve();
    await user.sees(".counter", `0 / ${length}`);
    const movesText = await user.copyWith("Copy");
    const { item } = await daemon.call("VerifyOne", {
      item: { puzzle: { text }, movesText, replayOnly: true },
    });
    assert.deepEqual([item.verdict, item.length], ["VERDICT_SOLVED", length]);
  }
});

pageTest("a solution is scrubbed, played, copied, saved and counted", async (user) => {
  const { page } = user;
  await user.open(EIGHT);
  await user.solve();
  await user.sees(".counter", "0 / 6");
  await page.getByRole("slider").fill("2");
  await user.seesBoard(". 1 3/4 2 6/7 5 8");
  await user.press("Previous move");
  await user.sees(".move-list [aria-current]", "7 ↓");
  await page.getByText("5 ↑").click();
  await user.sees(".counter", "5 / 6");
  await user.press("Play");
  await user.sees(".caption", "Solved in 6 moves.");

  for (const [style, text] of [
    ["Tile numbers", "7 4 1 2 5 8"],
    ["Tile directions", "DDLUUL"],
    ["Blank directions", "UURDDR"],
  ]) {
    await user.select("Notation", style);
    assert.equal(await user.copyWith("Copy"), `${text}\n`);
  }
  const [download] = await Promise.all([page.waitForEvent("download"), user.press("Save")]);
  assert.equal(await readFile(await download.path(), "utf8"), "UURDDR\n");

  await user.press("Count all shortest solutions");
  await user.sees("#result", "This is the only shortest solution.");
});

pageTest("solving goes on from the user's moves", async (user) => {
  await user.open(EIGHT);
  await user.click([3, 3], 7);
  await user.solve();
  await user.sees("#result", /7 moves.*after your 1 move/s);
  await user.sees(".counter", "1 / 8");
  await user.click([3, 3], 4);
  await user.page.locator("#result").waitFor({ state: "hidden" });
  await user.sees(".counter", "2 / 2");
});

pageTest("an unsolvable puzzle is explained", async (user) => {
  await user.open("2 1 3/4 5 6/7 8 0");
  await user.solve();
  await user.sees("#result", /No solution.*parity/s);
  await user.press("Hint");
  await user.sees(".caption", "There is no solution.");
});

pageTest(
  "a live search draws its chart, and keeps its best solution when stopped",
  async (user) => {
    await user.open(HARD);
    await user.select("Time limit", "None");
    await user.press("Solve");
    await user.page.getByRole("img", { name: /best length [\d,]+, lower bound \d+/ }).waitFor();
    await user.click([6, 6], 22);
    await user.press("Stop");
    await user.sees(
      "#result",
      /Best found.*The search was stopped. No solution is shorter than \d+ moves/s,
    );
    const length = await user.sees(".best-length", /\d/);
    await user.sees(".counter", `0 / ${length}`);
    await user.press("Go to the end");
    await user.sees(".caption", `Solved in ${length} moves.`);
  },
);

pageTest(
  "a detached job survives a reload and a crash, and is stopped from the queue",
  async (user) => {
    const { page } = user;
    await user.open(HARD);
    await user.select("Time limit", "None");
    await page.getByLabel("Keep solving").check();
    await user.press("Solve");
    await page.waitForURL(/#job\?id=/);
    await page.reload();
    await user.sees("h1", "35-puzzle");
    await user.sees(".counter", /0 \/ [1-9]/);

    await daemon.kill();
    await user.sees("#solve-message", "The job goes on when the daemon is back.");
    await daemon.start();
    await page.locator("#solve-message:empty").waitFor({ state: "attached" });

    await page.getByRole("link", { name: "Jobs" }).click();
    await user.choose("Detached");
    await user.sees(".job", /35-puzzle.*detached.*\d moves.*Watch/s);
    await user.press("Stop");
    await user.sees(".job", /detached.*Best found/s);
    await page.locator(".job", { hasText: "detached" }).getByRole("link", { name: "Open" }).click();
    await user.sees("#result", "The search was stopped.");
  },
);

pageTest("a board of 10,000 cells is solved and played to its end", async (user) => {
  const cells = Array.from({ length: 10_000 }, (_, cell) => cell + 1);
  cells.splice(9900, 0, 0);
  await user.page.goto(`/#puzzle?shape=100x100&start=${cells.slice(0, -1).join(".")}`);
  await user.solve();
  await user.sees(".counter", "0 / 99");
  await user.press("Go to the end");
  await user.sees(".caption", "Solved in 99 moves.");
});

pageTest("the queue is shown a page at a time", async (user) => {
  for (let number = 0; number <= 25; number++) {
    await daemon.call("SolveNk", { puzzle: { text: EIGHT }, label: `Number ${number}.` });
  }
  await user.page.goto("/#jobs");
  await user.sees(".job:first-child", "Number 25.");
  await user.press("Older jobs");
  await user.sees(".job:first-child", "Number 0.");
  await user.press("Newer jobs");
  await user.sees(".job:last-child", "Number 1.");
});
