// Pasted formulas with their scores, and the searches for candidates.

import { post, upload } from "../lib/api.js";
import { check, div, field, form, h, heading, linesOf, note, Outlet, submit, tabs } from "../lib/dom.js";
import { dropZone, TABLES } from "../lib/files.js";
import { modelPicker } from "../lib/models.js";
import { badge, counted, fixed, formula, percent, remarks, score, typed } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { mapOffer } from "./map.js";
import { openJob, pasteForm } from "./paste.js";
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

/** @type {import("../lib/table.js").Column<CompositionRow & {rank?: number, duplicates?: number}>[]} */
export const SCORE_COLUMNS = [
  {
    title: "Formula",
    className: "lead",
    cell: (row) => [
      row.formula ? h("b", {}, formula(row.input)) : typed(row),
      row.formula && row.formula !== row.input && note("scored as ", formula(row.formula)),
      row.rank !== undefined && note(`rank ${row.rank}`),
      !!row.duplicates && note(`and ${counted(row.duplicates, "duplicate")}`),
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

/** @type {import("../lib/table.js").Column<CompositionRow & {hosts?: import("./system.js").Part[]}>[]} */
const REASON_COLUMNS = [
  { title: "Charge balance", cell: (row) => chargeBalance(row.charge_balance) },
  ...HULL_COLUMNS,
  { title: "Read as", cell: ({ hosts }) => hosts && hosts.length > 1 && mixture(hosts) },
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
  const include = ["charge_balance", "ehull", "hosts", "analogues"];
  /** @type {Batch<CompositionRow>} */
  const batch = await post("v1/score/composition/batch", { formulas, model, include }, signal);
  const filter = search("Formula", (/** @type {CompositionRow} */ row) => [row.input, row.formula]);
  const table = new DataTable([...SCORE_COLUMNS, ...REASON_COLUMNS], [filter], batch.results);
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
  const text = h("textarea", { rows: 5, required: true, spellcheck: false, autocapitalize: "off" });
  const [top, perSystem] = ["50", ""].map((value) => h("input", { type: "number", min: "1", value }));
  const [required, barred] = ["Li O", "Co Pb"].map((placeholder) =>
    h("input", { placeholder, spellcheck: false, autocapitalize: "off" }),
  );
  const [distinct, passing, notKnown] = [true, true, false].map((checked) => h("input", { type: "checkbox", checked }));
  const model = modelPicker("synthesizability");
  const options = () => ({
    model: model.value,
    include: ["ehull"],
    keep: {
      sort: "score",
      top_k: top.value ? top.valueAsNumber : null,
      max_per_system: perSystem.value ? perSystem.valueAsNumber : null,
      require_elements: readElements(required.value),
      exclude_elements: readElements(barred.value),
      distinct: distinct.checked,
      passing: passing.checked,
      not_known: notKnown.checked,
    },
  });
  const [path, submission] = ["v1/jobs/compositions", new Outlet()];
  const drop = dropZone("Or take them from a file", TABLES, () =>
    submission.act(() => upload(path, drop.files(), options()).then(openJob).finally(drop.clear)),
  );
  const controls = form(
    () => submission.act(() => post(path, { formulas: linesOf(text), ...options() }).then(openJob)),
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
    div("split", field("Candidates, one a line", text), drop.element),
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
