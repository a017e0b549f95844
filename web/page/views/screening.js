// The form that starts a screening: for the easiest pairs, or for cages that meet a goal.

import { upload } from "../lib/api.js";
import { check, div, field, form, h, heading, linesOf, note, Outlet, select, submit } from "../lib/dom.js";
import { dropZone, TABLES } from "../lib/files.js";
import { modelPicker } from "../lib/models.js";
import {
  EFFORTS,
  moreOptions,
  number,
  numberIn,
  seedInput,
  tableOptions,
  text,
  textBox,
  textIn,
  thresholdInput,
  tickBox,
  topologyPicker,
  wholeNumber,
} from "../lib/options.js";
import { openJob } from "./paste.js";

/** @type {Record<string, Partial<HTMLInputElement>>} */
const AMOUNTS = {
  top_k: { value: "100", min: "1", max: "", step: "1" },
  top_percent: { value: "1", min: "0", max: "100", step: "any" },
  max_difficulty: { value: "0.2", min: "0", max: "1", step: "any" },
};

/** The service's default budget for a goal. */
const BUILDS_A_CAGE = 10;

/** @type {[string, string][]} */
const PAIRINGS = [
  ["diamine-trialdehyde", "Diamines with trialdehydes"],
  ["triamine-dialdehyde", "Triamines with dialdehydes"],
  ["triamine-trialdehyde", "Triamines with trialdehydes"],
  ["tetraamine-dialdehyde", "Tetraamines with dialdehydes"],
  ["diamine-tetraaldehyde", "Diamines with tetraaldehydes"],
  ["tetraamine-trialdehyde", "Tetraamines with trialdehydes"],
  ["triamine-tetraaldehyde", "Triamines with tetraaldehydes"],
];

/** Which precursors may be used, and how they pair up. */
function precursorOptions() {
  const [pairing, threshold, table] = [select(PAIRINGS), thresholdInput(), tableOptions("precursors")];
  const cap = wholeNumber({ placeholder: "Any" });
  const hardest = number({ max: "1", placeholder: "Any" });
  const [lightest, heaviest] = [0, 1].map(() => number({ placeholder: "Any" }));
  const [elements, smarts, stock] = [text("Si, Br"), textBox(), textBox()];
  const [aromatic, listed] = [tickBox(), tickBox()];
  return {
    fields: [
      field("Pair", pairing),
      field("Most pairs for one precursor", cap),
      field("Hardest precursor, from 0 to 1", hardest),
      field("Lightest precursor (g/mol)", lightest),
      field("Heaviest precursor (g/mol)", heaviest),
      field("Leave out elements", elements),
      field("Leave out SMARTS, one a line", smarts),
      field("In stock: ids, names or SMILES, one a line", stock),
      field("Threshold for “easy”", threshold),
      table.fields,
    ],
    boxes: div("row", check("Count aromatic amines", aromatic), check("Only listed or in-stock precursors", listed)),
    values: () => ({
      pairing: pairing.value,
      threshold: numberIn(threshold),
      max_per_precursor: numberIn(cap),
      max_precursor_difficulty: numberIn(hardest),
      exclude: {
        elements: elements.value.match(/[^\s,;]+/g),
        smarts: linesOf(smarts),
        min_mass: numberIn(lightest),
        max_mass: numberIn(heaviest),
      },
      in_stock: linesOf(stock).length > 0 ? linesOf(stock) : undefined,
      aromatic_amines: aromatic.checked,
      listed_only: listed.checked,
      ...table.values(),
    }),
  };
}

/** @param {Child[]} children */
const group = (...children) => h("fieldset", {}, children);

