// A puzzle as the daemon has understood it.

/** @typedef {"tiles" | "blocks" | "cars"} Pieces */
/** @typedef {"step" | "slide" | "piece"} Metric */

/**
 * @typedef {object} Puzzle
 * @property {number[]} shape
 * @property {number[]} start A positive label, BLANK or WALL for each cell.
 * @property {number[]} goal The same, or ANY.
 * @property {string} goalName Empty unless the goal is one that has a name.
 * @property {Pieces} pieces
 * @property {Metric} metric
 * @property {Record<number, string>} [names] Shown in place of the labels.
 */

export const BLANK = 0;
export const WALL = -1;
export const ANY = -2;

/** @param {Puzzle} puzzle */
export function isRigid(puzzle) {
  return puzzle.pieces !== "tiles";
}

/** @param {Puzzle} puzzle @param {number[]} cells */
export function isSolved(puzzle, cells) {
  return puzzle.goal.every((wanted, cell) => wanted === ANY || wanted === cells[cell]);
}

/** @param {Puzzle} puzzle */
export function hasPartialGoal(puzzle) {
  return puzzle.goal.includes(ANY);
}

/**
 * Whether a direction alone names a move.
 * @param {Puzzle} puzzle
 */
export function movesByDirection(puzzle) {
  return (
    !isRigid(puzzle) && puzzle.shape.length <= 2 && cellsWith(puzzle.start, BLANK).length === 1
  );
}

/** @param {number[]} cells @param {number} label */
export function cellsWith(cells, label) {
  const found = [];
  for (let cell = 0; cell < cells.length; cell++) if (cells[cell] === label) found.push(cell);
  return found;
}

/**
 * How many cells each piece's label covers.
 * @param {number[]} cells
 */
export function countLabels(cells) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const label of cells) if (label > 0) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/**
 * The goal, with the start's other tiles and blanks on its free cells.
 * @param {Puzzle} puzzle
 */
export function completeGoal(puzzle) {
  /** @type {Map<number, number>} */
  const named = new Map();
  for (const label of puzzle.goal) named.set(label, (named.get(label) ?? 0) + 1);
  const others = puzzle.start.filter((label) => {
    const wanted = named.get(label) ?? 0;
    named.set(label, wanted - 1);
    return wanted <= 0;
  });
  return puzzle.goal.map((label) => (label === ANY ? (others.pop() ?? BLANK) : label));
}

/**
 * How a cell is written.
 * @param {Puzzle} puzzle
 * @param {number} label
 */
export function labelText(puzzle, label) {
  if (label <= 0) return [".", "#", "?"][-label];
  if (puzzle.names) return puzzle.names[label];
  return isRigid(puzzle) && label <= 26 ? String.fromCharCode(64 + label) : String(label);
}

/**
 * Reads a number or a letter, and gives undefined for other text.
 * @param {string} text
 */
export function parseLabel(text) {
  if (/^[a-z]$/i.test(text)) return text.toUpperCase().charCodeAt(0) - 64;
  return /^\d{1,10}$/.test(text) && Number(text) < 2 ** 32 ? Number(text) : undefined;
}
