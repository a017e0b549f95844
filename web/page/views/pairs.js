// Pairs of precursors as a table of drawings.

import { button, div, h, note, select } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { number } from "../lib/options.js";
import { badge, count, fixed, formula, remarks, score, substance } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { buildOffer, shapeBadge, showPair, staysOpen, TONES } from "./cage.js";

/** @typedef {import("../lib/table.js").Filter<Pair>} Filter */
/** @typedef {import("../lib/table.js").Column<Pair>} Column */

const MAX_IDS = 5;
const LABELS = Object.keys(TONES);

/**
 * The texts that a precursor can be searched by.
 * @param {Partner} precursor
 */
export const searchable = ({ smiles, name, cas, ids }) => [[smiles, name, cas].join("\n"), ids?.join("\n")];

/** @param {Partner} precursor */
export function idsOf({ ids = [], more_ids = 0 }) {
  const hidden = Math.max(ids.length - MAX_IDS, 0) + more_ids;
  return ids.length > 0 && div("ids", ids.slice(0, MAX_IDS).join(", "), hidden > 0 && ` and ${count(hidden)} more`);
}

/** @param {Partner} precursor */
export function partner(precursor) {
  const { smiles, difficulty, in_stock, supplied } = precursor;
  const caption = div(
    "",
    idsOf(precursor),
    h("code", {}, smiles),
    in_stock
      ? note(badge("in stock", "plain"))
      : difficulty !== undefined && note(`difficulty ${fixed(difficulty, 3)}`),
    substance(precursor),
    supplied && note("supplied as ", supplied.name ?? supplied.smiles, supplied.cas && `, CAS ${supplied.cas}`),
  );
  return div("partner", drawing(smiles), caption);
}

/** @param {string[]} names */
const anyOf = (names) => select([["", "Any"], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))]);

/** @param {Pair} pair */
const cavity = (pair) => pair.cage?.cavity_diameter;

/**
 * The filters that the service knows too, so that every list and download of a job follows them.
 * @returns {Filter[]}
 */
export const cageFilters = () => [
  { label: "Shape", parameter: "label", control: anyOf(LABELS), test: (pair, label) => pair.cage?.label === label },
  {
    label: "Cavity from (Å)",
    parameter: "min_cavity",
    control: number(),
    test: (pair, least) => Number(cavity(pair)) >= Number(least),
  },
  {
    label: "Cavity up to (Å)",
    parameter: "max_cavity",
    control: number(),
    test: (pair, most) => Number(cavity(pair)) <= Number(most),
  },
];

/** @param {Pair} pair */
function cageCell(pair) {
  if (!pair.cage) return pair.error ? remarks(pair) : note("not built yet");
  const view = button("View in 3D", () => showPair(pair), "link");
  return [shapeBadge(pair.cage), !pair.cage.converged && div("warning", "not converged"), div("", view)];
}

/** @type {Column[]} */
const BUILT_COLUMNS = [
  { title: "Cage", cell: cageCell, sort: (pair) => pair.cage && LABELS.indexOf(pair.cage.label) },
  {
    title: "Cavity (Å)",
    className: "number",
    cell: ({ cage, predicted }) => [
      fixed(cage?.cavity_diameter, 1),
      predicted && note(`predicted ${fixed(predicted.cavity_diameter, 1)}`),
    ],
    sort: cavity,
  },
];

/**
 * @param {string} [topology]
 * @returns {Column[]}
 */
const unbuiltColumns = (topology) => [
  {
    title: "Predicted cavity",
    when: (pair) => pair.predicted,
    cell: ({ predicted }) => predicted && [`${fixed(predicted.cavity_diameter, 1)} Å`, note(staysOpen(predicted))],
    sort: (pair) => pair.predicted?.cavity_diameter,
  },
  {
    title: "Cage mass",
    cell: (pair) => [
      formula(pair.cage_formula ?? ""),
      note(`${fixed(pair.cage_mass, 1)} g/mol`),
      buildOffer(pair, topology),
    ],
    sort: (pair) => pair.cage_mass,
  },
];

/** @returns {Filter[]} */
const predictionFilters = () => [
  {
    label: "Predicted from (Å)",
    control: number(),
    test: (pair, least) => Number(pair.predicted?.cavity_diameter) >= Number(least),
  },
  {
    label: "Predicted up to (Å)",
    control: number(),
    test: (pair, most) => Number(pair.predicted?.cavity_diameter) <= Number(most),
  },
  {
    label: "Stays open, from (%)",
    control: number({ max: "100" }),
    test: (pair, least) => 100 * (pair.predicted?.persistence ?? Number.NaN) >= Number(least),
  },
];

/**
 * @param {object} shape
 * @param {boolean} shape.ranked Whether the pairs have ranks and difficulties.
 * @param {Filter[]} shape.cages The filters on their cages, or none if no cage is built.
 * @param {string[]} [shape.selections]
 * @param {string} [shape.topology]
 * @param {string} [shape.numbered] What a pair's number is.
 */
export function pairTable({ ranked, cages, selections = [], topology, numbered = ranked ? "Rank" : "Row" }) {
  /** @type {(title: string, side: "amine" | "aldehyde") => Column} */
  const precursor = (title, side) => ({
    title,
    className: "half",
    cell: (pair) => partner(pair[side]),
    sort: ranked ? (pair) => pair[side].difficulty : undefined,
  });
  /** @type {Column[]} */
  const columns = [
    {
      title: numbered,
      className: "number",
      cell: (pair) => [count(pair.rank), pair.id !== undefined && div("ids", pair.id)],
      sort: (pair) => pair.rank,
    },
    precursor("Amine", "amine"),
    precursor("Aldehyde", "aldehyde"),
  ];
  /** @type {Filter[]} */
  const filters = [
    search("Id, name or SMILES", ({ id, amine, aldehyde }) => [id, ...searchable(amine), ...searchable(aldehyde)]),
  ];
  if (ranked) {
    columns.push({ title: "Difficulty", cell: (pair) => score(pair.difficulty), sort: (pair) => pair.difficulty });
    filters.push({
      label: "Difficulty up to",
      control: number(),
      test: (pair, most) => Number(pair.difficulty) <= Number(most),
    });
  }
  if (selections.length > 1) {
    columns.push({ title: "Selected by", cell: (pair) => pair.selected_by?.map((name) => div("", name)) });
    const control = anyOf(selections);
    filters.push({ label: "Selected by", control, test: (pair, name) => Boolean(pair.selected_by?.includes(name)) });
  }
  return cages.length > 0
    ? new DataTable([...columns, ...BUILT_COLUMNS], [...filters, ...cages])
    : new DataTable([...columns, ...unbuiltColumns(topology)], [...filters, ...predictionFilters()]);
}