function easiestPairs() {
  const rule = select([
    ["top_k", "Number"],
    ["top_percent", "Percent"],
    ["max_difficulty", "Difficulty limit"],
  ]);
  const amount = number({ required: true, ...AMOUNTS.top_k });
  rule.onchange = () => Object.assign(amount, AMOUNTS[rule.value]);
  const effort = select([["", "Do not build"], ...EFFORTS]);
  const compare = Object.assign(modelPicker("difficulty"), { multiple: true, size: 3, selectedIndex: -1 });
  const [control, size, seed] = [tickBox(), wholeNumber({ placeholder: "As the selection" }), seedInput()];
  const sample = group(field("Size of the control sample", size), field("Seed of the control sample", seed));
  sample.disabled = true;
  control.onchange = () => Object.assign(sample, { disabled: !control.checked });
  return {
    usual: group(field("Keep the easiest pairs by", rule), field("Amount", amount), field("Cages", effort)),
    more: group(field("Compare with", compare), check("Add a random control sample", control), sample),
    effort,
    values: () => ({
      select: { [rule.value]: amount.valueAsNumber },
      compare: compare.value ? [...compare.selectedOptions].map((option) => option.value) : undefined,
      control: control.checked ? { size: numberIn(size), seed: numberIn(seed) } : undefined,
    }),
  };
}

function cageGoal() {
  const wanted = wholeNumber({ required: true, value: "10" });
  const [least, most] = [0, 1].map(() => number({ placeholder: "Any" }));
  const budget = wholeNumber({ placeholder: "100" });
  wanted.oninput = () => Object.assign(budget, { placeholder: BUILDS_A_CAGE * wanted.valueAsNumber || "" });
  const effort = Object.assign(select(EFFORTS), { value: "standard" });
  return {
    usual: group(
      field("Cages wanted", wanted),
      field("Cavity from (Å)", least),
      field("Cavity up to (Å)", most),
      field("Most builds", budget),
      field("Effort", effort),
    ),
    more: group(),
    effort,
    values: () => ({
      goal: {
        count: wanted.valueAsNumber,
        min_cavity: numberIn(least),
        max_cavity: numberIn(most),
        max_builds: numberIn(budget),
      },
    }),
  };
}

function screeningForm() {
  const drop = dropZone("Amines and aldehydes", `${TABLES}, mixed or apart`);
  const [model, topology, seed] = [modelPicker("difficulty"), topologyPicker(), seedInput()];
  const aims = [easiestPairs(), cageGoal()];
  const aim = select([
    ["pairs", "The easiest pairs"],
    ["goal", "Cages of a given size"],
  ]);
  const hint = note(
    "It builds the easiest pairs that are predicted to fit, until enough of their cages are persistent and of that size.",
  );
  const precursors = precursorOptions();
  const surrogate = modelPicker("persistence");
  const building = group(field("Topology", topology), field("Seed of the cage search", seed));
  function showAim() {
    aims.forEach(({ usual, more }, at) => {
      // A disabled field cannot stop the form with a value that is not used.
      for (const fields of [usual, more]) fields.hidden = fields.disabled = at !== aim.selectedIndex;
    });
    hint.hidden = aim.value !== "goal";
    building.disabled = !aims[aim.selectedIndex].effort.value;
  }
  for (const control of [aim, aims[0].effort]) control.onchange = showAim;
  showAim();

  const outcome = new Outlet();
  const start = () =>
    outcome.act(async () => {
      if (drop.files().length === 0) throw new Error("Choose a file of precursors first.");
      const { effort, values } = aims[aim.selectedIndex];
      const cages = effort.value
        ? { effort: effort.value, topology: textIn(topology), seed: numberIn(seed) }
        : undefined;
      const options = { model: model.value, surrogate: surrogate.value, cages, ...values(), ...precursors.values() };
      return openJob(await upload("v1/jobs/screening", drop.files(), options));
    });
  return form(
    start,
    drop.element,
    div(
      "row",
      field("Find", aim),
      aims.map(({ usual }) => usual),
      field("Model", model),
    ),
    hint,
    moreOptions(
      [precursors.fields, field("Model that predicts the cages", surrogate), building, aims.map(({ more }) => more)],
      precursors.boxes,
    ),
    div("row", submit("Screen")),
    outcome.element,
  );
}

/** @returns {View} */
export function screeningView() {
  const lead = "Find the easiest pairs of precursors, or the easiest whose cages would have the cavity that you want.";
  return { title: "Screening", element: div("view", heading("Screening", lead), div("card", screeningForm())) };
}
