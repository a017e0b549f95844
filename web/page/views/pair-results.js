// The results of a screening or of a cages job: its plots, its pairs, and the lists that follow from them.

import { get } from "../lib/api.js";
import { card, div, field, fill, h, note, Outlet, tabs } from "../lib/dom.js";
import { count, downloads, remarks, TABLE_FORMATS } from "../lib/show.js";
import { cageView, persistenceNote } from "./cage.js";
import { listing } from "./listing.js";
import { cavityPlot, distribution, selections } from "./pair-plots.js";
import { cageFilters, pairTable } from "./pairs.js";
import { leftOutTable, precursorTable } from "./row-tables.js";
import { orderList, weighOut } from "./supplies.js";

const CAGE_FORMATS = [...TABLE_FORMATS, "sdf"];

/**
 * The filters on a job's cages, and the lists that keep in step with them and with the job.
 * @param {Job} job
 * @param {boolean} hasCages
 */
function following(job, hasCages) {
  const filters = hasCages ? cageFilters() : [];
  /** @type {(() => void)[]} */
  const refreshers = [];
  /** @param {Job} job */
  const stateOf = ({ status, progress, summary }) => JSON.stringify([status, progress.done, summary]);
  let state = stateOf(job);
  const controls = filters.map(({ label, control }) => field(label, control));
  return {
    filters,
    element:
      hasCages && div("row", controls, note("These filters apply to the cages, their lists and their downloads.")),
    query: () => Object.fromEntries(filters.map(({ parameter, control }) => [parameter, control.value || undefined])),
    /**
     * @param {{element: Child, refresh: () => void, reload: () => void}} list
     * @param {boolean} [isFilteredHere] Whether the page holds all its rows, and needs no request to filter them.
     */
    add(list, isFilteredHere) {
      refreshers.push(list.refresh);
      if (!isFilteredHere) for (const { control } of filters) control.addEventListener("input", list.reload);
      return list.element;
    },
    /** @param {Job} job */
    update(job) {
      if (stateOf(job) !== state) for (const refresh of refreshers) refresh();
      state = stateOf(job);
    },
  };
}

/**
 * @param {Job} job
 * @param {ScreeningSummary} summary
 * @param {AbortSignal} visit
 */
export function screeningResults(job, summary, visit) {
  const hasGoal = typeof summary.met === "boolean";
  const hasCages = hasGoal || job.progress.unit === "cages";
  const lists = following(job, hasCages);
  const { topology, rejected } = summary;
  /** @param {"results" | "tried"} name */
  function pairs(name) {
    const names = summary.selections.map(({ name }) => name);
    const numbered = name === "tried" ? "Build" : "Rank";
    const table = pairTable({ ranked: true, cages: lists.filters, selections: names, topology, numbered });
    const formats = hasCages ? CAGE_FORMATS : TABLE_FORMATS;
    const list = listing({ job, name, formats, downloadQuery: lists.query }, table, visit);
    return { table, element: lists.add(list, true) };
  }
  const [results, tried] = [pairs("results"), hasGoal ? pairs("tried") : undefined];
  const leftOut = () => {
    /** @param {PrecursorRow[]} rows */
    const adapt = (rows) => rows.filter((row) => row.error);
    return rejected === 0
      ? note("Every row was used.")
      : listing({ job, name: "precursors", adapt, expected: rejected }, leftOutTable(), visit).element;
  };
  /** @param {Child} list */
  function afterPairs(list) {
    const whole = note("The filters in the heading of the table of pairs do not shorten this list.");
    const update = () => Object.assign(whole, { hidden: !results.table.hasOwnFilter });
    results.table.onFilter(update);
    return div("stack", update(), list);
  }
  /** @type {[string, () => Child][]} */
  const pages = [
    [hasGoal ? "Cages found" : "Pairs", () => results.element],
    ["To order", () => afterPairs(lists.add(orderList(job, lists.query, visit)))],
    ["Weigh-out", () => afterPairs(lists.add(weighOut(job, lists.query, visit)))],
    [`Left out (${count(rejected)})`, leftOut],
    ["All input rows", () => listing({ job, name: "precursors" }, precursorTable(), visit).element],
  ];
  if (tried) pages.splice(1, 0, ["All that were built", () => tried.element]);
  const compared = h("div", { className: "outlet screen-only" }, selections(summary));
  const cavities = cavityPlot((tried ?? results).table, summary);
  const plots =
    summary.pairs > 0 &&
    div(hasGoal ? "screen-only" : "split screen-only", !hasGoal && distribution(summary), cavities);
  return {
    element: [plots, compared, div("card", lists.element, tabs(pages), persistence(hasCages))],
    /** @param {Job} job */
    update(job) {
      lists.update(job);
      if (job.kind === "screening" && job.summary?.cages) fill(compared, selections(job.summary));
    },
  };
}

/** @param {boolean} areBuilt */
const persistence = (areBuilt) =>
  areBuilt
    ? persistenceNote()
    : note(
        "The predictions are for a cage if it forms, and do not say that it will. Build a pair to measure its cage.",
      );

/**
 * @param {CageJobRow} row
 * @returns {Pair}
 */
const asPair = (row) => ({ ...row, rank: row.row, amine: { smiles: row.amine }, aldehyde: { smiles: row.aldehyde } });

/**
 * A job of one pair shows its cage at once.
 * @param {Job} job
 * @param {AbortSignal} visit
 */
export function singleCage(job, visit) {
  const [path, outcome] = [`v1/jobs/${job.id}/results`, new Outlet()];
  outcome.load(async (signal) => {
    const pair = asPair((await get(path, {}, signal)).results[0]);
    const figures = downloads(path, `cage-${job.id}`, TABLE_FORMATS, undefined, "Download the figures");
    if (!pair.cage) return card("The cage cannot be built", remarks(pair));
    return [
      div("card", cageView(pair, pair.cage), figures),
      card("Weigh-out", weighOut(job, () => ({}), visit).element),
    ];
  }, visit);
  return { element: outcome.element, update() {} };
}

/**
 * @param {Job} job
 * @param {AbortSignal} visit
 */
export function cageResults(job, visit) {
  const lists = following(job, true);
  const table = pairTable({ ranked: false, cages: lists.filters });
  /** @param {CageJobRow[]} rows */
  const adapt = (rows) => rows.map(asPair);
  const source = { job, adapt, formats: CAGE_FORMATS, downloadQuery: lists.query };
  const pages = tabs([
    ["Cages", () => lists.add(listing({ ...source, name: "results" }, table, visit), true)],
    ["Weigh-out", () => lists.add(weighOut(job, lists.query, visit))],
  ]);
  return { element: div("card", lists.element, pages, persistenceNote()), update: lists.update };
}
