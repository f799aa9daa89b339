// Asks for the token, and says when the daemon is gone.

import { call, session } from "../api/client.js";
import { fieldValue, find, onClick, onSubmit } from "./dom.js";
import { Message } from "./message.js";
import { recall, remember } from "./storage.js";

const TOKEN_KEY = "slided-token";
const RETRY_MS = 2000;

/** @param {() => void} onRestored Runs when calls that failed are worth another try. */
export function setUpConnection(onRestored) {
  watchReachability(onRestored);
  handleToken(onRestored);
}

/** @param {() => void} onRestored */
function watchReachability(onRestored) {
  const banner = find("#offline", HTMLElement);
  let timer = 0;
  // The outcome of a probe arrives through `setReachable`.
  const probe = () => call("GetStatus", {}, AbortSignal.timeout(RETRY_MS)).catch(() => {});
  session.setReachable = (reachable) => {
    if (reachable === banner.hidden) return;
    banner.hidden = reachable;
    clearInterval(timer);
    if (reachable) onRestored();
    else timer = window.setInterval(probe, RETRY_MS);
  };
}

/** @param {() => void} onRestored */
function handleToken(onRestored) {
  const banner = find("#locked", HTMLElement);
  const dialog = find("#token-dialog", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const message = new Message(".message", dialog);
  /**
   * Calls that fail together share one question.
   * @type {Promise<boolean> | undefined}
   */
  let question;

  /** @returns {Promise<boolean>} */
  const ask = () => {
    question ??= new Promise((resolve) => {
      form.reset();
      if (session.token) message.fail("The daemon refused that token.");
      dialog.returnValue = "";
      dialog.onclose = () => {
        const given = dialog.returnValue === "given";
        question = undefined;
        banner.hidden = given;
        resolve(given);
      };
      dialog.showModal();
    });
    return question;
  };

  session.token = recall("sessionStorage", TOKEN_KEY);
  // Once the user has declined, only the banner's button asks again.
  session.askForToken = async () => banner.hidden && ask();
  onClick("#enter-token", async () => (await ask()) && onRestored());
  onSubmit(form, () => {
    session.token = fieldValue(form, "token");
    remember("sessionStorage", TOKEN_KEY, session.token);
    dialog.close("given");
  });
}
