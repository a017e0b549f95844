// What each kind of job has to show.

import { div, h, note, select, tabs } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { count, fixed, score, TABLE_FORMATS } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { SCORE_COLUMNS } from "./compositions.js";
import { listing } from "./listing.js";
import { mapOffer } from "./map.js";
import { described, difficulty } from "./molecules.js";
import { cavityPlot, distribution, selections } from "./pair-plots.js";
import { pairTable, partner, searchable } from "./pairs.js";

const CAGE_FORMATS = [...TABLE_FORMATS, "sdf"];

/** @type {import("../lib/table.js").Column<Echo>} */
const ROW = { title: "Row", className: "number", cell: (row) => row.row, sort: (row) => row.row };

/** @type {import("../lib/table.js").Column<MoleculeRow>[]} */
const MOLECULE_COLUMNS = [
  ROW,
  { title: "Structure", className: "lead", cell: (row) => drawing(row.smiles) },
  { title: "Molecule", className: "lead", cell: described },
];

/** @type {import("../lib/table.js").Column<MoleculeRow>} */
const DIFFICULTY = { title: "Difficulty", cell: difficulty, sort: (row) => row.difficulty };

const inputSearch = () =>
  search("Id, input or error", (/** @type {Echo & Substance} */ row) => [
    row.id,
    [row.input, row.name, row.cas].join("\n"),
    row.error?.detail,
  ]);

/**
 * @param {string} good
 * @param {string} bad
 * @returns {import("../lib/table.js").Filter<CompositionRow & MoleculeRow>}
 */
const verdictFilter = (good, bad) => ({
  label: "Verdict",
  control: select([
    ["", "Any"],
    ["true", good],
    ["false", bad],
    ["error", "Error"],
  ]),
  test: (row, value) => String(row.synthesizable ?? row.easy ?? "error") === value,
});

/** @returns {DataTable<PrecursorRow>} */
function precursorTable() {
  /** @param {PrecursorRow} row */
  const role = (row) => [row.role ?? "left out", row.duplicate_of && note(`same as row ${row.duplicate_of}`)];
  return new DataTable([...MOLECULE_COLUMNS, { title: "Role", cell: role }, DIFFICULTY], [inputSearch()]);
}

/** @returns {DataTable<OrderRow>} */
function orderTable() {
  return new DataTable(
    [
      { title: "Precursor", className: "lead", cell: (row) => partner({ ...row, difficulty: undefined }) },
      { title: "Role", cell: (row) => row.role },
      { title: "Difficulty", cell: (row) => score(row.difficulty), sort: (row) => row.difficulty },
      { title: "Mass (g/mol)", className: "number", cell: (row) => fixed(row.mass, 1), sort: (row) => row.mass },
      { title: "Pairs", className: "number", cell: (row) => count(row.pairs), sort: (row) => row.pairs },
      { title: "Best rank", className: "number", cell: (row) => count(row.best_rank), sort: (row) => row.best_rank },
    ],
    [search("Id, name or SMILES", (row) => searchable(row))],
  );
}

/**
 * Calls `refresh` when more cages have been built.
 * @param {Job} first
 * @param {() => void} refresh
 */
function onProgress(first, refresh) {
  let { done } = first.progress;
  return (/** @type {Job} */ job) => {
    if (job.progress.done !== done) refresh();
    done = job.progress.done;
  };
}

/**
 * @param {Job} job
 * @param {ScreeningSummary} summary
 * @param {AbortSignal} visit
 */
function screeningResults(job, summary, visit) {
  const cages = job.progress.unit === "cages";
  const table = pairTable({ ranked: true, cages, selections: summary.selections.map(({ name }) => name) });
  const pairs = listing({ job, name: "results", formats: cages ? CAGE_FORMATS : TABLE_FORMATS }, table, visit);
  const leftOut = () => {
    /** @param {PrecursorRow[]} rows */
    const adapt = (rows) => rows.filter((row) => row.error);
    const table = new DataTable(MOLECULE_COLUMNS, [inputSearch()]);
    return summary.rejected === 0
      ? note("Every row was used.")
      : listing({ job, name: "precursors", adapt, expected: summary.rejected }, table, visit).element;
  };
  const pages = tabs([
    ["Pairs", () => pairs.element],
    ["To order", () => listing({ job, name: "order" }, orderTable(), visit).element],
    [`Left out (${count(summary.rejected)})`, leftOut],
    ["All input rows", () => listing({ job, name: "precursors" }, precursorTable(), visit).element],
  ]);
  const compared = h("div", { className: "outlet" }, selections(summary));
  const plots = summary.pairs > 0 && div(cages ? "split" : "", distribution(summary), cages && cavityPlot(table));
  const follow = onProgress(job, pairs.refresh);
  return {
    element: [plots, compared, div("card", pages)],
    /** @param {Job} job */
    update(job) {
      follow(job);
      if (job.kind === "screening" && job.summary?.cages) compared.replaceChildren(selections(job.summary) ?? "");
    },
  };
}

/**
 * The job's results, or nothing while it has none.
 * @param {Job} job
 * @param {AbortSignal} visit
 * @returns {{element: Child, update: (job: Job) => void} | undefined}
 */
export function resultsOf(job, visit) {
  if (job.kind === "screening") return job.summary ? screeningResults(job, job.summary, visit) : undefined;
  if (job.kind === "cages") {
    /** @type {(rows: CageJobRow[]) => Pair[]} */
    const adapt = (rows) =>
      rows.map((row) => ({ ...row, rank: row.row, amine: { smiles: row.amine }, aldehyde: { smiles: row.aldehyde } }));
    const table = pairTable({ ranked: false, cages: true, selections: [] });
    const { element, refresh } = listing({ job, name: "results", adapt, formats: CAGE_FORMATS }, table, visit);
    return { element: div("card", element), update: onProgress(job, refresh) };
  }
  if (job.status !== "succeeded") return undefined;
  /** @type {DataTable<CompositionRow & MoleculeRow>} */
  const table =
    job.kind === "smiles"
      ? new DataTable([...MOLECULE_COLUMNS, DIFFICULTY], [inputSearch(), verdictFilter("Easy", "Hard")])
      : new DataTable([ROW, ...SCORE_COLUMNS], [inputSearch(), verdictFilter("Synthesizable", "Unlikely")]);
  const map = job.kind === "compositions" && mapOffer(() => table.passing, job.model?.id);
  return { element: [div("card", listing({ job, name: "results" }, table, visit).element), map], update() {} };
}
