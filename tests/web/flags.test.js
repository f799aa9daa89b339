import assert from "node:assert/strict";
import { test } from "node:test";
import { nameFormFields, nameLinkFields } from "../../src/server/web/page/js/ui/flags.js";

test("flags become the fields of a form", () => {
  for (const [message, expected] of [
    ["give --shape if it has rows", "fill in “Shape” if it has rows"],
    ["(give --shape 2x3, rows first)", "(set “Shape” to 2x3, rows first)"],
    ["give --pieces blocks or cars.", "set “Pieces” to blocks or cars."],
    ["a goal (give it with --goal)", "a goal (enter it in “Goal”)"],
    ["give --move-style blank-directions.", "set “Notation” to Blank directions."],
    ["--blank is `9`, but no cell is", "“Blank” is `9`, but no cell is"],
    ["two puzzles (give --batch)", "two puzzles (enter one at a time)"],
    ["start the daemon with --allow-host", "start the daemon with --allow-host"],
  ]) {
    assert.equal(nameFormFields(message), expected);
  }
});

test("flags become the fields of a link", () => {
  assert.equal(nameLinkFields("(give --shape 2x3)"), "(give the link shape=2x3)");
  assert.equal(nameLinkFields("but --shape says 2x3"), "but the link’s shape says 2x3");
});
