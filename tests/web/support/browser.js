import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { Daemon } from "./daemon.js";
import { User } from "./user.js";

/** @import {Browser, BrowserContext, BrowserContextOptions} from "playwright-core" */

/** Only a test that fails waits this long. */
const PATIENCE_MS = 60_000;

export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

/**
 * Starts a daemon and a browser for the tests of one file. A test also fails if the page throws,
 * breaks its content security policy or asks another server for anything.
 * @param {string} [token]
 */
export function setUp(token) {
  const daemon = new Daemon(token);
  /** @type {Browser} */
  let browser;
  before(async () => {
    await daemon.start();
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
      encoding: "utf8",
    }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  });
  after(async () => {
    await browser?.close();
    await daemon.dispose();
  });

  /** @param {BrowserContextOptions} [options] */
  const openTab = async (options) => {
    const context = await browser.newContext({
      baseURL: daemon.url,
      permissions: ["clipboard-read", "clipboard-write"],
      viewport: { width: 1000, height: 720 },
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    if (process.env.SLIDED_PAGE_DIR) await serveFrom(process.env.SLIDED_PAGE_DIR, context, daemon);
    return { faults: watchForFaults(context, daemon), page: await context.newPage() };
  };
  /**
   * A new profile takes seconds on a slow machine.
   * @type {ReturnType<typeof openTab> | undefined}
   */
  let sharedTab;

  /**
   * @param {string} name
   * @param {(user: User) => Promise<void>} body
   * @param {BrowserContextOptions} [options] With these, the test gets a profile of its own.
   */
  const pageTest = (name, body, options) =>
    test(name, async () => {
      if (!options) sharedTab ??= openTab();
      const { page, faults } = await ((!options && sharedTab) || openTab(options));
      try {
        await body(new User(page));
      } finally {
        await (options ? page.context().close() : page.goto("about:blank"));
        assert.deepEqual(faults.splice(0), []);
      }
    });
  return { daemon, pageTest };
}

/** @param {BrowserContext} context @param {Daemon} daemon */
function watchForFaults(context, daemon) {
  /** @type {string[]} */
  const faults = [];
  context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== daemon.url) faults.push(request.url());
  });
  return faults;
}

/**
 * Serves the page from a folder under the daemon's policy, to try changes without a build.
 * @param {string} folder
 * @param {BrowserContext} context
 * @param {Daemon} daemon
 */
async function serveFrom(folder, context, daemon) {
  const policy = (await fetch(daemon.url)).headers.get("content-security-policy") ?? "";
  await context.route(
    ({ pathname }) => !pathname.startsWith("/slided.v1."),
    (route) => {
      const path = join(
        folder,
        new URL(route.request().url()).pathname.replace(/\/$/, "/index.html"),
      );
      return route.fulfill({ path, headers: { "content-security-policy": policy } });
    },
  );
}
