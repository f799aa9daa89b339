// The daemon's messages name flags of the command line. These put them in the page's words.

const FLAG = /--(shape|blank|format|goal|pieces|move-style)\b/g;
/** Advice to give a flag, and the value that it suggests, if any. */
const ADVICE = new RegExp(`give (it with )?${FLAG.source}(?: (?!if |to )([^\\s,;)]+))?`, "g");

/** @type {Record<string, string>} */
const NOTATIONS = {
  tiles: "Tile numbers",
  "tile-directions": "Tile directions",
  "blank-directions": "Blank directions",
};

/**
 * Names the fields of a form.
 * @param {string} text
 */
export function nameFormFields(text) {
  return withoutBatches(text)
    .replace(ADVICE, (_, it, flag, value) => {
      if (!value) return `${it ? "enter it in" : "fill in"} ${labelOf(flag)}`;
      const choice = flag === "move-style" ? value.replace(/[\w-]+/, notationOf) : value;
      return `set ${labelOf(flag)} to ${choice}`;
    })
    .replace(FLAG, (_, flag) => labelOf(flag));
}

/**
 * Names the fields of a link.
 * @param {string} text
 */
export function nameLinkFields(text) {
  return text
    .replace(ADVICE, (_, _it, flag, value) => `give the link ${flag}=${value ?? "…"}`)
    .replace(FLAG, "the link’s $1");
}

/**
 * The page has no batches.
 * @param {string} text
 */
function withoutBatches(text) {
  return text
    .replaceAll("give --batch", "enter one at a time")
    .replaceAll("; only --batch checks its length", "");
}

/** @param {string} flag */
function labelOf(flag) {
  return flag === "move-style" ? "“Notation”" : `“${flag[0].toUpperCase()}${flag.slice(1)}”`;
}

/** @param {string} style */
function notationOf(style) {
  return NOTATIONS[style] ?? style;
}
