import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The binary that SLIDED_BIN names, serving on a free port from folders of its own. */
export class Daemon {
  #folder = mkdtempSync(join(tmpdir(), "slided-web-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  #token;
  url = "";

  /** @param {string} [token] */
  constructor(token) {
    this.#token = token;
  }

  /** A daemon that is started again keeps its port and its data. */
  async start() {
    const binary = process.env.SLIDED_BIN;
    if (!binary) throw new Error("Set SLIDED_BIN to the path of slided.");
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const flags = ["--listen", listen, "--data-dir", join(this.#folder, "data"), "--threads", "1"];
    const env = { SLIDED_CACHE_DIR: join(this.#folder, "cache"), SLIDED_TOKEN: this.#token };
    const child = spawn(binary, ["serve", ...flags, "--log", "error"], {
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      this.url = line.replace("listening on ", "");
      return this;
    }
    throw new Error("The daemon ended before it listened.");
  }

  /** Ends the daemon as a crash would. */
  async kill() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async dispose() {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /**
   * Calls a method as JSON, and gives the first line of the reply.
   * @param {string} method
   * @param {object} request
   */
  async call(method, request) {
    const response = await fetch(`${this.url}/slided.v1.SolverService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
    });
    return JSON.parse((await response.text()).split("\n")[0]);
  }
}
