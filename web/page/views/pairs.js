// Pairs of precursors as drawings, and the cage that one of them forms.

import { send } from "../lib/api.js";
import { button, div, h, note, Outlet, popUp, select } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { readMolfile } from "../lib/molfile.js";
import { badge, count, downloads, facts, fixed, formula, remarks, score, substance, warnings } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { viewer } from "../lib/viewer.js";

const TONES = /** @type {const} */ ({ persistent: "good", undetermined: "fair", collapsed: "bad" });
const MAX_IDS = 5;

/**
 * The texts that a precursor can be searched by.
 * @param {Partner} precursor
 */
export const searchable = ({ smiles, name, cas, ids }) => [[smiles, name, cas].join("\n"), ids?.join("\n")];

/** @param {Partner} precursor */
export function partner(precursor) {
  const { smiles, ids = [], more_ids = 0, difficulty, in_stock } = precursor;
  const hidden = Math.max(ids.length - MAX_IDS, 0) + more_ids;
  const more = hidden > 0 && ` and ${count(hidden)} more`;
  const caption = div(
    "",
    ids.length > 0 && div("ids", ids.slice(0, MAX_IDS).join(", "), more),
    h("code", {}, smiles),
    in_stock
      ? note(badge("in stock", "plain"))
      : difficulty !== undefined && note(`difficulty ${fixed(difficulty, 3)}`),
    substance(precursor),
  );
  return div("partner", drawing(smiles), caption);
}

/** @param {Pair} pair */
export function showCage({ rank, cage, amine, aldehyde }) {
  if (!cage) return;
  const model = new Outlet();
  model.load(async () => {
    const molfile = await (await send(cage.structure, {})).text();
    return viewer(readMolfile(molfile), cage.cavity_diameter);
  });
  const details = div(
    "stack",
    facts([
      ["Shape", badge(cage.label, TONES[cage.label])],
      ["Cavity", cage.cavity_diameter > 0 ? `${fixed(cage.cavity_diameter, 1)} Å` : "none"],
      ["Windows", cage.windows.length > 0 ? `${cage.windows.map((size) => fixed(size, 1)).join(", ")} Å` : "none"],
      ["Across", `${fixed(cage.max_diameter, 1)} Å`],
      ["Formula", [formula(cage.formula), `, ${fixed(cage.mass, 1)} g/mol`]],
      ["Topology", cage.topology],
    ]),
    div("two", drawing(amine.smiles), drawing(aldehyde.smiles)),
    warnings(cage.warnings),
    downloads(cage.structure, `cage-${rank}`, ["mol", "sdf", "xyz"]),
  );
  popUp(`Cage ${count(rank)}`, div("split", model.element, details)).classList.add("broad");
}

/** @param {Pair} pair */
function cageCell(pair) {
  if (!pair.cage) return pair.error ? remarks(pair) : note("not built yet");
  const view = button("View in 3D", () => showCage(pair), "link");
  return [badge(pair.cage.label, TONES[pair.cage.label]), div("", view)];
}

/**
 * @param {object} shape
 * @param {boolean} shape.ranked Whether the pairs have ranks and difficulties.
 * @param {boolean} shape.cages
 * @param {string[]} shape.selections
 */
export function pairTable({ ranked, cages, selections }) {
  /** @type {import("../lib/table.js").Column<Pair>[]} */
  const columns = [
    {
      title: ranked ? "Rank" : "Row",
      className: "number",
      cell: (pair) => [count(pair.rank), pair.id !== undefined && div("ids", pair.id)],
      sort: (pair) => pair.rank,
    },
    ...["Amine", "Aldehyde"].map((title) => {
      /** @param {Pair} pair */
      const side = (pair) => (title === "Amine" ? pair.amine : pair.aldehyde);
      /** @param {Pair} pair */
      const sort = (pair) => side(pair).difficulty;
      return {
        title,
        className: "half",
        cell: (/** @type {Pair} */ pair) => partner(side(pair)),
        sort: ranked ? sort : undefined,
      };
    }),
  ];
  /** @type {import("../lib/table.js").Filter<Pair>[]} */
  const filters = [
    search("Id, name or SMILES", ({ id, amine, aldehyde }) => [id, ...searchable(amine), ...searchable(aldehyde)]),
  ];
  const number = () => h("input", { type: "number", min: "0", step: "any" });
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
    const control = select([["", "Any"], ...selections.map((name) => /** @type {[string, string]} */ ([name, name]))]);
    filters.push({ label: "Selected by", control, test: (pair, name) => Boolean(pair.selected_by?.includes(name)) });
  }
  if (cages) {
    /** @param {Pair} pair */
    const cavity = (pair) => pair.cage?.cavity_diameter;
    const labels = Object.keys(TONES);
    columns.push(
      { title: "Cage", cell: cageCell, sort: (pair) => pair.cage && labels.indexOf(pair.cage.label) },
      { title: "Cavity (Å)", className: "number", cell: (pair) => fixed(cavity(pair), 1), sort: cavity },
    );
    const control = select([["", "Any"], ...labels.map((label) => /** @type {[string, string]} */ ([label, label]))]);
    filters.push(
      { label: "Shape", control, test: (pair, label) => pair.cage?.label === label },
      { label: "Cavity from (Å)", control: number(), test: (pair, least) => Number(cavity(pair)) >= Number(least) },
    );
  } else {
    /** @param {Pair} pair */
    const cell = (pair) => [formula(pair.cage_formula ?? ""), note(`${fixed(pair.cage_mass, 1)} g/mol`)];
    columns.push({ title: "Cage mass", cell, sort: (pair) => pair.cage_mass });
  }
  return new DataTable(columns, filters);
}
