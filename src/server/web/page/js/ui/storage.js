// The browser's storage. Where the user has blocked it, values last only until a reload.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} key */
export function recall(area, key) {
  try {
    return window[area].getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** @param {Area} area @param {string} key @param {string} value */
export function remember(area, key, value) {
  try {
    window[area].setItem(key, value);
  } catch {
    // The page works without it.
  }
}
