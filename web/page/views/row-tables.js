// Tables with one row for each formula or molecule of a job's input.

import { note, select } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { DataTable, search } from "../lib/table.js";
import { REASON_COLUMNS, SCORE_COLUMNS } from "./compositions.js";
import { described, difficulty } from "./molecules.js";

/** @type {import("../lib/table.js").Column<Echo>} */
const ROW = {
  title: "Row",
  className: "number",
  when: (row) => !row.rank,
  cell: (row) => row.row,
  sort: (row) => row.row,
};

/** @type {import("../lib/table.js").Column<Echo>} */
const RANK = {
  title: "Rank",
  className: "number",
  when: (row) => row.rank,
  cell: (row) => row.rank,
  sort: (row) => row.rank,
};

/** @type {import("../lib/table.js").Column<MoleculeRow>[]} */
const MOLECULE_COLUMNS = [
  RANK,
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
export function precursorTable() {
  /** @param {PrecursorRow} row */
  const role = (row) => [row.role ?? "left out", row.duplicate_of && note(`same as row ${row.duplicate_of}`)];
  return new DataTable([...MOLECULE_COLUMNS, { title: "Role", cell: role }, DIFFICULTY], [inputSearch()]);
}

/** @returns {DataTable<MoleculeRow>} */
export const leftOutTable = () => new DataTable(MOLECULE_COLUMNS, [inputSearch()]);

/** @returns {DataTable<MoleculeRow>} */
export const moleculeTable = () =>
  new DataTable([...MOLECULE_COLUMNS, DIFFICULTY], [inputSearch(), verdictFilter("Easy", "Hard")]);

/** @returns {DataTable<CompositionRow>} */
export const compositionTable = () =>
  new DataTable(
    [RANK, ROW, ...SCORE_COLUMNS, ...REASON_COLUMNS],
    [inputSearch(), verdictFilter("Synthesizable", "Unlikely")],
  );
