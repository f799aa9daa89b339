import { find } from "./dom.js";

const TOAST_MS = 2500;
let toastTimer = 0;

/**
 * Copies text, or shows it for copying by hand if the browser refuses.
 * @param {string} text
 * @param {string} confirmation
 */
export async function copy(text, confirmation) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    const field = find("#copy-text", HTMLTextAreaElement);
    field.value = text;
    find("#copy-dialog", HTMLDialogElement).showModal();
    field.select();
    return;
  }
  const toast = find("#toast", HTMLElement);
  toast.textContent = confirmation;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => toast.replaceChildren(), TOAST_MS);
}
