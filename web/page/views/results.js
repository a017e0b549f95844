// What each kind of job has to show.

import { div } from "../lib/dom.js";
import { listing } from "./listing.js";
import { mapOffer } from "./map.js";
import { cageResults, screeningResults, singleCage } from "./pair-results.js";
import { benchSheetOffer } from "./recipes.js";
import { compositionTable, moleculeTable } from "./row-tables.js";

/**
 * The job's results, or nothing while it has none.
 * @param {Job} job
 * @param {AbortSignal} visit
 * @returns {{element: Child, update: (job: Job) => void} | undefined}
 */
export function resultsOf(job, visit) {
  if (job.kind === "screening") return job.summary ? screeningResults(job, job.summary, visit) : undefined;
  if (job.kind === "cages" && job.progress.total !== 1) return cageResults(job, visit);
  if (job.status !== "succeeded") return undefined;
  if (job.kind === "cages") return singleCage(job, visit);
  if (job.kind === "smiles") {
    return { element: div("card", listing({ job, name: "results" }, moleculeTable(), visit).element), update() {} };
  }
  const table = compositionTable();
  table.addAction(benchSheetOffer(() => table.passing));
  const rows = div("card", listing({ job, name: "results" }, table, visit).element);
  return { element: [rows, mapOffer(() => table.passing, job.model?.id)], update() {} };
}
