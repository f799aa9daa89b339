// The parts of the page that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { colorsOf } from "../../src/server/web/page/js/board/colors.js";
import { cellAt, layOut } from "../../src/server/web/page/js/board/layout.js";
import { parseJudgeFile } from "../../src/server/web/page/js/huarong/board.js";
import { newDraft } from "../../src/server/web/page/js/model/draft.js";
import {
  cellCount,
  directionBetween,
  directionsOf,
  neighbor,
  parseShape,
} from "../../src/server/web/page/js/model/grid.js";
import { ANY, completeGoal } from "../../src/server/web/page/js/model/puzzle.js";
import { travel } from "../../src/server/web/page/js/model/rules.js";
import { StepList } from "../../src/server/web/page/js/model/step-list.js";
import { Timeline } from "../../src/server/web/page/js/model/timeline.js";

const SHAPES = [
  [7],
  [5, 1],
  [4, 4],
  [3, 1, 3],
  [2, 3, 2, 3],
  [100, 100],
  [2, 5000],
  [5000, 2],
  [10_000],
  [2, 2, 2500],
  Array(13).fill(2),
];

test("every cell of any shape has a place of its own inside the picture", () => {
  for (const shape of SHAPES) {
    const layout = layOut(shape, 340, 400);
    const { x, y, size, width, height } = layout;
    assert.ok(size > 1 && width < 340.001 && height < 400.001, `${shape}: ${size}`);
    for (let cell = cellCount(shape) - 1; cell >= 0; cell -= Math.ceil(x.length / 200)) {
      assert.ok(x[cell] + size < width && y[cell] + size < height);
      assert.equal(cellAt(layout, x[cell] + size / 2, y[cell] + size / 2), cell);
    }
  }
});

test("the direction between neighbours is the one that leads there", () => {
  for (const shape of SHAPES) {
    for (const direction of directionsOf(shape)) {
      const cell = direction.sign > 0 ? 0 : cellCount(shape) - 1;
      const next = neighbor(shape, cell, direction);
      if (shape[direction.axis] === 1) assert.equal(next, -1);
      else assert.deepEqual(directionBetween(shape, cell, next), direction);
    }
  }
});

test("shapes beyond the limits are refused", () => {
  assert.deepEqual(parseShape(" 2 × 5 "), [2, 5]);
  for (const text of [
    "",
    "0x3",
    "4x",
    "-1",
    "101x100",
    "9".repeat(400),
    Array(17).fill(1).join("x"),
  ]) {
    assert.throws(() => parseShape(text), /shape|at most/, text);
  }
});

test("each metric joins the steps that it should", () => {
  const tray = { ...newDraft("blocks", [3, 3]), start: [1, 0, 0, -1, -1, 0, 0, 0, 0] };
  const steps = travel(tray, tray.start, 0, 7);
  const counts = /** @type {const} */ (["step", "slide", "piece"]).map((metric) => {
    const list = new StepList({ ...tray, metric });
    for (const step of steps) list.push(step);
    return list.moveCount;
  });
  assert.deepEqual(counts, [5, 3, 1]);
});

test("a timeline of millions of steps can be walked both ways", () => {
  const puzzle = newDraft("tiles", [100, 100]);
  const solution = new StepList(puzzle);
  const there = { label: 9999, source: 9998, target: 9999 };
  const back = { label: 9999, source: 9999, target: 9998 };
  for (let index = 0; index <= 2_000_000; index++) solution.push(index % 2 ? back : there);
  const timeline = new Timeline(puzzle);
  timeline.setSolution(0, solution);
  timeline.seek(Number.POSITIVE_INFINITY);
  assert.deepEqual([timeline.move, timeline.cells.slice(-2)], [2_000_001, [0, 9999]]);
  timeline.seek(0);
  assert.deepEqual(timeline.cells, puzzle.start);
});

test("a goal's free cells are filled with the pieces that it does not name", () => {
  const puzzle = {
    ...newDraft("tiles", [2, 3]),
    start: [1, 1, -1, 0, 1, 2],
    goal: [2, 1, -1, ANY, ANY, ANY],
  };
  const goal = completeGoal(puzzle);
  assert.deepEqual(goal.slice(0, 3), [2, 1, -1]);
  assert.deepEqual(goal.sort(), [...puzzle.start].sort());
});

test("different pieces get colours that are well apart", () => {
  const cars = {
    ...newDraft("cars"),
    start: Array.from({ length: 36 }, (_, cell) => 1 + (cell >> 1)),
  };
  cars.goal[17] = 1;
  for (const puzzle of [newDraft("tiles", [3, 3]), newDraft("tiles", [4, 4]), cars]) {
    const points = [...colorsOf(puzzle).values()].map(({ face }) => {
      const [lightness, chroma, hue] = (face.match(/[\d.]+/g) ?? []).map(Number);
      const angle = (hue * Math.PI) / 180;
      return [lightness, chroma * Math.cos(angle), chroma * Math.sin(angle)];
    });
    assert.equal(points.length, new Set(puzzle.start.filter(Boolean)).size);
    for (const [index, one] of points.entries()) {
      for (const other of points.slice(0, index)) {
        // In OKLab, people notice a difference of about 0.02.
        assert.ok(
          Math.hypot(...one.map((value, axis) => value - other[axis])) > 0.06,
          `${one} and ${other}`,
        );
      }
    }
  }
});

test("Huarong Dao boards are read with or without their size and queries", () => {
  const grid = { shape: [2, 3], movable: [true, false, true, true, true, true] };
  assert.deepEqual(parseJudgeFile("101/111"), { grid, queries: [] });
  assert.deepEqual(parseJudgeFile("2 3\r\n1 0 1\r\n1 1 1\r\n"), { grid, queries: [] });
  assert.deepEqual(parseJudgeFile("2 3 1/101/111/1 1 2 1 2 3").queries, [
    { blank: 0, piece: 3, target: 5 },
  ]);
  assert.throws(() => parseJudgeFile("101/11"), /Row 2/);
  assert.throws(() => parseJudgeFile("2 3 1/101/111/1 1 2 1 3 3"), /Query 1/);
  assert.throws(() => parseJudgeFile("99999 99999 1"), /10,000 cells/);
  assert.throws(() => parseJudgeFile(""), /Paste rows/);
});
