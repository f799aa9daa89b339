// Calls to the daemon, as JSON over HTTP.

import { breathe } from "../tasks.js";

/** @import {Events, Replies} from "./messages.js" */

export class ApiError extends Error {
  /**
   * @param {string} code A Connect error code.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** What the client needs from the page around it. */
export const session = {
  token: "",
  /**
   * Tells whether the user gave a new token.
   * @type {() => Promise<boolean>}
   */
  askForToken: async () => false,
  /** @type {(reachable: boolean) => void} */
  setReachable: () => {},
};

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Method]>}
 */
export async function call(method, request, signal) {
  const response = await post(method, request, signal);
  const text = await overNetwork(response.text(), signal);
  signal?.throwIfAborted();
  return JSON.parse(text);
}

/**
 * @template {keyof Events} Method
 * @param {Method} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Events[Method]>}
 */
export async function* stream(method, request, signal) {
  const response = await post(method, request, signal);
  for await (const line of linesOf(response, signal)) {
    await breathe();
    signal.throwIfAborted();
    const event = JSON.parse(line);
    if (event.error) throw new ApiError(event.error.code, event.error.message);
    yield event;
  }
}

/** @param {string} method @param {object} request @param {AbortSignal} [signal] */
async function post(method, request, signal) {
  const body = JSON.stringify(request);
  for (;;) {
    const { token } = session;
    const headers = new Headers({ "content-type": "application/json" });
    if (token) headers.set("authorization", `Bearer ${token}`);
    const sent = fetch(`slided.v1.SolverService/${method}`, {
      method: "POST",
      headers,
      body,
      signal,
    });
    const response = await overNetwork(sent, signal);
    session.setReachable(true);
    if (response.ok) return response;
    const error = await errorOf(response);
    if (error.code !== "unauthenticated") throw error;
    // Another call may have got a token in the meantime.
    if (token === session.token && !(await session.askForToken())) {
      throw new ApiError(error.code, "The daemon wants a token.");
    }
  }
}

/** @param {Response} response */
async function errorOf(response) {
  const body = await response.json().catch(() => undefined);
  const message = body?.message ?? `The daemon answered with HTTP status ${response.status}.`;
  // The name of the request's field means nothing to the user.
  return new ApiError(body?.code ?? "unknown", message.replace(/^puzzle: /, ""));
}

/** @param {Response} response @param {AbortSignal} signal */
async function* linesOf(response, signal) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = ""; ; ) {
      const { done, value } = await overNetwork(reader.read(), signal);
      const lines = (rest + (value ?? "\n")).split("\n");
      rest = lines.pop() ?? "";
      yield* lines.filter(Boolean);
      if (done) return;
    }
  } finally {
    // Ends the call if the caller stopped early. A broken stream refuses, which does no harm.
    reader.cancel().catch(() => {});
  }
}

/**
 * @template T
 * @param {Promise<T>} transfer
 * @param {AbortSignal} [signal]
 */
async function overNetwork(transfer, signal) {
  try {
    return await transfer;
  } catch {
    signal?.throwIfAborted();
    session.setReachable(false);
    throw new ApiError("unavailable", "The daemon did not answer.");
  }
}
