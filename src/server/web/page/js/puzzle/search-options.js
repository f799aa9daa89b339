import { find } from "../ui/dom.js";

/** The fields that apply to the next search. During a search, they describe that one. */
export class SearchOptions {
  #detach = find("#detach", HTMLInputElement);
  #timeLimit = find("#time-limit", HTMLSelectElement);
  /**
   * The user's own choices, while the fields describe a job that was joined.
   * @type {{detach: boolean, timeLimit: string} | undefined}
   */
  #saved;

  get detach() {
    return this.#choices().detach;
  }

  get limits() {
    return { timeLimit: this.#choices().timeLimit || undefined };
  }

  /** @param {boolean} locked */
  setLocked(locked) {
    this.#detach.disabled = locked;
    this.#timeLimit.disabled = locked;
    if (locked || !this.#saved) return;
    this.#detach.checked = this.#saved.detach;
    this.#timeLimit.value = this.#saved.timeLimit;
    this.#saved = undefined;
  }

  /** @param {boolean} detached */
  showJoinedJob(detached) {
    this.#saved = this.#choices();
    this.#detach.checked = detached;
    // The daemon does not tell a job's limits.
    this.#timeLimit.value = "unknown";
  }

  #choices() {
    return this.#saved ?? { detach: this.#detach.checked, timeLimit: this.#timeLimit.value };
  }
}
