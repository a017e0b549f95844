// From pairs to the bench: what to order, and what to weigh for each cage.

import { button, div, field, h, note } from "../lib/dom.js";
import { number } from "../lib/options.js";
import { count, fixed, formula, score, substance, warnings } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { listing } from "./listing.js";
import { idsOf, partner, searchable } from "./pairs.js";

/** @typedef {() => import("../lib/api.js").Query} Filters */

/**
 * The user's own cells, such as price and stock, less those that the row shows already.
 * @param {OrderRow} row
 */
function ownCells(row) {
  const { ids = [], smiles, name, cas, supplied } = row;
  const shown = [...ids, smiles, name, cas, supplied?.smiles, supplied?.name, supplied?.cas, "", null];
  const same = new Set(shown.map((cell) => String(cell).toLowerCase()));
  return Object.entries(row.columns ?? {}).filter(([, cell]) => !same.has(String(cell).toLowerCase()));
}

/**
 * @param {Job} job
 * @param {Filters} query
 * @param {AbortSignal} visit
 */
export function orderList(job, query, visit) {
  /** @param {OrderRow} row */
  const mass = (row) => (row.supplied ? row.supplied.mass : row.mass) ?? undefined;
  /** @type {DataTable<OrderRow>} */
  const table = new DataTable(
    [
      { title: "Precursor", className: "lead wide", cell: (row) => partner({ ...row, difficulty: undefined }) },
      { title: "Role", cell: (row) => row.role },
      {
        title: "From your list",
        when: (row) => ownCells(row).length > 0,
        cell: (row) => ownCells(row).map(([title, cell]) => div("own", h("small", {}, `${title} `), String(cell))),
      },
      { title: "Difficulty", cell: (row) => score(row.difficulty), sort: (row) => row.difficulty },
      { title: "As supplied (g/mol)", className: "number", cell: (row) => fixed(mass(row), 1), sort: mass },
      { title: "Pairs", className: "number", cell: (row) => count(row.pairs), sort: (row) => row.pairs },
      { title: "Best rank", className: "number", cell: (row) => count(row.best_rank), sort: (row) => row.best_rank },
    ],
    [search("Id, name or SMILES", (row) => searchable(row))],
  );
  return listing({ job, name: "order", query }, table, visit);
}

/** @param {{mg: number | null, mmol: number}} portion */
const amount = ({ mg, mmol }) =>
  div(
    "",
    h("b", {}, mg === null ? "mass unknown" : `${fixed(mg, mg < 10 ? 2 : 1)} mg`),
    ` (${Number(mmol.toPrecision(4))} mmol)`,
  );

/** @param {Portion} portion */
const bottle = (portion) => [
  amount(portion),
  idsOf(portion),
  substance(portion),
  h("code", {}, portion.smiles),
  portion.mass !== null && note(`${fixed(portion.mass)} g/mol`),
];

/**
 * @param {Job} job
 * @param {Filters} filters
 * @param {AbortSignal} visit
 */
export function weighOut(job, filters, visit) {
  const millimoles = number({ value: "0.1", required: true });
  /** @type {DataTable<WeighOutRow>} */
  const table = new DataTable(
    [
      { title: job.kind === "cages" ? "Row" : "Rank", className: "number", cell: (row) => count(row.rank) },
      { title: "Amine", className: "wide", cell: (row) => bottle(row.amine) },
      { title: "Aldehyde", className: "wide", cell: (row) => bottle(row.aldehyde) },
      { title: "Base", when: (row) => row.base, cell: ({ base }) => base && [amount(base), note(base.name)] },
      {
        title: "Cage, at full yield",
        cell: (row) => [
          `${fixed(row.cage_mg, 1)} mg`,
          note(formula(row.cage_formula), `, ${row.topology}`),
          warnings(row.warnings),
        ],
      },
    ],
    [],
  );
  const query = () => ({ ...filters(), millimoles: millimoles.value || undefined });
  const list = listing({ job, name: "weigh-out", query }, table, visit);
  millimoles.oninput = () => millimoles.valueAsNumber > 0 && list.reload();
  const controls = div(
    "toolbar",
    field("Millimoles of each cage", millimoles),
    button("Print", () => table.print()),
  );
  return { ...list, element: div("stack", controls, list.element) };
}
