// The list of jobs, and the way to one of them.

import { get } from "../lib/api.js";
import { button, div, fill, h, heading, note, Outlet } from "../lib/dom.js";
import { counted, time } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { followed, JOB_NAMES, statusBadge } from "./job.js";

const JOBS_A_PAGE = 15;

/**
 * @param {Outlet} outlet
 * @param {Job[]} [newer] The jobs that are listed already.
 * @param {string | null} [cursor]
 */
function listJobs(outlet, newer = [], cursor = null) {
  outlet.load(async (signal) => {
    /** @type {{jobs: Job[], next: string | null}} */
    const { jobs, next } = await get("v1/jobs", { limit: JOBS_A_PAGE, cursor }, signal);
    const all = [...newer, ...jobs];
    if (all.length === 0) return note("There are no jobs yet.");
    const table = plainTable(all, [
      {
        title: "Job",
        className: "own",
        cell: ({ id, kind, files }) => [
          h("a", { href: `#/jobs/${id}` }, JOB_NAMES[kind]),
          files.length > 0 && note(files.map((file) => file.name).join(", ")),
        ],
      },
      { title: "Status", cell: statusBadge },
      {
        title: "Size",
        className: "roomy",
        cell: ({ progress }) => counted(progress.total, progress.unit.slice(0, -1)),
      },
      { title: "Model", className: "roomy", cell: (job) => job.model?.id },
      { title: "Started", cell: (job) => time(job.created_at) },
    ]);
    const older = button("Older jobs", () => listJobs(outlet, all, next));
    return [table, next && div("row", older)];
  });
}

/** @returns {View} */
export function jobsView() {
  const element = div("view");
  return {
    title: "Jobs",
    element,
    enter(visit, id) {
      const content = new Outlet();
      if (id) {
        fill(element, content.element);
        content.load((signal) => followed(id, signal), visit);
      } else {
        const title = heading("Jobs", "Files, screenings and cages run as jobs, each with a link of its own.");
        fill(element, title, div("card", content.element));
        listJobs(content);
      }
    },
  };
}
