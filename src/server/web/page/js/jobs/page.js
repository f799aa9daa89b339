import { call } from "../api/client.js";
import { cancel } from "../api/job.js";
import { messageOf, pause, Task } from "../tasks.js";
import { fieldValue, find, onClick, setText } from "../ui/dom.js";
import { formatBytes, formatCount, plural, sentence } from "../ui/format.js";
import { Message } from "../ui/message.js";
import { makeRow, updateRow } from "./row.js";

/** @import {Job, Status} from "../api/messages.js" */

const PAGE_SIZE = 25;
const REFRESH_MS = 1000;

/** @type {Record<string, object>} */
const FILTERS = {
  all: {},
  unfinished: { states: ["JOB_STATE_QUEUED", "JOB_STATE_BUILDING_TABLES", "JOB_STATE_SEARCHING"] },
  detached: { detached: true },
};

/** The daemon's queue, which is refreshed while it is on show. */
export class JobsPage {
  root = find("#jobs-page", HTMLElement);
  address = "#jobs";

  #list = find("#job-list", HTMLElement);
  #filter = find("#job-filter", HTMLFormElement);
  #problem = new Message("#jobs-problem");
  #task = new Task(this.#problem.fail);
  #newer = onClick("#newer-jobs", () => this.#turnTo(this.#tokens.slice(0, -1)));
  #older = onClick("#older-jobs", () => this.#turnTo([...this.#tokens, this.#nextToken]));
  /**
   * The tokens that led to this page of jobs.
   * @type {string[]}
   */
  #tokens = [];
  #nextToken = "";
  /**
   * Rows are kept between refreshes, and with them the keyboard's focus.
   * @type {Map<string, HTMLElement>}
   */
  #rows = new Map();

  constructor() {
    this.#filter.addEventListener("change", () => this.#turnTo([]));
  }

  open() {
    this.#turnTo(this.#tokens);
  }

  /** @param {string[]} tokens */
  #turnTo(tokens) {
    this.#tokens = tokens;
    this.#problem.clear();
    const filter = FILTERS[fieldValue(this.#filter, "filter")];
    const request = { pageSize: PAGE_SIZE, pageToken: tokens.at(-1), filter };
    this.#task.run(async (signal) => {
      while (!this.root.hidden) {
        const { jobs = [], nextPageToken = "" } = await call("ListJobs", request, signal);
        this.#nextToken = nextPageToken;
        this.#showJobs(jobs);
        this.#showStatus(await call("GetStatus", {}, signal));
        await pause(REFRESH_MS, signal);
      }
    });
  }

  /** @param {Job[]} jobs */
  #showJobs(jobs) {
    const rows = new Map();
    for (const job of jobs) {
      const row = this.#rows.get(job.jobId) ?? makeRow(job.jobId, () => this.#cancel(job.jobId));
      updateRow(row, job);
      rows.set(job.jobId, row);
    }
    for (const [jobId, row] of this.#rows) if (!rows.has(jobId)) row.remove();
    [...rows.values()].forEach((row, index) => {
      if (this.#list.children[index] !== row)
        this.#list.insertBefore(row, this.#list.children[index] ?? null);
    });
    this.#rows = rows;
    find("#no-jobs", HTMLElement).hidden = jobs.length > 0;
    this.#newer.hidden = this.#tokens.length === 0;
    this.#older.hidden = !this.#nextToken;
  }

  /** @param {Status} status */
  #showStatus(status) {
    const facts = [
      `${formatCount(status.runningJobs)} running`,
      `${formatCount(status.queuedJobs)} queued`,
      plural(status.threads, "thread"),
      `${formatBytes(status.memoryUsed)} of ${formatBytes(status.memoryLimit)}`,
    ];
    setText(find("#daemon-facts", HTMLElement), facts.join(" · "));
    if (status.storeProblem)
      this.#problem.fail(`The store has a problem. ${sentence(status.storeProblem)}`);
  }

  /** @param {string} jobId */
  #cancel(jobId) {
    cancel(jobId).then(
      () => this.open(),
      (error) => this.#problem.fail(messageOf(error)),
    );
  }
}
