import { onClick } from "./dom.js";

const KEY = "slided-theme";

/** The theme follows the system until the user switches it. */
export function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  root.dataset.theme = localStorage.getItem(KEY) ?? "";
  onClick("#theme", () => {
    const theme = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
    root.dataset.theme = theme === systemTheme() ? "" : theme;
    localStorage.setItem(KEY, root.dataset.theme);
  });
}
