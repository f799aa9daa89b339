// Starts the page, and shows the part of it that the address names.

import { HuarongPage } from "./huarong/page.js";
import { JobsPage } from "./jobs/page.js";
import { PuzzlePage } from "./puzzle/page.js";
import { setUpConnection } from "./ui/connection.js";
import { find } from "./ui/dom.js";
import { setUpTheme } from "./ui/theme.js";

const pages = { puzzle: new PuzzlePage(), huarong: new HuarongPage(), jobs: new JobsPage() };

function route() {
  const [, name, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const current = name === "huarong" || name === "jobs" ? pages[name] : pages.puzzle;
  for (const [key, page] of Object.entries(pages)) {
    const link = find(`#to-${key}`, HTMLAnchorElement);
    page.root.hidden = page !== current;
    link.setAttribute("aria-current", page === current ? "page" : "false");
    if (page === current) document.title = `${link.textContent} · slided`;
  }
  current.open(location.hash || "#puzzle", new URLSearchParams(query));
}

/** A dialog belongs to what the user has just left, unless the page changed its address itself. */
function closeDialogs() {
  if (Object.values(pages).some((page) => !page.root.hidden && page.address === location.hash))
    return;
  for (const dialog of document.querySelectorAll("dialog")) {
    // Every page needs the token.
    if (dialog.id !== "token-dialog") dialog.close();
  }
}

// Each link leads back to what its page last showed.
for (const [key, page] of Object.entries(pages)) {
  const link = find(`#to-${key}`, HTMLAnchorElement);
  link.addEventListener("click", () => link.setAttribute("href", page.address));
}
for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}
setUpTheme();
setUpConnection(route);
addEventListener("hashchange", () => {
  closeDialogs();
  route();
});
route();
