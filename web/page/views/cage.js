// One built cage: its shape in 3D, its figures, and the other topologies that were tried.

import { post, send } from "../lib/api.js";
import { button, div, h, note, Outlet, popUp } from "../lib/dom.js";
import { drawing } from "../lib/drawing.js";
import { readMolfile } from "../lib/molfile.js";
import { badge, count, downloads, facts, fixed, formula, percent, warnings } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { viewer } from "../lib/viewer.js";
import { openJob } from "./paste.js";

export const TONES = /** @type {const} */ ({ persistent: "good", undetermined: "fair", collapsed: "bad" });

export const persistenceNote = () =>
  note("“Persistent” means that the modelled cage keeps its cavity. It does not say that the cage will form.");

/** @param {{label: CageLabel}} cage */
export const shapeBadge = ({ label }) => badge(label, TONES[label]);

/** @param {number[]} sizes */
export const diameters = (...sizes) =>
  sizes.some((size) => size > 0) ? `${sizes.map((size) => fixed(size, 1)).join(", ")} Å` : "none";

/**
 * A button that builds a pair's cage, as a job of its own.
 * @param {Pair} pair
 * @param {string} [topology]
 */
export function buildOffer({ amine, aldehyde }, topology) {
  const outcome = new Outlet();
  const [amineSmiles, aldehydeSmiles] = [amine, aldehyde].map((side) => side.supplied?.smiles ?? side.smiles);
  const request = { pairs: [{ aldehyde: aldehydeSmiles, amine: amineSmiles }], topology };
  const build = () => outcome.act(() => post("v1/jobs/cages", request).then(openJob));
  return div("", button("Build it", build, "link"), outcome.element);
}

/** @param {Prediction} predicted */
export const staysOpen = ({ persistence }) =>
  persistence === null ? null : `${percent(persistence)} likely to stay open`;

/**
 * @param {Pair} pair
 * @param {Cage} cage
 */
function alternatives(pair, cage) {
  if (!cage.alternatives?.length) return null;
  /** @type {import("../lib/table.js").Column<Alternative>[]} */
  const columns = [
    {
      title: "Topology",
      cell: ({ topology, label }) => [
        h("b", {}, topology),
        topology === cage.topology ? note("shown") : label && buildOffer(pair, topology),
      ],
    },
    { title: "Shape", cell: (row) => (row.label ? shapeBadge({ label: row.label }) : div("error", row.error)) },
    { title: "Cavity (Å)", className: "number", cell: (row) => fixed(row.cavity_diameter, 1) },
    { title: "Free energy", className: "number", cell: (row) => fixed(row.free_energy) },
  ];
  const meaning = note(
    "Free energies are in kcal/mol for each imine, above the lowest. They are rough, and do not say which cage will form.",
  );
  return [h("h3", {}, "Topologies compared"), plainTable(cage.alternatives, columns), meaning];
}

/**
 * @param {Pair} pair
 * @param {Cage} cage
 */
export function cageView(pair, cage) {
  const model = new Outlet();
  model.load(async () => {
    const molfile = await (await send(cage.structure, {})).text();
    return viewer(readMolfile(molfile), cage.cavity_diameter);
  });
  const spread = cage.cavity_spread;
  const details = div(
    "stack",
    facts([
      ["Shape", shapeBadge(cage)],
      ["Cavity", diameters(cage.cavity_diameter)],
      ["Spread", spread === undefined ? "not measured" : `${fixed(spread, 1)} Å among the low-energy shapes`],
      ["Search", cage.converged ? "converged" : badge("did not converge", "fair")],
      ["Windows", diameters(...cage.windows)],
      ["Across", diameters(cage.max_diameter)],
      ["Formula", [formula(cage.formula), `, ${fixed(cage.mass, 1)} g/mol`]],
      ["Topology", cage.topology],
    ]),
    persistenceNote(),
    div("two", drawing(cage.isomer.amine), drawing(cage.isomer.aldehyde)),
    warnings(cage.warnings),
    downloads(cage.structure, `cage-${pair.rank}`, ["mol", "sdf", "xyz"]),
  );
  return [div("split", model.element, details), alternatives(pair, cage)];
}

/**
 * Shows a pair's cage, or what is predicted of one that is not built.
 * @param {Pair} pair
 * @param {string} [topology]
 */
export function showPair(pair, topology) {
  const { rank, cage, predicted } = pair;
  if (cage) return popUp(`Cage ${count(rank)}`, cageView(pair, cage)).classList.add("broad");
  popUp(
    `Pair ${count(rank)}`,
    div("two", drawing(pair.amine.smiles), drawing(pair.aldehyde.smiles)),
    predicted &&
      facts([
        ["Predicted", staysOpen(predicted) ?? "no verdict on its shape"],
        ["Cavity", `about ${diameters(predicted.cavity_diameter)} if it stays open`],
      ]),
    buildOffer(pair, topology),
  );
}
