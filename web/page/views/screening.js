// The form that starts a screening, and the list of jobs.

import { get, upload } from "../lib/api.js";
import {
  button,
  card,
  check,
  div,
  field,
  form,
  h,
  heading,
  linesOf,
  note,
  Outlet,
  select,
  submit,
} from "../lib/dom.js";
import { dropZone, TABLES } from "../lib/files.js";
import { modelPicker } from "../lib/models.js";
import { count, time } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { JOB_NAMES, statusBadge } from "./job.js";
import { openJob } from "./paste.js";

const JOBS_A_PAGE = 15;
/** @type {Record<string, Partial<HTMLInputElement>>} */
const AMOUNTS = {
  top_k: { value: "100", min: "1", max: "", step: "1" },
  top_percent: { value: "1", min: "0", max: "100", step: "any" },
  max_difficulty: { value: "0.2", min: "0", max: "1", step: "any" },
};

/** The less usual options. Whatever is left empty keeps the service's default. */
function moreOptions() {
  const pairing = select([
    ["diamine-trialdehyde", "Diamines with trialdehydes"],
    ["triamine-dialdehyde", "Triamines with dialdehydes"],
    ["triamine-trialdehyde", "Triamines with trialdehydes"],
  ]);
  const compare = modelPicker("difficulty", "No other model");
  const cap = h("input", { type: "number", min: "1", placeholder: "Any" });
  const elements = h("input", { placeholder: "Si, Br" });
  const [smarts, stock] = [0, 1].map(() => h("textarea", { rows: 2, spellcheck: false }));
  const [column, idColumn, sheet] = [0, 1, 2].map(() => h("input", { placeholder: "Automatic" }));
  const [aromatic, control, listed] = [0, 1, 2].map(() => h("input", { type: "checkbox" }));
  const element = h(
    "details",
    {},
    h("summary", {}, "More options"),
    div(
      "grid",
      field("Pair", pairing),
      field("Compare with", compare),
      field("Most pairs for one precursor", cap),
      field("Leave out elements", elements),
      field("Leave out SMARTS, one a line", smarts),
      field("In stock: ids, names or SMILES, one a line", stock),
      field("Column of precursors", column),
      field("Column of ids", idColumn),
      field("Sheet", sheet),
    ),
    div(
      "row",
      check("Count aromatic amines", aromatic),
      check("Only listed or in-stock precursors", listed),
      check("Add a random control sample", control),
    ),
  );
  const values = () => ({
    pairing: pairing.value,
    compare: compare.value ? [compare.value] : null,
    max_per_precursor: cap.value ? cap.valueAsNumber : null,
    exclude: { elements: elements.value.match(/[^\s,;]+/g), smarts: linesOf(smarts) },
    in_stock: linesOf(stock).length > 0 ? linesOf(stock) : null,
    aromatic_amines: aromatic.checked,
    listed_only: listed.checked,
    control: control.checked ? {} : null,
    column: column.value || null,
    id_column: idColumn.value || null,
    sheet: sheet.value || null,
  });
  return { element, values };
}

function screeningForm() {
  const drop = dropZone("Amines and aldehydes", `${TABLES}, mixed or apart`);
  const model = modelPicker("difficulty");
  const rule = select([
    ["top_k", "Number"],
    ["top_percent", "Percent"],
    ["max_difficulty", "Difficulty limit"],
  ]);
  const amount = h("input", { type: "number", required: true, ...AMOUNTS.top_k });
  rule.onchange = () => Object.assign(amount, AMOUNTS[rule.value]);
  const effort = select([
    ["", "Do not build"],
    ["fast", "Fast search"],
    ["standard", "Standard search"],
    ["paper", "The paper’s search"],
  ]);
  const more = moreOptions();
  const outcome = new Outlet();
  const start = () =>
    outcome.act(async () => {
      if (drop.files().length === 0) throw new Error("Choose a file of precursors first.");
      const options = {
        model: model.value,
        select: { [rule.value]: amount.valueAsNumber },
        cages: effort.value ? { effort: effort.value } : null,
        ...more.values(),
      };
      return openJob(await upload("v1/jobs/screening", drop.files(), options));
    });
  const usual = div(
    "row",
    field("Model", model),
    field("Keep the easiest pairs by", rule),
    field("Amount", amount),
    field("Cages", effort),
  );
  return form(start, drop.element, usual, more.element, div("row", submit("Screen")), outcome.element);
}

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
      { title: "Job", cell: (job) => h("a", { href: `#/jobs/${job.id}` }, JOB_NAMES[job.kind]) },
      { title: "Status", cell: statusBadge },
      { title: "Files", cell: (job) => job.files.map((file) => file.name).join(", ") },
      { title: "Size", cell: ({ progress }) => `${count(progress.total)} ${progress.unit}` },
      { title: "Model", cell: (job) => job.model?.id },
      { title: "Started", cell: (job) => time(job.created_at) },
    ]);
    const older = button("Older jobs", () => listJobs(outlet, all, next));
    return [table, next && div("row", older)];
  });
}

/** @returns {View} */
export function screeningView() {
  const jobs = new Outlet();
  const element = div(
    "view",
    heading(
      "Screening",
      "Find the easiest pairs of precursors, and see which of them form a cage that keeps its shape.",
    ),
    div("card", screeningForm()),
    card("Jobs", jobs.element),
  );
  return { title: "Screening", element, enter: () => listJobs(jobs) };
}
