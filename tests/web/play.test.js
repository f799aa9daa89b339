import assert from "node:assert/strict";
import { PHONE, setUp } from "./support/browser.js";
import { EIGHT, KLOTSKI, RUSH_HOUR } from "./support/user.js";

const { pageTest } = setUp();

pageTest("the arrow keys solve a puzzle, and the solution is graded", async (user) => {
  await user.open(EIGHT);
  await user.board().focus();
  await user.type("ArrowUp", "ArrowRight");
  await user.sees(".counter", "0 / 0");
  await user.type(
    "ArrowLeft",
    "ArrowRight",
    "ArrowDown",
    "ArrowDown",
    "ArrowLeft",
    "ArrowUp",
    "ArrowUp",
    "ArrowLeft",
  );
  await user.sees(".caption", "Solved in 8 moves. The shortest solution has 6.");
  await user.type("Control+z");
  await user.seesBoard("1 2 3/4 5 6/7 . 8");
  await user.press("Start over");
  await user.seesBoard("4 1 3/7 2 6/. 5 8");
});

pageTest(
  "a tap pushes a row, which is one move in the slide metric",
  async (user) => {
    await user.open(EIGHT, { metric: "slide" });
    await user.page.touchscreen.tap(...(await user.pointAt([3, 3], 0)));
    await user.seesBoard(". 1 3/4 2 6/7 5 8");
    await user.sees(".counter", "1 / 1");
    assert.equal(await user.copyWith("Copy"), "MOVE 0: [0,0] -> [2,0]\n");
  },
  PHONE,
);

pageTest("blocks follow the pointer around corners, and stop at other blocks", async (user) => {
  await user.open(KLOTSKI);
  await user.drag([5, 4], [1, 5]);
  await user.sees(".counter", "0 / 0");
  await user.drag([5, 4], [13, 17, 18]);
  await user.seesBoard("H A A I/H A A I/J B B K/J . O K/P . N Q");
  assert.equal(await user.copyWith("Copy"), "MOVE 0: [3,1] -> [4,1] -> [4,2]\n");
  // O can go only one way, and P goes where the second click says.
  await user.click([5, 4], 14);
  await user.click([5, 4], 18);
  await user.click([5, 4], 17);
  await user.seesBoard("H A A I/H A A I/J B B K/J O . K/P N . Q");
});

pageTest("cars are driven by their letters, and only lengthwise", async (user) => {
  await user.open(RUSH_HOUR);
  await user.board().focus();
  await user.type("g", "ArrowUp", "ArrowLeft", "i", "ArrowRight", "ArrowDown");
  await user.seesBoard("B B . K M #/D D D K M ./. A A L . ./I . J L E E/I . J F F N/G G . . # N");
  await user.sees(".counter", "2 / 2");
});

pageTest("tiles cross between the layers of three axes", async (user) => {
  await user.open("[[[1,2],[3,0]],[[5,6],[7,4]]]");
  await user.board().focus();
  await user.type("PageDown", "ArrowDown", "ArrowRight", "Enter");
  await user.sees(".caption", "Solved in 1 move. No solution is shorter.");
  await user.click([2, 2, 2], 3);
  await user.seesBoard("1 2/3 ./5 6/7 4");
});

pageTest("a tile between two blanks waits to be told which", async (user) => {
  await user.open("0 2 0/1 1 1", { goal: "? ? 2/? ? ?" });
  await user.click([2, 3], 1);
  await user.sees(".counter", "0 / 0");
  await user.click([2, 3], 2);
  await user.sees(".caption", "Solved in 1 move");
});

pageTest("following the hints solves a puzzle in the fewest moves", async (user) => {
  await user.open(EIGHT);
  for (const [index, tile] of [7, 4, 1, 2, 5, 8].entries()) {
    await user.press("Hint");
    await user.sees(
      ".caption",
      new RegExp(`Move ${tile} \\w+\\. The goal is ${6 - index} moves? away`),
    );
    await user.press("Make this move");
  }
  await user.sees(".caption", "Solved in 6 moves. No solution is shorter.");
});

pageTest("a hint for blocks is a whole move", async (user) => {
  await user.open("A../##./...", { pieces: "blocks", goal: "???/##?/A??" });
  await user.press("Hint");
  await user.sees(".caption", "Move A right 2 cells, then down 2 cells, then left 2 cells.");
  await user.press("Make this move");
  await user.sees(".caption", "Solved in 1 move. No solution is shorter.");
});

pageTest("a pasted solution is checked", async (user) => {
  await user.open(EIGHT);
  await user.press("Check a solution");
  await user.fill("The moves", "D2LU2L");
  await user.press("Check");
  await user.sees("dialog .message", "Solved in 6 moves. No solution is shorter.");
  await user.fill("The moves", "7 4");
  await user.press("Check");
  await user.sees("dialog .message", "The goal is then 4 moves away.");
});
