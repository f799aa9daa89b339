import { onClick } from "./dom.js";
import { recall, remember } from "./storage.js";

const KEY = "slided-theme";

/** The theme follows the system until the user switches it. */
export function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  root.dataset.theme = recall("localStorage", KEY);
  onClick("#theme", () => {
    const theme = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
    root.dataset.theme = theme === systemTheme() ? "" : theme;
    remember("localStorage", KEY, root.dataset.theme);
  });
}
