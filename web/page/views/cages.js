// Building the cages of given pairs, and measuring the pores of a structure file.

import { post, send, upload } from "../lib/api.js";
import { button, div, field, form, h, heading, note, Outlet, select, submit, tabs } from "../lib/dom.js";
import { dropZone } from "../lib/files.js";
import { EFFORTS, numberIn, seedInput, text, textIn, topologyPicker } from "../lib/options.js";
import { fixed, warnings } from "../lib/show.js";
import { DataTable } from "../lib/table.js";
import { diameters } from "./cage.js";
import { openJob } from "./paste.js";

/** CC3. */
const EXAMPLE = ["O=Cc1cc(C=O)cc(C=O)c1", "N[C@@H]1CCCC[C@H]1N"];

function buildForm() {
  const [aldehyde, amine] = EXAMPLE.map((smiles) => Object.assign(text(smiles), { required: true }));
  const [topology, effort, seed] = [topologyPicker(), select(EFFORTS), seedInput()];
  effort.value = "standard";
  const options = () => ({ topology: textIn(topology), effort: effort.value, seed: numberIn(seed) });
  const [path, outcome] = ["v1/jobs/cages", new Outlet()];
  const build = () => {
    const pairs = [{ aldehyde: aldehyde.value.trim(), amine: amine.value.trim() }];
    outcome.act(() => post(path, { pairs, ...options() }).then(openJob));
  };
  const tryExample = button("Try an example", () => {
    [aldehyde.value, amine.value] = EXAMPLE;
    build();
  });
  const drop = dropZone("Or build a file of pairs", "It needs the columns “aldehyde” and “amine”", () =>
    outcome.act(() => upload(path, drop.files(), options()).then(openJob).finally(drop.clear)),
  );
  const controls = form(
    build,
    div("split", div("stack", field("Aldehyde, as SMILES", aldehyde), field("Amine, as SMILES", amine)), drop.element),
    div("row", field("Topology", topology), field("Effort", effort), field("Seed", seed), submit("Build"), tryExample),
    outcome.element,
  );
  return div("card", controls);
}

/** @typedef {{name: string, pores?: Pores, error?: string}} Measured */

/**
 * @param {File[]} files
 * @param {AbortSignal} signal
 */
async function measured(files, signal) {
  /** @type {Measured[]} */
  const rows = [];
  for (const file of files) {
    const answer = send("v1/pores", {}, { method: "POST", body: file, signal }).then((response) => response.json());
    const outcome = await answer.then(
      (pores) => ({ pores }),
      (error) => ({ error: error.message }),
    );
    rows.push({ name: file.name, ...outcome });
  }
  /** @type {(title: string, name: "pore_diameter" | "pore_diameter_opt" | "max_diameter") => import("../lib/table.js").Column<Measured>} */
  const size = (title, name) => ({
    title,
    className: "number",
    cell: ({ pores }) => pores && fixed(pores[name]),
    sort: ({ pores }) => pores?.[name],
  });
  /** @param {Measured} row */
  const file = (row) => [h("b", {}, row.name), row.error && div("error", row.error), warnings(row.pores?.warnings)];
  const table = new DataTable(
    [
      { title: "File", className: "lead", cell: file },
      size("Cavity (Å)", "pore_diameter"),
      size("Cavity, off centre (Å)", "pore_diameter_opt"),
      size("Across (Å)", "max_diameter"),
      { title: "Windows", cell: ({ pores }) => pores && diameters(...pores.windows) },
    ],
    [],
    rows,
  );
  const meaning = note(
    "The cavity is the largest sphere at the centre of mass that touches no atom, and is negative if an atom lies there. ",
    "Off centre, that sphere is free to move.",
  );
  return div("card", table.element, meaning);
}

function poresForm() {
  const results = new Outlet();
  const drop = dropZone("Structures", "XYZ, MOL, SDF, MOL2 or PDB, with their hydrogens", () => {
    const files = drop.files();
    drop.clear();
    results.load((signal) => measured(files, signal));
  });
  return div("stack", div("card", drop.element), results.element);
}

/** @returns {View} */
export function cagesView() {
  const element = div(
    "view",
    heading("Cages", "Model the imine cage of an aldehyde and an amine, or measure a structure that you have."),
    tabs([
      ["Build a cage", buildForm],
      ["Measure pores", poresForm],
    ]),
  );
  return { title: "Cages", element };
}
