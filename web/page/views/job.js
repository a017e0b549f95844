// One job, at a link that can be shared: its progress, how its files were read, and its results.

import { get, pause, post, Refusal, remove } from "../lib/api.js";
import { button, div, failure, fill, h, note, Outlet, popUp } from "../lib/dom.js";
import { badge, count, counted, facts, percent, readings, time, warnings } from "../lib/show.js";
import { resultsOf } from "./results.js";

export const JOB_NAMES = { screening: "Screening", compositions: "Compositions", smiles: "Molecules", cages: "Cages" };
const TONES = /** @type {const} */ ({
  queued: "plain",
  running: "fair",
  succeeded: "good",
  failed: "bad",
  cancelled: "plain",
});
/** In milliseconds. An event stream would hold one of the browser's six connections to the service. */
const [FIRST_POLL, LONGEST_POLL] = [50, 1000];

/** @param {Job} job */
export const statusBadge = (job) => badge(job.status, TONES[job.status]);

/** @param {Job} job */
const isActive = (job) => job.status === "queued" || job.status === "running";

/** @param {Job} job */
const goalOf = (job) => (job.kind === "screening" && typeof job.summary?.met === "boolean" ? job.summary : undefined);

/** @param {Job} job */
function goalState(job) {
  const summary = goalOf(job);
  if (!summary?.goal) return null;
  const { count: wanted, min_cavity: least, max_cavity: most } = summary.goal;
  const range = [least && ` from ${least} Å`, most && ` up to ${most} Å`].filter(Boolean).join("");
  const found = `${count(summary.selected)} of ${counted(wanted, "persistent cage")}${range && ` with a cavity${range}`}`;
  if (summary.met) return h("p", { className: "notice good" }, `The goal is met: ${found}.`);
  if (!isActive(job)) return h("p", { className: "notice fair" }, `The goal is not met: ${found}.`);
  return [
    h("progress", { value: summary.selected, max: wanted, ariaLabel: "Cages found" }),
    h("p", {}, `Found ${found}.`),
  ];
}

/** @param {Job} job */
function progress(job) {
  const { done, total, unit, eta_seconds: seconds } = job.progress;
  // A goal's total is only its budget, and most goals are met long before that is spent.
  if (goalOf(job)) return note(`Building the likeliest pairs: ${count(done)} built, of at most ${count(total)}.`);
  const left = seconds && (seconds < 90 ? counted(seconds, "second") : counted(Math.round(seconds / 60), "minute"));
  return [
    h("progress", { value: done, max: total || 1, ariaLabel: "Progress" }),
    note(`${count(done)} of ${count(total)} ${unit}`, left ? `, about ${left} left` : null),
  ];
}

/**
 * @param {CageSummary | null} cages
 * @returns {[string, Child][]}
 */
const cageFigures = (cages) =>
  cages?.built
    ? [["persistent cages", [count(cages.persistent), h("small", {}, ` ${percent(cages.persistent / cages.built)}`)]]]
    : [];

/**
 * @param {Job} job
 * @returns {[string, Child][]}
 */
function figures(job) {
  if (!job.summary) return [];
  if (job.kind === "cages") {
    if (job.progress.total === 1) return [];
    return [["built", count(job.summary.built)], ["failed", count(job.summary.errors)], ...cageFigures(job.summary)];
  }
  if (job.kind === "screening") {
    const { amines, aldehydes, duplicates, rejected, pairs, selected, cages, built = 0 } = job.summary;
    const chosen = goalOf(job) ? { built, "meet the goal": selected } : { selected };
    const counts = { amines, aldehydes, "duplicates merged": duplicates, "left out": rejected, pairs, ...chosen };
    return [
      ...Object.entries(counts).map(([label, number]) => /** @type {[string, Child]} */ ([label, count(number)])),
      ...(goalOf(job) ? [] : cageFigures(cages)),
    ];
  }
  return [
    ["scored", count(job.summary.scored)],
    [job.kind === "smiles" ? "easy" : "synthesizable", count(job.summary.passing)],
    ["with errors", count(job.summary.errors)],
  ];
}

function showLink() {
  const link = h("input", { value: location.href, readOnly: true, ariaLabel: "Link" });
  popUp(
    "Share this job",
    note("The link holds no key. If the service has keys, it opens with yours, or with any if jobs are shared."),
    link,
  );
  link.select();
}

/**
 * The buttons for a job, and a function that keeps them in step with it.
 * @param {string} path
 * @param {Outlet} outcome
 */
function actions(path, outcome) {
  const cancel = button("Cancel", () => outcome.act(() => post(`${path}/cancel`, {}).then(() => null)));
  const erase = button("Delete", () => {
    if (!confirm("Delete this job with its input and results?")) return;
    outcome.act(async () => {
      await remove(path);
      location.hash = "#/jobs";
      return null;
    });
  });
  const label = button("Label these molecules", () =>
    outcome.act(async () => {
      /** @type {Job} */
      const job = await get(path);
      const name = [...(job.files[0]?.name || `${JOB_NAMES[job.kind]}, ${time(job.created_at)}`)]
        .slice(0, 100)
        .join("");
      location.hash = `#/labelling/${(await post(`${path}/pool`, { name })).id}`;
      return null;
    }),
  );
  /** @param {Job} job */
  function update(job) {
    cancel.hidden = !isActive(job);
    erase.hidden = isActive(job);
    label.hidden = !job.summary || !["screening", "smiles"].includes(job.kind);
  }
  return { element: div("row", button("Share", showLink), label, cancel, erase), update };
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function followed(id, signal) {
  const path = `v1/jobs/${encodeURIComponent(id)}`;
  /** @type {Job} */
  let job = await get(path, {}, signal);
  const [status, state, trouble, results] = [h("span"), div("stack"), div("stack"), div("stack")];
  const outcome = new Outlet();
  const buttons = actions(path, outcome);
  /** @type {ReturnType<typeof resultsOf>} */
  let shown;

  function show() {
    fill(status, statusBadge(job));
    buttons.update(job);
    fill(
      state,
      note(`Started ${time(job.created_at)}`, job.model && `, scored by ${job.model.id}`),
      readings(job.files),
      goalState(job),
      isActive(job) && progress(job),
      job.error && failure(job.error.detail),
      warnings(job.warnings),
      figures(job).length > 0 && facts(figures(job), "figures"),
    );
    if (shown) return shown.update(job);
    shown = resultsOf(job, signal);
    fill(results, shown?.element);
  }

  async function poll() {
    for (let wait = FIRST_POLL; isActive(job); wait = Math.min(1.5 * wait, LONGEST_POLL)) {
      await pause(wait);
      try {
        job = await get(path, {}, signal);
        fill(trouble);
        show();
      } catch (error) {
        if (signal.aborted) return;
        fill(trouble, failure(error));
        // A job outlives a restart of its service, but not its own deletion.
        if (error instanceof Refusal && error.status === 404) return;
      }
    }
  }

  show();
  poll();
  const title = div("toolbar", h("h1", {}, JOB_NAMES[job.kind], " ", status), buttons.element);
  return [title, div("card screen-only", state, trouble, outcome.element), results];
}
