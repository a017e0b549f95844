// Pasted molecules, drawn with one model's reasons and scored by every model.

import { post } from "../lib/api.js";
import { div, h, heading, note } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { modelsFor } from "../lib/models.js";
import { legend } from "../lib/plot.js";
import { badge, counted, fixed, remarks, score, substance, typed } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { moleculeItems, pasteForm } from "./paste.js";

const EXAMPLE = [
  "N[C@@H]1CCCC[C@H]1N",
  "1,3,5-triformylbenzene",
  "4097-89-6",
  "NC[C@H]1O[C@@H](n2cnc3c(N)ncnc32)[C@H](N)[C@@H]1O",
  "O=Cc1ccc(N(c2ccc(C=O)cc2)c2ccc(C=O)cc2)cc1",
  "NCCN.Cl.Cl",
];

/**
 * A molecule's id, its text, its name, and whatever is odd about it.
 * @param {MoleculeRow} row
 */
export const described = (row) => [
  row.id !== undefined && div("ids", row.id),
  typed(row),
  row.smiles && row.smiles !== row.input && note("read as ", h("code", {}, row.smiles)),
  substance(row),
  Boolean(row.amines) && note(counted(row.amines ?? 0, "primary amine")),
  Boolean(row.aldehydes) && note(counted(row.aldehydes ?? 0, "aldehyde")),
  remarks(row),
];

/** @param {MoleculeRow} row */
export const difficulty = (row) =>
  row.difficulty !== undefined && [
    score(row.difficulty, row.easy),
    row.easy ? badge("easy", "good") : badge("hard", "bad"),
    row.raw !== undefined && h("small", {}, ` raw ${fixed(row.raw)}`),
  ];

/**
 * @param {string[]} lines
 * @param {import("./paste.js").Scoring} chosen
 * @param {AbortSignal} signal
 */
async function scored(lines, chosen, signal) {
  const smiles = moleculeItems(lines);
  const models = new Set([chosen.model, ...modelsFor("difficulty").map(({ id }) => id)]);
  /** @type {Batch<MoleculeRow>[]} */
  const batches = await Promise.all(
    [...models].map((model) =>
      post("v1/score/smiles/batch", { smiles, ...(model === chosen.model ? chosen : { model }) }, signal),
    ),
  );
  const [{ model, results }] = batches;
  /** @type {import("../lib/table.js").Column<number>[]} A row is a place in the batches. */
  const columns = [
    { title: "Structure", className: "lead large", cell: (at) => drawing(results[at].smiles, model) },
    { title: "Molecule", className: "lead", cell: (at) => described(results[at]) },
    ...batches.map((batch) => ({
      title: batch.model.id,
      cell: (/** @type {number} */ at) => difficulty(batch.results[at]),
      sort: (/** @type {number} */ at) => batch.results[at].difficulty,
    })),
  ];
  const filter = search("SMILES, name or CAS", (/** @type {number} */ at) => {
    const { input, smiles, name, cas } = results[at];
    return [[input, smiles, name, cas].join("\n")];
  });
  const table = new DataTable(columns, [filter], [...results.keys()]);
  const key = legend([
    ["harder", `makes it harder, says ${model.id}`],
    ["easier", "makes it easier"],
  ]);
  const thresholds = batches.map((batch) => `${batch.model.id} under ${fixed(batch.model.threshold)}`).join(", ");
  const meaning = note(
    `Shades compare atoms within one molecule only. Each model has its own cut for “easy”: ${thresholds}.`,
  );
  return div("card", key, meaning, table.element);
}

/** @returns {View} */
export function moleculesView() {
  const element = div(
    "view",
    heading("Molecules", "How hard is this precursor to make? Difficulty runs from 0 to 1, and low is easy."),
    pasteForm("smiles", EXAMPLE, scored),
  );
  return { title: "Molecules", element };
}
