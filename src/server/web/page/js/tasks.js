// Helpers for work that takes time.

const SLICE_MS = 20;
let lastBreath = 0;

/** Lets the browser draw and handle input, if long work has kept it from that. */
export async function breathe() {
  if (performance.now() - lastBreath < SLICE_MS) return;
  // A timer would be slowed to once a second in a background tab.
  await new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
  lastBreath = performance.now();
}

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * Waits until the tab is on show.
 * @param {AbortSignal} signal
 */
export async function untilVisible(signal) {
  while (document.hidden) {
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }),
    );
  }
  signal.throwIfAborted();
}

/** Work of which only the latest run matters. */
export class Task {
  /** @type {AbortController | undefined} */
  #controller;
  #report;

  /** @param {(message: string) => void} report Is told why a run failed. */
  constructor(report) {
    this.#report = report;
  }

  get running() {
    return this.#controller !== undefined;
  }

  /**
   * Aborts the run before.
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  async run(work) {
    this.abort();
    const controller = new AbortController();
    this.#controller = controller;
    try {
      await work(controller.signal);
    } catch (error) {
      if (!controller.signal.aborted) this.#report(messageOf(error));
    } finally {
      if (this.#controller === controller) this.#controller = undefined;
    }
  }

  abort() {
    this.#controller?.abort();
    this.#controller = undefined;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
