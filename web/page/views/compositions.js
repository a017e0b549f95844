// Pasted formulas with their scores, and the explorer of chemical systems.

import { post } from "../lib/api.js";
import { div, h, heading, note, tabs } from "../lib/dom.js";
import { badge, fixed, formula, percent, remarks, score, typed } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { mapOffer } from "./map.js";
import { pasteForm } from "./paste.js";
import { systemExplorer } from "./system.js";

const EXAMPLE = `LiFePO4 LiMnPO4 NaFePO4 LiCoO2 NaCoO2 LiNi0.8Mn0.1Co0.1O2 BaTiO3 SrTiO3 CaZrO3 Fe3O4 CuSO4·5H2O
  Li2S Li2Se Na2S NaCl KBr CsI K2Cl5 Li5F2 Ba7TiO2 Ni3Al TiAl Mg2Si Bi2Te3`.split(/\s+/);

/** @param {ChargeBalance | undefined} charge */
function chargeBalance(charge) {
  if (!charge) return null;
  if (charge.balanced === null) return note("does not apply");
  if (!charge.balanced) return badge("not balanced", "fair");
  const ions = charge.oxidation_states.map(({ element, state, share }) => {
    const sign = state === 0 ? "0" : `${Math.abs(state) === 1 ? "" : Math.abs(state)}${state > 0 ? "+" : "−"}`;
    return h("span", {}, element, h("sup", {}, sign), share < 1 && h("small", {}, ` (${percent(share)})`));
  });
  return div("list", ions);
}

/** @type {import("../lib/table.js").Column<CompositionRow>[]} */
export const SCORE_COLUMNS = [
  {
    title: "Formula",
    className: "lead",
    cell: (row) => [
      row.formula ? h("b", {}, formula(row.input)) : typed(row),
      row.formula && row.formula !== row.input && note("scored as ", formula(row.formula)),
      row.id !== undefined && div("ids", row.id),
      remarks(row),
    ],
  },
  {
    title: "Synthesizability",
    cell: (row) => score(row.synthesizability, row.synthesizable),
    sort: (row) => row.synthesizability,
  },
  {
    title: "Verdict",
    cell: (row) => !row.error && (row.synthesizable ? badge("synthesizable", "good") : badge("unlikely", "bad")),
  },
  {
    title: "Known",
    cell: (row) => !row.error && (row.known ? "listed" : note("not listed")),
    sort: (row) => (row.error ? undefined : Number(row.known)),
  },
];

/** @type {import("../lib/table.js").Column<CompositionRow>[]} */
const REASON_COLUMNS = [
  { title: "Charge balance", cell: (row) => chargeBalance(row.charge_balance) },
  {
    title: "Above hull (eV/atom)",
    className: "number",
    cell: (row) => !row.error && fixed(row.ehull),
    sort: (row) => row.ehull,
  },
  {
    title: "Nearest known",
    className: "wide",
    cell: ({ analogues }) =>
      analogues &&
      div(
        "list",
        analogues.map((analogue) => h("span", { title: analogue.relation }, formula(analogue.formula))),
      ),
  },
];

/**
 * @param {string[]} formulas
 * @param {string} model
 * @param {AbortSignal} signal
 */
async function scored(formulas, model, signal) {
  const include = ["charge_balance", "ehull", "analogues"];
  /** @type {Batch<CompositionRow>} */
  const batch = await post("v1/score/composition/batch", { formulas, model, include }, signal);
  const filter = search("Formula", (/** @type {CompositionRow} */ row) => [row.input, row.formula]);
  const table = new DataTable([...SCORE_COLUMNS, ...REASON_COLUMNS], [filter], batch.results);
  return [
    div(
      "card",
      table.element,
      note(
        `From ${fixed(batch.model.threshold)}, ${model} calls a composition synthesizable. The energy above the hull `,
        "is an estimate. The list of known compositions is incomplete, so “not listed” does not mean new.",
      ),
    ),
    mapOffer(() => table.passing, model),
  ];
}

/** @returns {View} */
export function compositionsView() {
  const element = div(
    "view",
    heading("Compositions", "Can this inorganic composition be made? Scores run from 0 to 1, and high is good."),
    tabs([
      ["Score formulas", () => pasteForm("compositions", EXAMPLE, scored)],
      ["Explore a system", systemExplorer],
    ]),
  );
  return { title: "Compositions", element };
}
