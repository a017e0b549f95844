// Pasted formulas with their scores, and the searches for candidates.

import { post } from "../lib/api.js";
import { check, div, field, form, h, heading, linesOf, note, Outlet, submit, tabs } from "../lib/dom.js";
import { modelPicker } from "../lib/models.js";
import {
  moreOptions,
  numberIn,
  tableOptions,
  text,
  textBox,
  thresholdInput,
  tickBox,
  wholeNumber,
} from "../lib/options.js";
import { badge, counted, fixed, formula, percent, remarks, score, typed } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { mapOffer } from "./map.js";
import { extraFields, jobZone, openJob, pasteForm } from "./paste.js";
import { benchSheetOffer } from "./recipes.js";
import { HULL_COLUMNS, mixture, readElements, substitutionExplorer, systemExplorer } from "./system.js";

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

/** @type {import("../lib/table.js").Column<CompositionRow & {duplicates?: number}>[]} */
export const SCORE_COLUMNS = [
  {
    title: "Formula",
    className: "lead",
    cell: (row) => [
      row.formula ? h("b", {}, formula(row.input)) : typed(row),
      row.formula && row.formula !== row.input && note("scored as ", formula(row.formula)),
      row.hosts && row.hosts.length > 1 && div("note", "read as", mixture(row.hosts)),
      !!row.duplicates && note(`and ${counted(row.duplicates, "duplicate")}`),
      row.id !== undefined && note(row.id),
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
export const REASON_COLUMNS = [
  { title: "Charge balance", when: (row) => row.charge_balance, cell: (row) => chargeBalance(row.charge_balance) },
  ...HULL_COLUMNS,
  {
    title: "Nearest known",
    className: "wide",
    when: (row) => row.analogues,
    cell: ({ analogues }) =>
      analogues &&
      div(
        "list",
        analogues.map((analogue) => h("span", { title: analogue.relation }, formula(analogue.formula))),
      ),
  },
  {
    title: "Best recipe",
    className: "wide",
    when: (row) => row.recipe,
    cell: ({ recipe }) =>
      recipe && [
        formula(recipe.precursors.map((precursor) => precursor.formula).join(" + ")),
        note(`${Math.round(recipe.temperature.celsius)} °C, `, formula(recipe.atmosphere)),
      ],
  },
];

/**
 * @param {string[]} formulas
 * @param {import("./paste.js").Scoring} scoring
 * @param {AbortSignal} signal
 */
async function scored(formulas, scoring, signal) {
  const { model } = scoring;
  const include = ["charge_balance", "ehull", "hosts", "analogues"];
  /** @type {Batch<CompositionRow>} */
  const batch = await post("v1/score/composition/batch", { formulas, ...scoring, include }, signal);
  const filter = search("Formula", (/** @type {CompositionRow} */ row) => [row.input, row.formula]);
  const table = new DataTable([...SCORE_COLUMNS, ...REASON_COLUMNS], [filter], batch.results);
  table.addAction(benchSheetOffer(() => table.passing));
  return [
    div(
      "card",
      table.element,
      note(
        `From ${fixed(batch.model.threshold)}, ${model} calls a composition synthesizable. An energy with ≈ is `,
        "predicted, and the others are computed. The list of known compositions is incomplete, so “not listed” does not mean new.",
      ),
    ),
    mapOffer(() => table.passing, model),
  ];
}

/** A job that keeps the best rows of a long list, in rank order. */
function shortlistForm() {
  const candidates = textBox({ rows: 5, required: true });
  const [top, perSystem] = ["20", ""].map((value) => wholeNumber({ value }));
  const [required, barred] = ["Li O", "Co Pb"].map(text);
  const [distinct, passing, notKnown] = [true, true, false].map(tickBox);
  const [model, threshold] = [modelPicker("synthesizability"), thresholdInput()];
  const [table, extras] = [tableOptions("formulas"), extraFields("compositions", ["ehull", "recipe"])];
  const options = () => ({
    model: model.value,
    threshold: numberIn(threshold),
    include: extras.values(),
    keep: {
      sort: "score",
      top_k: numberIn(top),
      max_per_system: numberIn(perSystem),
      require_elements: readElements(required.value),
      exclude_elements: readElements(barred.value),
      distinct: distinct.checked,
      passing: passing.checked,
      not_known: notKnown.checked,
    },
  });
  const submission = new Outlet();
  const drop = jobZone(
    "compositions",
    "Or take them from files",
    () => ({ ...options(), ...table.values() }),
    submission,
  );
  const controls = form(
    () =>
      submission.act(() => post("v1/jobs/compositions", { formulas: linesOf(candidates), ...options() }).then(openJob)),
    div(
      "row",
      field("At most", top),
      field("For each system, at most", perSystem),
      field("With all of", required),
      field("With none of", barred),
    ),
    div(
      "row",
      check("Merge duplicates", distinct),
      check("Only synthesizable", passing),
      check("Only those not listed", notKnown),
    ),
    div("split", field("Candidates, one a line", candidates), drop),
    moreOptions([field("Threshold", threshold), table.fields], extras.element),
    div("row", field("Model", model), submit("Draw up the shortlist")),
    submission.element,
  );
  return div("card", controls);
}

/** @returns {View} */
export function compositionsView() {
  const element = div(
    "view",
    heading("Compositions", "Can this inorganic composition be made? Scores run from 0 to 1, and high is good."),
    tabs([
      ["Score formulas", () => pasteForm("compositions", EXAMPLE, scored)],
      ["Explore a system", systemExplorer],
      ["Substitute", substitutionExplorer],
      ["Shortlist", shortlistForm],
    ]),
  );
  return { title: "Compositions", element };
}
