import { fromEnum, secondsOf } from "../api/convert.js";
import { describeResult, STATES } from "../puzzle/describe.js";
import { jobAddress } from "../puzzle/link.js";
import { element, fillFromTemplate, find, setText } from "../ui/dom.js";
import {
  formatCompact,
  formatCount,
  formatSeconds,
  formatShape,
  plural,
  sentence,
} from "../ui/format.js";

/** @import {Job} from "../api/messages.js" */

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** @param {string} jobId @param {() => void} cancel */
export function makeRow(jobId, cancel) {
  const row = element("li", "job");
  fillFromTemplate(row, "#job-template");
  find(".open", HTMLAnchorElement, row).href = jobAddress(jobId);
  find(".cancel", HTMLButtonElement, row).addEventListener("click", cancel);
  return row;
}

/** @param {HTMLElement} row @param {Job} job */
export function updateRow(row, job) {
  const { progress = {}, result } = job;
  const { outcome, badge, headline } = result ? describeResult(result) : describeUnfinished(job);
  const { nodes, workTime, lowerBound } = result ?? progress;
  const submitted = job.submitTime && formatMoment(new Date(job.submitTime));
  const texts = {
    name: job.label || `Job ${job.jobId.slice(0, 8)}`,
    about: [formatShape(job.shape ?? []), job.detached && "detached", submitted]
      .filter(Boolean)
      .join(" · "),
    badge,
    length: headline,
    bound: Number(lowerBound) && outcome !== "optimal" ? `at least ${formatCount(lowerBound)}` : "",
    time: formatSeconds(secondsOf(workTime)),
    nodes: `${formatCompact(nodes)} nodes`,
    open: outcome === "running" ? "Watch" : "Open",
  };
  row.dataset.outcome = outcome;
  for (const [name, text] of Object.entries(texts))
    setText(find(`.${name}`, HTMLElement, row), text);
  find(".cancel", HTMLElement, row).hidden = outcome !== "running";
}

/** @param {Job} job */
function describeUnfinished({ progress, failure }) {
  const state = fromEnum("JOB_STATE", progress?.state) ?? "queued";
  if (state === "failed")
    return { outcome: "failed", badge: STATES.failed, headline: sentence(failure) };
  const headline =
    progress?.bestLength === undefined ? "No solution yet" : plural(progress.bestLength, "move");
  return { outcome: "running", badge: STATES[state], headline };
}

/** @param {Date} moment */
function formatMoment(moment) {
  const isToday = moment.toDateString() === new Date().toDateString();
  return (isToday ? clock : calendar).format(moment);
}
